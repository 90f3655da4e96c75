"""commands on a table of five links a node, without text, in seconds and peak gigabytes. Most links stay within
circles of 50 nodes, and the rest go to hubs. `convert` makes the store that the others read. The first `suggest` trains
the ranker, and `ask` loads the default model.
"""

import json
import sys
from pathlib import Path

from benchmarks.harness import COMMAND, Ran, figure, own_cache, run, table, times

SIZES = 1000, 10_000, 100_000, 1_000_000
PLOT = Path(__file__).parent.parent / "docs" / "cost.png"
WRITE = (
    "import sys, pathlib, benchmarks.synthetic as s; s.write_links(pathlib.Path(sys.argv[1]), *map(int, sys.argv[2:]))"
)


def commands(links: Path, store: Path) -> dict[str, tuple]:
    return {
        "convert": ("convert", links, store),
        "describe": ("describe", store),
        "suggest --node, first": ("suggest", store, "--node", "n5"),
        "suggest --node, again": ("suggest", store, "--node", "n6"),
        "similar": ("similar", store, "n5"),
        "ask": ("ask", store, "What is the shortest path from n5 to n77?"),
    }


def measure(data: Path, scratch: Path) -> str:
    costs: dict[str, list[Ran]] = {}
    environment = own_cache(scratch / "cache")
    run(*COMMAND, "ask", PLOT.parent.parent / "examples" / "studio", "Who works with Farah?", env=environment)
    for size in SIZES:
        run(sys.executable, "-c", WRITE, links := scratch / f"{size}.csv", size)
        for name, arguments in commands(links, links.with_suffix(".gw")).items():
            costs.setdefault(name, []).append(run(*COMMAND, *arguments, "--json", env=environment))
        path = json.loads(costs["ask"][-1].output)["answers"][0]["nodes"]
        assert (path[0], path[-1]) == ("n5", "n77")
    plot(costs)
    rows = (
        [
            f"`{name}`".replace(", first`", "`, first").replace(", again`", "`, again"),
            *(f"{figure(each.seconds)} s, {each.gigabytes:.1f} GB" for each in own),
            times(own[-1].seconds / own[-2].seconds),
        ]
        for name, own in costs.items()
    )
    figures = table(["Nodes", *(f"{size:,}" for size in SIZES), "Last tenfold"], rows)
    return f"![Seconds and memory against the number of nodes]({PLOT.name})\n\n{figures}"


def plot(costs: dict[str, list[Ran]]) -> None:
    from matplotlib.figure import Figure

    picture = Figure((10, 4), layout="constrained")
    for axes, cost in zip(picture.subplots(1, 2), ("seconds", "gigabytes"), strict=True):
        for name, own in costs.items():
            axes.loglog(SIZES, [getattr(each, cost) for each in own], marker="o", label=name)
        axes.set(xlabel="nodes, with five links each", ylabel=cost)
        axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
        axes.yaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    picture.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    picture.savefig(PLOT, dpi=90)
