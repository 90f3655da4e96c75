"""The words in the names of tables, columns and kinds."""

import re
from functools import lru_cache

_WORDS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


@lru_cache(maxsize=4096)
def words_in(name: str) -> tuple[str, ...]:
    """`productName`, `Product Name` and `PRODUCT_NAME` have the same two."""
    return tuple(word.casefold() for word in _WORDS.findall(name))


def singular(name: str) -> str:
    word = name.strip().lower()
    if word.endswith("people"):
        return word.removesuffix("people") + "person"
    if re.search(r"[^aeiou](?<!mov)ies$", word):
        return word.removesuffix("ies") + "y"
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<![su])s$", "", word)


def plural(noun: str) -> str:
    if noun.endswith("person"):
        return noun.removesuffix("person") + "people"
    if re.search(r"[^aeiou]y$", noun):
        return noun.removesuffix("y") + "ies"
    if re.search(r"(staff|data|[^su]s)$", noun):
        return noun
    return f"{noun}es" if re.search(r"(s|x|ch|sh)$", noun) else f"{noun}s"
