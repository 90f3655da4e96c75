"""`describe` on a graph of twelve nodes as a command, beside `python -c "import networkx"`, as the median of 15 turns.
Here a lower ratio is better: it is graphwright's time over the import's.
"""

import compileall
import sys
from functools import partial
from pathlib import Path

import graphwright as gw
from benchmarks.harness import COMMAND, in_turns, run, table, times

EXAMPLE = Path(__file__).parent.parent / "examples" / "studio"


def measure(data: Path, scratch: Path) -> str:
    compileall.compile_dir(Path(gw.__file__).parent, quiet=1)  # as an installer does
    rivals = {"`import networkx`": partial(run, sys.executable, "-c", "import networkx")}
    for name, file in ("GraphML", "g.graphml"), ("JSON", "g.json"), ("A store", "g.gw"), ("Two CSV tables", "g"):
        gw.save(gw.load(EXAMPLE), scratch / file)
        rivals[name] = partial(run, *COMMAND, "describe", scratch / file)
    seconds = {name: each.seconds for name, each in in_turns(rivals, 15).items()}
    return table(
        ["File", "Seconds", "Ratio"],
        ([name, each, times(each / seconds["`import networkx`"])] for name, each in seconds.items()),
    )
