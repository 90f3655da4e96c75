"""The packaged templates of drawings, in which every value is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("graphwright", "drawing"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    finalize=lambda value: round(value, 2) if isinstance(value, float) else value,
)


def rendered(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)
