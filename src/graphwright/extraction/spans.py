"""The runs of words in a sentence that may name a thing or a relation, and the clauses that state nothing."""

import re
from collections.abc import Iterator

from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.prompts.words import DATE

_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"  # vowel signs, which \w leaves out
_WORD = rf"(?:[^\W_]|[{_MARKS}])+"
_TOKEN = re.compile(rf"{_WORD}(?:(?:[-.&/:]|,(?=\d{{3}})|['’](?!s\b)){_WORD})*(?:\++|#(?!\w))?")
_NAME = re.compile(
    r"[A-ZÀ-ÞΑ-ΩА-Я][\w&.'’-]*(?<![.'’])(?:\.?(?: (?:of|the|de|van|von|der|al|da|&))* [A-ZÀ-ÞΑ-ΩА-Я][\w&-]*)*"
)
_LONGEST_NAME, _LONGEST_PHRASE, _LONGEST_RELATION = 12, 5, 4
_NO_RELATION = re.compile(r"\b(?:the|an?|and|or|its|his|her|their|who|which|that|is|was|are|were)\b")
_FUNCTION_WORDS = "|".join(sorted(FUNCTION_WORDS))
_MODIFIERS = r"(?:(?!(?:of|in|by|to|for|with|on|from|at|that|who|which)\b)[\w'’\"-]+,? ){0,6}\"?"
_USUAL_RELATIONS = {
    "is a": rf"\b(?:is|was|are|were|became|as) (?:an?|the|one of the) {_MODIFIERS}|, an? {_MODIFIERS}",
    "located in": rf"\b(?:is|was|lies|located|situated|based)\b[^;]*\b(?:in|on) {_MODIFIERS}",
    "born in": r"\bborn\b[^;]{0,40}",
    "died in": r"\bdied\b[^;]{0,40}",
}
_UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff\u0e00-\u0e7f]")
_DOUBT = re.compile(
    r"\b(?:not(?! only)|NOT|never|no(?!\.)|nobody|none|neither|nor|cannot|whether|would|could|might|may|should|perhaps"
    r"|possibly|allegedly|den(?:y|ies|ied)|rumou?r\w*|falsely|(?:plan|hope|want|intend|fail|refuse)\w* to)\b|n['’]t\b"
    r"|^(?:Not(?! only)|Never|Nobody|None|Neither|No|Perhaps|Maybe)\b(?!\.)"
)
_CONDITION = re.compile(r"\b(?:if|unless)\b|^(?:If|Unless|Suppose|Imagine|Had|Should)\b")
_PHRASE_END = re.compile(r"[,;]|\b(?:and|but|who|which|that|where|while|so|because)\b")
_NEW_CLAUSE = re.compile(r";|, ?(?!and\b)[a-z]| (?:where|which|[a-z]+ed (?:in|at|on|by)) ")
_ACRONYMS = ("US", "IT", "WHO")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_ABBREVIATION_DOT = re.compile(r"(?<=\.[^\W\d])\.|\.(?=[,;)]| [a-z(])")
_CLAUSE_END = re.compile(r";|, (?=and|but|who|which|while|though|although)|\bbut\b")


def names_in(sentence: str) -> list[str]:
    """Runs of capitalised words, without a function word that only opens the sentence."""
    runs = (re.sub(r"['’]s$", "", run).split() for run in _NAME.findall(sentence))
    names = (" ".join(words[_is_function_word(words[0]) :]) for words in runs)
    return list(dict.fromkeys(filter(None, names)))


def things_in(sentence: str) -> Iterator[str]:
    """None ends in the middle of a name, begins or ends in the middle of a date, or runs on into another clause."""
    dates = [match.span() for match in DATE.finditer(sentence)]
    for first, last, count, start, end in _runs(sentence, _LONGEST_NAME):
        named = not _is_plain(first) and not _is_plain(last) and not _NEW_CLAUSE.search(sentence, start, end)
        plain_start = _is_function_word(first) and (first.islower() or count == 1 or not named)
        cuts = any(low < edge < high for low, high in dates for edge in (start, end))
        if last[0].isupper() or _ORDINAL.fullmatch(last):
            cuts = cuts or bool(re.match(r" [A-Z][a-z]", sentence[end : end + 3]))
        if not plain_start and not cuts and last not in FUNCTION_WORDS and (named or count <= _LONGEST_PHRASE):
            yield _with_its_marks(sentence, start, end)


def members_of(name: str, is_person: bool) -> list[str]:
    """`Ann and Bo` are two people, but `Marks and Spencer` may be one firm, unless each part has several words."""
    parts = re.split(r",? and |, ", name) if " and " in name else [name]
    are_names = all(word[:1].isupper() for part in parts for word in part.split())
    return parts if are_names and (is_person or all(" " in part for part in parts)) else [name]


def _is_plain(word: str) -> bool:
    return word.islower() and not _ORDINAL.fullmatch(word)


def _is_function_word(word: str) -> bool:
    return word.lower() in FUNCTION_WORDS and word not in _ACRONYMS


def _with_its_marks(sentence: str, start: int, end: int) -> str:
    """`U.S.` and `(19255) 1994 VK8`. Were they not offered whole, a model that began one would have to run on."""
    end += bool(_ABBREVIATION_DOT.match(sentence, end))
    unclosed = sentence.count("(", start, end) - sentence.count(")", start, end)
    start -= unclosed == -1 and sentence.endswith("(", 0, start)
    end += unclosed == 1 and sentence.startswith(")", end)
    return sentence[start:end]


def relations_in(sentence: str) -> Iterator[str]:
    """The usual ones that it has a cue for, and any few lower-case words that start with one that means something."""
    yield from (relation for relation, cue in _USUAL_RELATIONS.items() if re.search(cue, sentence))
    for first, _, _, start, end in _runs(sentence, _LONGEST_RELATION):
        text = sentence[start:end]
        plain = text.islower() and re.fullmatch(r"[^\W\d_]+(?:[ -][^\W\d_]+)*", text)
        if plain and first not in FUNCTION_WORDS and not _NO_RELATION.search(text):
            yield text


def leads_to(sentence: str, relation: str, target: str) -> bool:
    """Whether the relation's words, or its cue, come before the target. A model that is free to will pair any two."""
    cue = _USUAL_RELATIONS.get(relation) or rf"{re.escape(relation)}\b[^;]*"
    cut_short = rf"(?! (?!\w+(?:ed|ing)\b|(?:{_FUNCTION_WORDS})\b)[a-z])" if target.islower() else ""
    return bool(re.search(rf"(?:{cue})(?<!\w){re.escape(target)}(?!\w){cut_short}", sentence))


def is_asserted(sentence: str, source: str, target: str) -> bool:
    """False for a question, a condition, or a negation in the clause of whichever of the two comes later."""
    start, name = max((sentence.find(name), name) for name in (source, target))
    before, after = (
        _CLAUSE_END.split(sentence[: max(start, 0)])[-1],
        _PHRASE_END.split(sentence[start + len(name) :])[0],
    )
    clause = f"{before} {after}".replace(source, "").replace(target, "")
    return not _DOUBT.search(clause) and not _CONDITION.search(sentence) and not sentence.endswith("?")


def _runs(sentence: str, longest: int) -> Iterator[tuple[str, str, int, int, int]]:
    unspaced = _UNSPACED.search(sentence)  # there, any letter may begin or end a word
    words = list(re.finditer(r"[A-Za-z\d]+|\w", sentence) if unspaced else _TOKEN.finditer(sentence))
    words = [word for word in words if word[0] != "s"]
    for start, first in enumerate(words):
        for count, last in enumerate(words[start : start + (6 if unspaced else longest)], 1):
            yield first[0], last[0], count, first.start(), last.end()
