"""The runs of words in a sentence that may name a thing or a relation, and the clauses that state nothing."""

import re
from collections.abc import Iterator

from graphwright.prompts.words import FUNCTION_WORDS

_TOKEN = re.compile(r"[^\W_]+(?:(?:[-.&/:]|,(?=\d{3})|['’](?!s\b))[^\W_]+)*\+*")
_NAME = re.compile(
    r"[A-ZÀ-ÞΑ-ΩА-Я][\w&.'’-]*(?<![.'’])(?:\.?(?: (?:of|the|de|van|von|der|al|da|&))* [A-ZÀ-ÞΑ-ΩА-Я][\w&-]*)*"
)
_LONGEST_NAME, _LONGEST_PHRASE, _LONGEST_RELATION = 12, 4, 4
_NO_RELATION = re.compile(r"\b(?:the|an?|and|or|its|his|her|their|who|which|that|is|was|are|were)\b")
_UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff\u0e00-\u0e7f]")
_DOUBT = re.compile(
    r"\b(?:not(?! only)|never|no|neither|nor|cannot|if|unless|whether|would|could|might|may|should|perhaps|possibly"
    r"|allegedly|den(?:y|ies|ied)|rumou?r\w*|falsely|(?:plan|hope|want|intend|fail|refuse)\w* to)\b|n['’]t\b"
    r"|^(?:If|Unless|Suppose|Imagine|Had|Should|Neither|No|Perhaps|Maybe)\b(?!\.)"
)
_CLAUSE_END = re.compile(r";|, (?=and|but|who|which|while|though|although)|\bbut\b")


def names_in(sentence: str) -> list[str]:
    """Runs of capitalised words, without a function word that only opens the sentence."""
    runs = (re.sub(r"['’]s$", "", run).split() for run in _NAME.findall(sentence))
    names = (" ".join(words[words[0].lower() in FUNCTION_WORDS :]) for words in runs)
    return list(dict.fromkeys(filter(None, names)))


def things_in(sentence: str) -> Iterator[str]:
    for first, last, count, text in _runs(sentence, _LONGEST_NAME):
        named = not first.islower() and not last.islower()
        plain_start = first.lower() in FUNCTION_WORDS and (first.islower() or count == 1 or not named)
        if not plain_start and last not in FUNCTION_WORDS and (named or count <= _LONGEST_PHRASE):
            yield text + ")" if text.count("(") == text.count(")") + 1 and f"{text})" in sentence else text


def relations_in(sentence: str) -> Iterator[str]:
    """A few lower-case words that start with one that means something."""
    for first, _, _, text in _runs(sentence, _LONGEST_RELATION):
        plain = text.islower() and re.fullmatch(r"[^\W\d_]+(?:[ -][^\W\d_]+)*", text)
        if plain and first not in FUNCTION_WORDS and not _NO_RELATION.search(text):
            yield text


def is_asserted(sentence: str, source: str, target: str) -> bool:
    """False if a negation or a condition comes before the later of the two, in its clause, or if it is asked."""
    end = max(sentence.find(source), sentence.find(target))
    clause = _CLAUSE_END.split(sentence[: max(end, 0)])[-1]
    return (
        not _DOUBT.search(clause) and not sentence.endswith("?") and not re.search(r"\b(?:if|unless)\b", sentence[end:])
    )


def _runs(sentence: str, longest: int) -> Iterator[tuple[str, str, int, str]]:
    unspaced = _UNSPACED.search(sentence)  # there, any letter may begin or end a word
    words = list(re.finditer(r"[A-Za-z\d]+|\w", sentence) if unspaced else _TOKEN.finditer(sentence))
    words = [word for word in words if word[0] != "s"]
    for start, first in enumerate(words):
        for count, last in enumerate(words[start : start + (6 if unspaced else longest)], 1):
            yield first[0], last[0], count, sentence[first.start() : last.end()]
