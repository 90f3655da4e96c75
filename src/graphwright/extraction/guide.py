"""What the user says to look for: the relations, the kinds of entity, and worked examples."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from graphwright.errors import InputError
from graphwright.files import PathLike, fingerprint
from graphwright.formats.source import read_text, split_lines
from graphwright.graph.names import fold
from graphwright.graph.passages import DOCUMENT, PASSAGE
from graphwright.graph.text_safety import composed, one_line
from graphwright.models.embedding.embedder import Embedder
from graphwright.models.embedding.encoder import Vectors
from graphwright.operations.base import explained
from graphwright.prompts.replies import KINDS, OTHER_KIND, PLAIN_KINDS
from graphwright.prompts.words import DATE, date_in, words_of

MOST_RELATIONS, MOST_KINDS = 500, 100
_RELATIONS_SHOWN = 60
_EXAMPLES_SHOWN = 4

Text = Annotated[str, Field(min_length=1), AfterValidator(lambda text: one_line(composed(text).replace("|", "/")))]


class Triple(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True)

    source: Text
    relation: Text
    target: Text


class Worked(BaseModel):
    text: Text
    triples: list[Triple]
    context: str = ""


def examples_from(given: PathLike | Sequence[Mapping[str, Any]]) -> list[Worked]:
    """From a file with one a line, or from a list."""
    if isinstance(given, str | os.PathLike):
        cases: dict[str, Any] = {
            f"Line {number + 1} of {given}": line for number, line in split_lines(read_text(Path(given).expanduser()))
        }
    else:
        cases = {f"Item {number} of the examples": each for number, each in enumerate(given)}
    examples = []
    for place, case in cases.items():
        try:
            examples.append(Worked.model_validate_json(case) if isinstance(case, str) else Worked.model_validate(case))
        except ValidationError as error:
            if isinstance(case, str) and not error.errors()[0]["loc"]:
                raise InputError(f"{place} is no JSON object. Put one whole example on each line.") from None
            raise InputError(f"{place} is no example: {explained(error)}") from None
    return examples


class Guide:
    """Without a list, the examples' relations are the list. With neither, relations are taken from the text."""

    def __init__(
        self, relations: Sequence[str], examples: Sequence[Worked], embedder: Embedder, kinds: Sequence[str] = ()
    ) -> None:
        named = relations or [triple.relation for example in examples for triple in example.triples]
        self.relations = list(dict.fromkeys(one_line(name.replace("|", "/")) for name in named))
        if len(self.relations) > MOST_RELATIONS:
            raise InputError(f"There are {len(self.relations):,} relations, and the limit is {MOST_RELATIONS}.")
        self._own, self._embedder = [self._tidied(example) for example in examples], embedder
        own = list(filter(None, map(one_line, kinds)))
        if len(own) > MOST_KINDS or {DOCUMENT, PASSAGE} & set(own):
            raise InputError(f"Give at most {MOST_KINDS} kinds, and neither {DOCUMENT!r} nor {PASSAGE!r}.")
        self.kinds = tuple(dict.fromkeys([*own, OTHER_KIND, *PLAIN_KINDS])) if own else KINDS
        self.key = fingerprint(json.dumps([self.relations, own]), *(example.model_dump_json() for example in self._own))

    def examples_for(self, text: str) -> list[Worked]:
        """The most alike comes last. The packaged ones are always the same, so that a model reads them only once."""
        if not self._own:
            return _packaged()
        likeness = self._vectors @ self._embedded([text])[0]
        chosen: dict[frozenset[str], Worked] = {}
        for example in (self._own[row] for row in np.argsort(-likeness, kind="stable")):
            chosen.setdefault(frozenset(triple.relation for triple in example.triples), example)
            if len(chosen) == _EXAMPLES_SHOWN:
                break
        return list(chosen.values())[::-1]

    def relations_for(self, text: str) -> list[str]:
        """All, or of a long list those that are nearest to the text and those of its examples."""
        if len(self.relations) <= _RELATIONS_SHOWN:
            return self.relations
        likeness = self._embedder.embed(list(map(words_of, self.relations))) @ self._embedder.embed([text])[0]
        near = {self.relations[row] for row in np.argsort(-likeness)[:_RELATIONS_SHOWN]}
        near |= {triple.relation for example in self.examples_for(text) for triple in example.triples}
        return [relation for relation in self.relations if relation in near]

    @cached_property
    def _vectors(self) -> Vectors:
        return self._embedded([example.text for example in self._own])

    def _embedded(self, texts: list[str]) -> Vectors:
        """Also without names and numbers, since what is said matters more than of whom."""
        masked = [re.sub(r"\d[\d,.]*", "9", re.sub(r"\b[A-Z]\w*(?: [A-Z]\w*)*", "X", text)) for text in texts]
        return np.hstack([0.6 * self._embedder.embed(texts), self._embedder.embed(masked)])

    def _tidied(self, example: Worked) -> Worked:
        """With each name as its text spells it, where that can be told, since the model can only copy."""

        def spelled(name: str) -> str:
            name = name.replace("_", " ").strip('"')
            for each in (name, re.sub(r" \(.*\)$", "", name), name.split(",")[0], name.removesuffix(".0")):
                if (start := example.text.casefold().find(each.casefold())) >= 0 and each:
                    return example.text[start : start + len(each)]
            return next((match[0] for match in DATE.finditer(example.text) if date_in(match) == name), name)

        known = {fold(relation): relation for relation in self.relations}
        triples = [
            Triple(
                source=spelled(each.source) or each.source,
                relation=known[fold(each.relation)],
                target=spelled(each.target) or each.target,
            )
            for each in example.triples
            if fold(each.relation) in known
        ]
        triples.sort(key=lambda triple: example.text.find(triple.target) % (len(example.text) + 1))
        return example.model_copy(update={"triples": triples})


@cache
def _packaged() -> list[Worked]:
    return list(
        map(Worked.model_validate_json, files("graphwright.prompts").joinpath("facts.jsonl").read_bytes().splitlines())
    )
