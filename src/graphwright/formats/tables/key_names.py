"""What the header of a column says about the table that it refers to."""

import re
from enum import IntEnum

from graphwright.graph.terms import singular, words_in

_POINTERS = frozenset({"id", "key", "ref", "fk", "uuid", "guid", "to", "by", "via"})  # say that a column refers
NATURAL_KEYS = frozenset({"email", "username", "sku", "isbn"})
_KEY_WORDS = _POINTERS | NATURAL_KEYS | {"code", "no", "num", "number", "nr", "name", "pk"}
_FILLERS = frozenset({"tbl", "table", "dim", "fact", "ref", "lookup", "lkp", "master", "stg", "raw", "dataset"})
_OWN_KIND = frozenset({"parent", "previous", "prev", "next", "predecessor", "successor", "reply", "duplicate"})
_PEOPLE = frozenset({"person", "user", "employee", "staff", "member", "worker", "contact", "personnel"})
_ROLES = _PEOPLE | {
    *("manager", "mgr", "boss", "supervisor", "head", "lead", "mentor", "rep", "representative", "agent", "report"),
    *("author", "creator", "editor", "assignee", "assigned", "reporter", "reviewer", "approver", "sender", "recipient"),
}


class Likeness(IntEnum):
    NONE = 0
    PART = 1  # `dept_no` and `departments`
    KEY = 2  # `EmpNo` here and as the other table's id
    ENDING = 3  # `parent_company_id` and `companies`
    WHOLE = 4  # `company_id` and `companies`


def _words(name: str) -> list[str]:
    words = [singular(word) for word in words_in(name) if not word.isdigit()]
    glued = len(words) == 1 and re.fullmatch(r"(.{3,}?)(id|key|code|no|number|ref|name)", words[0])
    return list(glued.groups()) if glued else words


def stem_of(header: str) -> list[str]:
    """The words that say what a key is a key of."""
    words = _words(header)
    return [word for word in words if word not in _KEY_WORDS]


def is_pointer(header: str) -> bool:
    """Whether the header alone says that the column holds keys. `paid` does not."""
    words = [singular(word) for word in words_in(header) if not word.isdigit()]
    return len(words) > 1 and (words[-1] in _POINTERS or words[0] in ("id", "fk"))


def is_key_like(header: str) -> bool:
    return bool({*_words(header)} & (_KEY_WORDS - {"name"}))


def likeness(header: str, table: str, table_id: str | None = None) -> Likeness:
    stem, own = stem_of(header), [singular(word) for word in words_in(table) if not word.isdigit()]
    own = [word for word in own if word not in _FILLERS] or own
    spellings = {"".join(stem), "".join(_words(header)), singular("".join(words_in(header)))}
    if not stem or not own:
        return Likeness.NONE
    if "".join(own) in spellings:
        return Likeness.WHOLE
    if stem[-len(own) :] == own or (len("".join(own)) > 3 and "".join(stem).endswith("".join(own))):
        return Likeness.ENDING
    if table_id and (theirs := stem_of(table_id)) and stem[-len(theirs) :] == theirs:
        return Likeness.KEY
    if stem[-1] in own or (
        is_key_like(header) and any(_abbreviates(word, other) for word in (stem[0], stem[-1]) for other in own)
    ):
        return Likeness.PART
    return Likeness.NONE


def _abbreviates(short: str, word: str) -> bool:
    """As cust, dept and mgr do."""
    if len(short) < 3 or word.startswith(short):
        return len(short) >= 3
    return not re.search("[aeiou]", short[2:]) and bool(re.match(".*".join(map(re.escape, short)), word))


def means_own_kind(header: str) -> bool:
    return bool(_OWN_KIND.intersection(_words(header)))


def means_person(header: str) -> bool:
    words = _words(header)
    return bool(_ROLES.intersection(words)) or words[-1:] == ["by"]


def holds_people(table: str, columns: list[str]) -> bool:
    personal = {"firstname", "lastname", "surname", "givenname", "username", "birthdate", "dateofbirth"}
    return bool(
        _PEOPLE.intersection(_words(table)) or personal.intersection("".join(words_in(each)) for each in columns)
    )
