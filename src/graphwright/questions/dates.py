"""Dates that a question gives relative to today, such as "last month"."""

import re
from datetime import date, timedelta

from graphwright.prompts.words import MONTHS

_RELATIVE = re.compile(
    r"(?i)\b(?:(?:in|over|during|within) the (?:last|past) (?P<count>\d{1,4}) (?P<span>day|week)s"
    r"|(?P<which>last|this|next) (?P<unit>year|month)|(?P<day>today|yesterday))\b"
)
_STEPS = {"last": -1, "this": 0, "next": 1}


def with_plain_dates(question: str, today: date) -> str:
    """A model would guess the date. Spelled out, it is linked and checked like any other."""

    def spelled(said: re.Match[str]) -> str:
        has_preposition = re.search(
            r"(?i)\b(in|on|of|for|from|since|before|after|than|during) $", question[: said.start()]
        )
        if said["count"]:
            days = int(said["count"]) * (7 if said["span"].lower() == "week" else 1)
            return f"since {today - timedelta(days)}"
        if said["day"]:
            day = today if said["day"].lower() == "today" else today - timedelta(1)
            return f"{day}" if has_preposition else f"on {day}"
        step = _STEPS[said["which"].lower()]
        year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
        period = f"{today.year + step}" if said["unit"].lower() == "year" else f"{MONTHS[month].title()} {year}"
        return period if has_preposition else f"in {period}"

    return _RELATIVE.sub(spelled, question)
