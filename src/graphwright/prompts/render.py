"""Filling the packaged templates."""

from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from graphwright.prompts.budget import defused

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


class Prompt(NamedTuple):
    """The instructions stay the same from call to call, so a runtime can reuse its reading of them."""

    instructions: str
    question: str


def render(name: str, **variables: Any) -> Prompt:
    template = _TEMPLATES.get_template(f"{name}.jinja")
    context = template.new_context(variables)
    return Prompt(*(defused("".join(template.blocks[block](context)).strip()) for block in Prompt._fields))


def source_of(name: str) -> str:
    """A template's text, so that a measurement made with it can be dropped when it changes."""
    return PackageLoader(__package__).get_source(_TEMPLATES, f"{name}.jinja")[0]
