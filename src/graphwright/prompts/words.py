"""English words that carry a number or a date, and words that are forms of each other."""

import os
import re

WORD = re.compile(r"[^\W_]+")
COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman"}
_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "billion": 10**9}
NUMBER = re.compile(
    rf"(?<![\w.-])(?P<count>-?\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|-?\d*\.?\d+|(?:{'|'.join(COUNTS)})\b"
    r"|a(?= (?:thousand|million|billion)\b))"
    r"(?:(?P<scale>k|(?-i:M)| ?thousand| ?million| ?billion)\b)?",
    re.IGNORECASE,
)


MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_SHORT_MONTHS = [month[:3] for month in MONTHS]
_MONTH, _DAY = "(?:0?[1-9]|1[0-2])", "(?:0?[1-9]|[12][0-9]|3[01])"
_LATE_DAY = "(?:1[3-9]|2[0-9]|3[01])"  # an earlier one could as well be the month
DATE = re.compile(
    rf"(?<![\w./])(?P<figures>{_LATE_DAY}[./-]{_MONTH}|{_MONTH}[./-]{_LATE_DAY})[./-][12]\d{{3}}\b(?![./]\d)"
    r"|\b\d{4}-(?:0[1-9]|1[0-2])(?:-\d\d)?\b(?![./]\d\d?[./])"
    rf"|\b(?:(?P<before>{_DAY})(?:st|nd|rd|th)? (?:of )?)?(?P<month>{'|'.join([*MONTHS, 'sept', *_SHORT_MONTHS])})\.? "
    rf"(?:(?P<after>{_DAY})(?:st|nd|rd|th)?(?:, ?| ))?(?P<year>\d{{4}})\b",
    re.IGNORECASE,
)


def date_in(match: re.Match[str]) -> str:
    """As YYYY-MM or YYYY-MM-DD."""
    if match["figures"]:
        month, late_day, year = sorted(map(int, re.findall(r"\d+", match[0])))
        return f"{year}-{month:02}-{late_day}"
    if not match["month"]:
        return match[0]
    day, month = match["before"] or match["after"], _SHORT_MONTHS.index(match["month"][:3].casefold()) + 1
    return f"{match['year']}-{month:02}" + (f"-{int(day):02}" if day else "")


def number_in(match: re.Match[str]) -> float:
    written = match["count"].lower().replace("a", "one")
    count = COUNTS.index(written) if written in COUNTS else float(written.replace(",", ""))
    number = round(count * _SCALES.get((match["scale"] or "").strip().lower(), 1), 10)
    return int(number) if number % 1 == 0 else number


def words_of(name: str) -> str:
    """`placeOfBirth` and `place_of_birth` as `place of birth`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def same_stem(first: str, second: str) -> bool:
    """Whether two lower-case words differ only in a short ending, as city and cities do."""
    first, second = _IRREGULAR.get(first, first), _IRREGULAR.get(second, second)
    shared = len(os.path.commonprefix([first, second]))  # noqa: RUF071
    shorter, longer = sorted((len(first), len(second)))
    return first == second or (
        shared >= max(3, shorter - 1 - (shared > 4)) and longer - shared <= 3 and longer > 3 + (shared < shorter)
    )
