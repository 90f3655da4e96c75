"""The units that may follow a figure. Any other word, as in 12 Elm or 3 B, makes the cell text."""

_SYMBOLS = (
    *("mm", "cm", "m", "km", "in", "ft", "yd", "mi", "m²", "km²", "ha", "ml", "mL", "l", "L"),
    *("mg", "g", "kg", "t", "oz", "lb", "ms", "s", "sec", "min", "h", "hr", "yr"),
    *(
        "km/h",
        "kph",
        "mph",
        "m/s",
        "kB",
        "KB",
        "MB",
        "GB",
        "TB",
        "Hz",
        "MHz",
        "GHz",
        "kW",
        "MW",
        "kWh",
        "kcal",
        "°C",
        "°F",
    ),
)
_WORDS = (
    "second",
    "minute",
    "hour",
    "day",
    "week",
    "month",
    "year",
    "mile",
    "metre",
    "meter",
    "sec",
    "min",
    "hr",
    "yr",
    "lb",
)
CURRENCY_CODES = "USD|EUR|GBP|CHF|CAD|AUD|JPY|INR"
CURRENCY_SIGN = r"[A-Z]{0,2}\p{Sc}"
# A one-letter unit needs its space, because 12m, 3s and 4h are as often something else.
UNIT = "|".join(
    [
        rf"\s?(?:%|{CURRENCY_SIGN}|{CURRENCY_CODES}|{'|'.join(each for each in _SYMBOLS if len(each) > 1)})",
        rf"\s(?:{'|'.join(each for each in _SYMBOLS if len(each) == 1)}|(?:{'|'.join(_WORDS)})s?)",
    ]
)
PLURAL = rf"^({'|'.join(_WORDS)})s$"
