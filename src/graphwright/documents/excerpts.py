"""The sentences of some passages that matter for a question."""

from collections.abc import Sequence
from typing import NamedTuple

from graphwright.documents.chunking import sentence_spans
from graphwright.learning.retrieval.bm25 import WordIndex
from graphwright.learning.retrieval.words import terms_in


class Sentence(NamedTuple):
    passage: int  # its place among those that were found, best first
    start: int  # within the passage
    text: str
    terms: frozenset[str]


def sentences_of(passages: Sequence[str]) -> list[Sentence]:
    return [
        Sentence(place, start, text[start:end], frozenset(terms_in(text[start:end])))
        for place, text in enumerate(passages)
        for start, end in sentence_spans(text, 0, len(text))
    ]


class Coverage:
    """The share of a text's terms that a sentence has, with the rarer counting for more."""

    def __init__(self, text: str, words: WordIndex) -> None:
        terms = terms_in(text)
        rarity = words.rarity(terms)
        self.shares = dict(zip(terms, (rarity / rarity.sum()).tolist(), strict=True))

    def of(self, terms: frozenset[str]) -> float:
        return sum(share for term, share in self.shares.items() if term in terms)


def within_budget(sentences: list[Sentence], question: Coverage, characters: int, whole: int) -> list[Sentence]:
    """In their own order. The first `whole` passages come before the others' best sentences."""
    kept, spent = set[Sentence](), 0
    for each in sorted(sentences, key=lambda each: (each.passage >= whole, -question.of(each.terms), each.start)):
        if spent + len(each.text) <= characters:
            kept.add(each)
            spent += len(each.text)
    return [each for each in sentences if each in kept]
