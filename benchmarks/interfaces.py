"""milliseconds for a call once the vectors and the ranker are ready, as the median of three. The command starts a
process and reads the store each time; the others are already running. The page is timed at its server.
"""

import json
import os
import subprocess
import sys
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import graphwright as gw
from benchmarks.harness import COMMAND, figure, in_turns, run, table
from benchmarks.synthetic import snippets, texts_of, write_links

SIZES = 100, 100_000
INTERFACES = "Python", "Tool", "MCP", "Page", "Command"


class Feature(NamedTuple):
    name: str
    function: Callable[[gw.Graph], Any] | None
    tool: tuple[str, dict] | None
    route: tuple[str, dict] | None
    command: tuple[str, ...] | None


NODE, TEXT = {"node": "n5"}, {"text": "learning on graphs"}
FEATURES = (
    Feature("Describe", gw.describe, ("describe_graph", {}), None, ("describe",)),
    Feature("One node", None, ("inspect_node", NODE), ("details", NODE), None),
    Feature("Path", None, ("find_path", {"source": "n5", "target": "n77"}), None, None),
    Feature(
        "Search", partial(gw.search, **TEXT), ("find_similar", TEXT), ("find_similar", TEXT), ("search", TEXT["text"])
    ),
    Feature("Similar", partial(gw.similar, **NODE), ("find_similar", NODE), ("find_similar", NODE), ("similar", "n5")),
    Feature(
        "Suggest for a node",
        partial(gw.suggest_links, explain=True, **NODE),
        ("suggest_links", NODE),
        ("queue", NODE),
        ("suggest", "--node", "n5", "--explain"),
    ),
    Feature(
        "Suggest",
        partial(gw.suggest_links, explain=True),
        ("suggest_links", {}),
        ("queue", {}),
        ("suggest", "--explain"),
    ),
    Feature(
        "Classify",
        partial(gw.classify, label="topic"),
        ("classify", {"label": "topic"}),
        None,
        ("classify", "--label", "topic"),
    ),
    Feature("Duplicates", gw.duplicates, ("find_duplicates", {}), None, ("duplicates",)),
    Feature(
        "Draw",
        partial(gw.draw, path="drawing.html", force=True),
        None,
        ("scene", {}),
        ("draw", "drawing.html", "--force"),
    ),
    Feature("History", gw.history, ("history", {}), ("history", {}), ("history",)),
)


def make_store(folder: Path, texts: list[str]) -> Path:
    """One node in a hundred has a label."""
    folder.mkdir()
    write_links(folder / "edges.csv", size := len(texts))
    topics = [
        ("short" if len(text) < 50 else "long") if row % 100 < 1 or row < 10 else None for row, text in enumerate(texts)
    ]
    pl.DataFrame({"id": [f"n{row}" for row in range(size)], "text": texts, "topic": topics}).write_csv(
        folder / "nodes.csv"
    )
    gw.save(gw.load(folder), store := folder / "graph.gw")
    return store


@contextmanager
def over_mcp(store: Path) -> Iterator[Callable[[str, dict], None]]:
    server = StdioServerParameters(command=sys.executable, args=[*COMMAND[1:], "mcp", str(store)])
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(name: str, arguments: dict) -> None:
            assert not portal.call(client.call_tool, name, arguments).is_error

        yield call


@contextmanager
def over_http(store: Path) -> Iterator[Callable[[str, dict], bytes]]:
    with (
        subprocess.Popen([*COMMAND, "serve", store], stdout=subprocess.PIPE, text=True) as server,
        ExitStack() as stack,
    ):
        stack.callback(server.kill)
        root, token = server.stdout.readline().strip().split("?")
        yield lambda name, given: urllib.request.urlopen(f"{root}api/{name}?{token}", json.dumps(given).encode()).read()


def milliseconds(store: Path) -> Iterator[list[str]]:
    graph = gw.load(store)
    tools = {tool.name: tool for tool in gw.GraphToolkit(graph=graph).get_tools()}
    with over_mcp(store) as mcp, over_http(store) as page:
        for _, function, tool, route, command in FEATURES:
            calls = (
                function and partial(function, graph),
                tool and partial(tools[tool[0]].invoke, tool[1]),
                tool and partial(mcp, *tool),
                route and partial(page, *route),
                command and partial(run, *COMMAND, command[0], store, *command[1:]),
            )
            rivals = {name: call for name, call in zip(INTERFACES, calls, strict=True) if call}
            taken = in_turns(rivals, 3)
            yield [figure(1000 * taken[name].seconds) if name in taken else "" for name in INTERFACES]


def measure(data: Path, scratch: Path) -> str:
    texts = snippets(texts_of(data / "wikispeedia"), max(SIZES))
    tables = []
    os.chdir(scratch)
    for size in SIZES:
        rows = zip(FEATURES, milliseconds(make_store(scratch / str(size), texts[:size])), strict=True)
        tables.append(table([f"{size:,} nodes with text", *INTERFACES], ([each.name, *cells] for each, cells in rows)))
    return "\n\n".join(tables)
