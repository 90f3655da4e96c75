"""Prints docs/reference.md, from the commands' help and the functions' signatures."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator

from typer import Context
from typer.main import get_command

import graphwright as gw
from graphwright.cli import app_for

OPENING = """# Reference

`python scripts/reference.py > docs/reference.md` writes this page. Every command takes `--json` and `--help`."""
SETTINGS = """`**settings` are `embedding_model`, `embedding_base_url`, `cache`, `seed` and `ray`, as above.
The classes for LangChain are in [Tools and agents](tools.md) and [Models](models.md), and the methods of `gw.Graph` in
[The store](store.md#edits-in-python)."""


def row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def commands() -> Iterator[str]:
    options = defaultdict(list)
    yield from ("## Commands", "", row("Command", "Does"), "|---|---|")
    for name, command in get_command(app_for("")).commands.items():
        context = Context(command)
        pieces = " ".join(command.collect_usage_pieces(context)[1:]).upper()
        arguments = re.sub(r"{(.*?)}(\.\.\.)?|\[(\[.*?\])\]", r"\1\3", pieces)
        yield row(f"`{name} {arguments}`", command.help)
        for each in command.params:
            if each.param_type_name == "option" and each.name != "as_json":
                options[each.get_help_record(context)].append(name)
    readers = next(names for (usage, _), names in options.items() if usage.startswith("--encoding"))
    embedders = next(names for (usage, _), names in options.items() if usage.startswith("--no-cache"))
    groups = {str(readers): "all that read a graph", str(embedders): "all that embed"}
    yield from ("", "## Options", "", row("Option", "Does", "For"), "|---|---|---|")
    for (usage, meaning), names in sorted(options.items()):
        yield row(f"`{usage}`", meaning, groups.get(str(names)) or ", ".join(names))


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
