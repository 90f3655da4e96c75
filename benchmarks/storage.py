"""Loading a table beside pandas with NetworkX, and the cost of an edit by size: python benchmarks/storage.py"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl

import graphwright as gw

# Each runs in a fresh process, imports included.
LOADERS = {
    "graphwright": "import graphwright as gw; links = len(gw.load(path).storage.read().links)",
    "pandas with NetworkX": "import pandas, networkx as nx; "
    "links = nx.from_pandas_edgelist(pandas.read_csv(path), edge_attr=True, create_using=nx.DiGraph).number_of_edges()",
}
MEASURE = """
import re, sys, time
path, start = sys.argv[1], time.perf_counter()
{}
print(links, time.perf_counter() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def write_table(path: Path, links: int) -> None:
    """Distinct random links among a tenth as many nodes, each with a relation and a weight."""
    random, nodes = np.random.default_rng(0), links // 10
    sources, targets = np.divmod(random.choice(nodes * nodes, links, replace=False), nodes)
    frame = pl.DataFrame(
        {
            "source": sources,
            "target": targets,
            "relation": random.choice(["knows", "likes", "cites"], links),
            "weight": random.random(links),
        }
    )
    frame.with_columns(pl.format("n{}", end).alias(end) for end in ("source", "target")).write_csv(path)


def load(code: str, path: Path, links: int) -> tuple[float, float]:
    count, seconds, kilobytes = subprocess.check_output([sys.executable, "-c", MEASURE.format(code), path]).split()
    assert int(count) == links
    return float(seconds), int(kilobytes) / 1024


def edit_milliseconds(table: Path) -> float:
    gw.save(gw.load(table), table.with_suffix(".gw"))
    graph, seconds = gw.load(table.with_suffix(".gw")), []
    for number in range(90):
        start = time.perf_counter()
        graph.add_edge(f"n{number}", f"n{number + 1}", "new")
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=1_000_000)
    links = parser.parse_args().links
    with tempfile.TemporaryDirectory() as folder:
        tables = {size: Path(folder, f"{size}.csv") for size in (1000, links)}
        for size, path in tables.items():
            write_table(path, size)
        runs = np.median([[load(code, tables[links], links) for code in LOADERS.values()] for _ in range(3)], axis=0)
        for name, (seconds, megabytes) in zip(LOADERS, runs, strict=True):
            print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB")
        print(f"{runs[1, 0] / runs[0, 0]:.1f}x as fast, in {runs[0, 1] / runs[1, 1]:.0%} of the memory")
        for size, path in tables.items():
            print(f"an edit among {size:,} links: {edit_milliseconds(path):.2f} ms")


if __name__ == "__main__":
    main()
