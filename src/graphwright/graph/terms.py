"""The words in the names of tables, columns and kinds, and the English ones that only carry grammar."""

import re
from functools import lru_cache

FUNCTION_WORDS = frozenset(
    """a about above after all also am among an and any anyone anything are as at be because been before being below
    between both but by can could d did do does down during each either else ever every everyone exactly few for from
    get give go got had has have he her here hers him his how i if in into is isn it its just least less list ll m many
    may me might more most much must my neither no nobody none nor not now of off on one only onto or other others our
    out over per please re s same shall she should show since so some such t tell than that the their theirs them then
    there these they this those through to under until up us ve via was we were what whats when where whether which
    while who whom whose why will with within without would yes you your""".split()  # noqa: SIM905
)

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
