"""loading a CSV file of a million links with a relation and a weight, in a fresh process with its imports."""

import sys
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.harness import in_turns, run, table, timed
from benchmarks.sizes import WRITE

LOADERS = {
    "graphwright": "import graphwright as gw; print(len(gw.load(path).storage.read().links))",
    "pandas with NetworkX": "import pandas, networkx as nx; "
    "print(nx.from_pandas_edgelist(pandas.read_csv(path), edge_attr=True, create_using=nx.DiGraph).number_of_edges())",
}


def edit_milliseconds(links: Path) -> float:
    import graphwright as gw

    gw.save(gw.load(links), links.with_suffix(".gw"))
    graph = gw.load(links.with_suffix(".gw"))
    return 1000 * median(timed(graph.add_edge, f"n{row}", f"n{row + 1}", "new").seconds for row in range(90))


def measure(data: Path, scratch: Path) -> str:
    small, large = scratch / "small.csv", scratch / "large.csv"
    for path, nodes in (small, 200), (large, 200_000):
        run(sys.executable, "-c", WRITE, path, nodes, 3)
    loaders = {
        name: partial(run, sys.executable, "-c", f"path = {str(large)!r}; {code}") for name, code in LOADERS.items()
    }
    loads = in_turns(loaders, 3)
    assert {int(each.result.output) for each in loads.values()} == {1_000_000}
    rows = ([name, each.seconds, 1000 * each.result.gigabytes] for name, each in loads.items())
    edit = "Adding a link to an open store takes {:.1f} ms among a thousand links and {:.1f} ms among a million."
    edits = edit.format(*map(edit_milliseconds, (small, large)))
    return f"{table(['Reader', 'Seconds', 'Peak megabytes'], rows)}\n\n{edits}"
