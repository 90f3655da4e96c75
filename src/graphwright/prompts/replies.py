"""The shapes of a model's replies, and finding one in whatever the model wrote."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, field_validator

Schema = dict[str, Any]

_MOST_ENUM_VALUES = 1000  # OpenAI's limits for one schema
_MOST_ENUM_LETTERS = 15_000

_TAG = "(?i:think|thinking|thought|reasoning|seed:think)"
_REASONING_MARKS = {
    f"<{_TAG}>": f"</{_TAG}>",
    r"(?<!-)\[THINK\]": r"\[/THINK\]",  # Mistral; A -[THINK]-> B is a link
    "◁think▷": "◁/think▷",  # Kimi
    r"<\|channel>thought": r"<channel\|>",  # Gemma
    r"<\|channel\|>analysis": r"<\|channel\|>final.*?<\|message\|>",  # gpt-oss
}
_REASONING_BEGINS = re.compile("|".join(_REASONING_MARKS))
_REASONING_ENDS = re.compile("|".join(_REASONING_MARKS.values()))


class _Shape(BaseModel):
    model_config = {"defer_build": True}


class Review(_Shape):
    """Whether a suggested link is real, and which piece of evidence tells most."""

    evidence: int = 1
    verdict: Literal["yes", "no"]

    @field_validator("verdict", mode="before")
    @classmethod
    def _any_spelling(cls, verdict: object) -> object:
        return {"true": "yes", "false": "no"}.get(word := str(verdict).strip().lower(), word)


class ProposedLink(_Shape):
    model_config = {"coerce_numbers_to_str": True}

    source: str
    target: str
    relation: str | None = None  # only a reply in words can name one


class Proposals(_Shape):
    """Links that the graph lacks."""

    links: list[ProposedLink]


class Subjects(_Shape):
    """What belongs in a category."""

    subjects: list[str]


def subjects_schema(count: int) -> Schema:
    return _narrowed(Subjects, subjects={"type": "array", "items": {"type": "string"}, "maxItems": count})


OTHER_KIND, PLAIN_KINDS = "thing", ("date", "number")
KINDS = ("person", "organisation", "place", "work", "event", OTHER_KIND, *PLAIN_KINDS)


class StatedFact(_Shape):
    model_config = {"coerce_numbers_to_str": True}

    source: str
    relation: str
    target: str
    source_kind: str | None = None
    target_kind: str | None = None


class Facts(_Shape):
    """The facts that the text states."""

    facts: list[StatedFact]


def facts_schema(
    sources: Sequence[str], relations: Sequence[str], targets: Sequence[str], most: int, kinds: Sequence[str] = KINDS
) -> Schema:
    """Where the spans are too many to list, any text may be written, and is checked afterwards."""
    spans = [*sources, *targets, *relations]
    fits = len(spans) + 2 * len(kinds) <= _MOST_ENUM_VALUES and len("".join(spans)) <= _MOST_ENUM_LETTERS
    source, target = (_one_of(each) if fits else {"type": "string"} for each in (sources, targets))
    kind = _one_of(kinds)
    fact = _narrowed(
        StatedFact, source=source, source_kind=kind, relation=_one_of(relations), target=target, target_kind=kind
    )
    return _narrowed(Facts, facts={"type": "array", "items": fact, "maxItems": most})


def review_schema(facts: int) -> Schema:
    return _narrowed(Review, evidence=_one_of(range(1, facts + 1)), verdict=_one_of(["yes", "no"]))


def proposals_schema(lacking: Mapping[str, Sequence[str]], most: int) -> Schema:
    """`lacking` gives each source's possible targets. Where they are too many to list, any two nodes may be named."""
    groups = [([source], targets) for source, targets in lacking.items() if targets]
    if sum(1 + len(targets) for _, targets in groups) > _MOST_ENUM_VALUES:
        groups = [(list(lacking), list(dict.fromkeys(target for _, targets in groups for target in targets)))]
    links = [_narrowed(ProposedLink, source=_one_of(sources), target=_one_of(targets)) for sources, targets in groups]
    link = {"anyOf": links} if len(links) > 1 else links[0]
    return _narrowed(Proposals, links={"type": "array", "items": link, "maxItems": most})


def _one_of(options: Sequence[str | int]) -> Schema:
    return {"type": "string" if isinstance(options[0], str) else "integer", "enum": list(options)}


def _narrowed(reply: type[BaseModel], **properties: Schema) -> Schema:
    """A reply's schema with only the choices that exist now, in the strict form that every server takes."""
    return {
        "title": reply.__name__,
        "description": reply.__doc__ or reply.__name__,
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def without_reasoning(text: str) -> str:
    """What follows the model's thoughts. A template may write the opening tag; a cut reply lacks the closing one."""
    if is_json(text):  # any tag in it is part of a name
        return text.strip()
    return _REASONING_BEGINS.split(_REASONING_ENDS.split(text)[-1])[0].strip()


def is_json(text: str) -> bool:
    """Whether it is one JSON object or list, and nothing else."""
    try:
        return isinstance(json.loads(text), dict | list)
    except ValueError, RecursionError:
        return False


def json_in(text: str) -> Any:
    """The one JSON object or list in `text`, fenced or not. None if there is none."""
    found, position, decoder = [], 0, json.JSONDecoder()
    while start := re.compile(r'\{\s*"|\[\s*[{\]]').search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except ValueError, RecursionError:
            raise ValueError("its JSON is broken or cut short") from None
        found.append(value)
    if any(value != found[0] for value in found):
        raise ValueError("it holds several different answers")
    return found[0] if found else None


def validated[Reply: BaseModel](value: Any, reply: type[Reply]) -> Reply:
    """Also takes a tool call written as text, an answer filled into the schema, and a bare list."""
    fields = list(reply.model_fields)
    if isinstance(value, list) and len(fields) > 1 and len(value) == 1:
        value = value[0]
    for wrapper in ("function", "arguments", "parameters", "properties"):
        if isinstance(value, dict) and wrapper in value and not value.keys() & fields:
            value = json.loads(value[wrapper]) if isinstance(value[wrapper], str) else value[wrapper]
    return reply.model_validate({fields[0]: value} if isinstance(value, list) and len(fields) == 1 else value)
