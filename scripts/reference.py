"""Prints docs/reference.md, from the commands' help and the functions' signatures."""

import inspect
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from typer.main import get_command

import graphwright as gw
from graphwright.cli import app_for

OPENING = """# Reference

`python scripts/reference.py > docs/reference.md` writes this page. Every command takes `--json` and `--help`."""
SETTINGS = """`**settings` are `embedding_model`, `embedding_base_url`, `cache`, `seed` and `ray`, as in the options above. The
classes for LangChain are in [Tools and agents](tools.md) and [Models](models.md), and the methods of `gw.Graph` in
[The store](store.md#edits-in-python)."""


def row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def placeholder(parameter: Any) -> str:
    choices = "|".join(map(str, getattr(parameter.type, "choices", ())))
    return "" if getattr(parameter, "is_flag", False) else parameter.metavar or choices or parameter.name.upper()


def commands() -> Iterator[str]:
    options = defaultdict(list)
    yield from ("## Commands", "", row("Command", "Does"), "|---|---|")
    for name, command in get_command(app_for("")).commands.items():
        arguments = [placeholder(each) for each in command.params if each.param_type_name == "argument"]
        yield row(f"`{' '.join([name, *arguments])}`", command.help)
        for each in command.params:
            if each.param_type_name == "option" and each.name != "as_json":
                usage = f"{'/'.join([*each.opts, *each.secondary_opts])} {placeholder(each)}".strip()
                options[usage, each.help].append(name)
    readers = options["--directed/--undirected", "Override the file's direction."]
    yield from ("", "## Options", "", row("Option", "Does", "For"), "|---|---|---|")
    for (usage, meaning), names in sorted(options.items()):
        yield row(f"`{usage}`", meaning, "all that read a graph" if names == readers else ", ".join(names))


def functions() -> Iterator[str]:
    yield from ("## Python", "", row("Function", "Does"), "|---|---|")
    for name in gw.__all__:
        if inspect.isfunction(function := getattr(gw, name)):
            signature = inspect.signature(function)
            bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
            call = signature.replace(parameters=bare, return_annotation=signature.empty)
            yield row(f"`gw.{name}{call}`", (inspect.getdoc(function) or "").partition("\n\n")[0])


if __name__ == "__main__":
    print(OPENING, "", *commands(), "", *functions(), "", SETTINGS, sep="\n")
