"""Choosing the default encoder by the language of a graph's texts."""

import re
from collections.abc import Sequence

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_SAMPLE = 300
_FOREIGN_SHARE = 0.25
_ENGLISH_WORDS = re.compile(r"\b(?:the|and|of|with|for|who|that|is|to|from)\b", re.IGNORECASE)


def is_foreign(texts: Sequence[str]) -> bool:
    """Whether a good part of these texts is surely not English. Names and a few words tell too little to count."""
    sample = [text[:500] for text in texts[:: len(texts) // _SAMPLE + 1] if text]
    doubtful = [text for text in sample if _may_be_foreign(text)]
    if len(doubtful) <= _FOREIGN_SHARE * len(sample):
        return False
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    chances = (dict(identifier.rank(text)).get("en", 0.0) for text in doubtful)
    return sum(chance < 1e-3 for chance in chances) > _FOREIGN_SHARE * len(sample)


def _may_be_foreign(text: str) -> bool:
    letters = re.findall(r"[^\W\d_]", text)
    if 2 * sum(letter > "\u024f" for letter in letters) > len(letters):  # past the Latin alphabets
        return True
    words = re.findall(r"[^\W\d_]{2,}", text)
    return (
        len(words) >= 4 and sum(map(str.islower, words)) >= 2 and 20 * len(_ENGLISH_WORDS.findall(text)) <= len(words)
    )
