"""A message that may ask for an edit, with the nodes that it names."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from graphwright.errors import NodeError
from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.operations.edit_wording import in_words
from graphwright.prompts.words import WORD
from graphwright.questions.linking import Linked
from graphwright.questions.mentions import finder_for
from graphwright.questions.problems import Problem
from graphwright.questions.readings import Reading
from graphwright.questions.schema import Entity
from graphwright.questions.terms import spells

_POLITE = re.compile(
    r"(?i)^(?:\W*(?:please|pls|kindly|hey|hi|ok(?:ay)?|now|also|and|just|then|fyi|btw"
    r"|(?:can|could|would|will) (?:you|we)|i(?:'d| would) like (?:you )?to|i (?:want|need) (?:you )?to"
    r"|we need to|let'?s|go ahead and)\b)*[\s,:]*"
)
_THANKS = re.compile(r"(?i)(?:[\s,]+(?:please|pls|thanks|thank you|for me|too|as well|for now|now|instead))*[\s.?!]*$")
_ASKING = re.compile(
    r"(?i)(what|which|who|whom|whose|where|when|why|how|is|are|was|were|do|does|did|has|have|had|can|could|should|would"
    r"|will|any|anyone|if|list|show|tell|find|count|name|display|return|describe|explain|summari[sz]e)\b"
)
_ASKS_A_FAVOUR = re.compile(
    r"(?i)[,.;!-] *(?:so |and )?(?:(?:can|could|would|will) (?:you|we) (?:please )?"
    r"|(?=(?:add|fix|update|remove) (?:it|that)))"
)
_GOES_ON = re.compile(
    r"^(not|no longer|by|from|with)\b|[,;!]|\w{3}\. |'s\b(?! [A-Z])|\band (?![A-Z])| - "
    r"|\b(than|because|since|so|as|until)\b"
    r"|\b(in|on|from) (the|our) (graph|data\w*|system)|\b(last|this|next) (week|month|year)|\b(today|yesterday)"
)


def is_question(message: str) -> bool:
    """A request may be put as a question, as in "Could you add Ada?", and is none."""
    opening = _POLITE.match(message)
    rest = message[opening.end() :] if opening else message
    is_polite = bool(opening and re.search(r"(?i)you|we|please", opening[0]))
    is_polite = is_polite or bool((later := _ASKS_A_FAVOUR.search(message)) and not _ASKING.match(message, later.end()))
    return bool(_ASKING.match(rest)) or (message.rstrip().endswith("?") and not is_polite)


def edit(tool: str, **arguments: object) -> Reading:
    given = {name: value for name, value in arguments.items() if value is not None}
    return Reading(tool, given, in_words(tool, given))


def unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""["“'‘](.*)["”'’]""", text.strip())
    return quoted[1] if quoted else text.strip()


def whole_text(typed: str) -> str:
    """A value or name at the end of a request, if it is not the start of a further one."""
    goes_on = _GOES_ON.search(typed)
    if goes_on and unquoted(typed) == typed.strip():
        raise Problem(
            f"I could not tell where the value {typed.strip()!r} ends. If it is all one value, put it in quotes."
        )
    return unquoted(typed)


class Named(NamedTuple):
    row: int
    start: int
    end: int
    text: str  # which finds the node


@dataclass
class Request:
    linked: Linked

    @cached_property
    def text(self) -> str:
        """As typed, with blanks in place of its courtesies, so that every position holds."""
        text = self.linked.question.replace("’", "'")
        for pattern in (_POLITE, _THANKS):
            text = pattern.sub(lambda match: " " * len(match[0]), text, count=1)
        return text.rstrip()

    @cached_property
    def nodes(self) -> list[Named]:
        """Those that it names exactly. Of names that overlap, the longest counts."""
        graph, found = self.linked.graph, list[Named]()
        exact = (each for each in finder_for(graph).exact(self.text) if each.rows)
        for mention in sorted(exact, key=lambda each: each.start - each.end):
            is_word = mention.text.lower() in FUNCTION_WORDS or (
                not self.text[: mention.start].strip() and self._is_verb(mention.text)
            )
            is_figure = mention.text.isdigit() and graph.texts.names[mention.rows[0]] != mention.text
            is_free = all(mention.end <= each.start or each.end <= mention.start for each in found)
            if is_free and not is_word and not is_figure and not self._is_part_of_a_name(mention.start, mention.end):
                found.append(Named(mention.rows[0], mention.start, mention.end, mention.text))
        return sorted(found, key=lambda each: each.start)

    @staticmethod
    def _is_verb(word: str) -> bool:
        return word.lower() in ("mark", "set", "link", "add", "make", "move", "update")

    def _is_part_of_a_name(self, start: int, end: int) -> bool:
        """Ann in "Ann Smith" is not the node Ann, nor is auth in "auth-proxy"."""
        before, after = self.text[:start], self.text[end:]
        is_joined = re.search(r"\w[-_.]$", before) or re.match(r"[-_.]\w", after)
        neighbours = [re.search(r"\w ([A-Z]\w+) $", before), re.match(r" ([A-Z]\w+)", after)]
        others = [each[1] for each in neighbours if each and self.text[start].isupper()]
        return bool(is_joined) or any(not self._is_known_word(each) for each in others)

    def _is_known_word(self, word: str) -> bool:
        schema = self.linked.schema
        is_value = any(word.lower() in each.spellings for each in schema.fields() if each is not each.entity.label)
        return (
            is_value
            or any(word.lower().rstrip("s") in name for name in schema.names)
            or bool(self.linked.graph.names.spelled(word))
        )

    @cached_property
    def lowered(self) -> str:
        return "".join(each.lower() if len(each.lower()) == 1 else each for each in self.text)

    @cached_property
    def masked(self) -> str:
        """With § for each letter of a name, and a full stop for each of any other text in quotes."""
        return re.sub(r'(?<=["“])[^"“”§]+(?=["”])', lambda text: "." * len(text[0]), self.masking(self.nodes))

    def masking(self, nodes: list[Named]) -> str:
        text = self.lowered
        for node in nodes:
            text = text[: node.start] + "§" * (node.end - node.start) + text[node.end :]
        return text

    def is_kind_of(self, node: Named, word: str) -> bool:
        """Where a graph has no kinds, any noun may say what a node is."""
        if not self.linked.graph.kinds.members:
            return (
                not re.fullmatch(r"check|confirm|verify|say|think|\w+(ed|ing|ly)", word) and word not in FUNCTION_WORDS
            )
        entity = self.entity_of(node)
        return word in ("node", "entry", "record") or spells(word, entity.name) or spells(word, entity.noun)

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(rf"(?<![\w'])(?:{pattern})(?!\w)", self.masked)

    def opens_with(self, pattern: str) -> re.Match[str] | None:
        return re.match(rf"\s*(?:{pattern})(?!\w)", self.masked)

    def words(self, start: int = 0, end: int | None = None) -> list[str]:
        """The content words outside the names."""
        return [each for each in WORD.findall(self.masked[start:end]) if each not in FUNCTION_WORDS and len(each) > 1]

    def entity_of(self, node: Named) -> Entity:
        entities = self.linked.schema.entities
        return next(each for each in entities if each.rows is not None and node.row in each.rows)

    def checked(self, node: Named) -> str:
        """Its name, if no other node has that."""
        try:
            self.linked.graph.names.find(node.text, guess=False)
        except NodeError as error:
            raise Problem(str(error)) from None
        return node.text

    def check_names(self, start: int = 0, end: int | None = None) -> None:
        """An edit never rests on a guess, so a name that is misspelt or unknown ends it."""
        for mention in self.linked.mentions:
            is_inside = start <= mention.start and mention.end <= (len(self.text) if end is None else end)
            is_name = mention.weight > 0.5 and not mention.exact and (mention.rows or mention.text[:1].isupper())
            if (
                is_inside
                and is_name
                and not any(each.start < mention.end and mention.start < each.end for each in self.nodes)
                and not self._is_known_word(mention.text)
            ):
                raise self.no_such_node(mention.text)

    def no_such_node(self, name: str) -> Problem:
        try:
            self.linked.graph.names.find(name, guess=False)
        except NodeError as error:
            return Problem(str(error))
        return Problem(f"I could not tell what to do with {name}.")
