"""each into an empty virtual environment outside the clone, with the committed code. The first result is that of
`complete examples/studio --top 3` with an empty cache. The models' 3.5 GB are on disk already, and the packages come
from a nearby mirror, so add your own download times.
"""

import json
import shutil
import sys
from pathlib import Path

from benchmarks.harness import own_cache, run, table

ROOT = Path(__file__).parent.parent


def megabytes(folder: Path) -> int:
    return round(sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6)


def measure(data: Path, scratch: Path) -> str:
    clone, rows = f"git+{ROOT.as_uri()}", []
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", scratch, clone)
    shutil.copytree(ROOT / "examples", scratch / "examples")
    for name, source in ("A built wheel", next(scratch.glob("*.whl"))), ("A git URL", clone):
        run(sys.executable, "-m", "venv", "--clear", home := scratch / "environment")
        empty = megabytes(home)
        installing = run(home / "bin" / "pip", "install", source, cwd=scratch).seconds
        size, environment = megabytes(home) - empty, own_cache(home / "cache")
        job = home / "bin" / "graphwright", "complete", "examples/studio", "--top", 3, "--json"
        first, second = (run(*job, cwd=scratch, env=environment) for _ in range(2))
        assert json.loads(first.output)["added"]
        rows.append([name, size, installing, first.seconds, second.seconds, f"{first.gigabytes:.1f}"])
    return table(
        ["From", "Megabytes", "Seconds for pip", "To the first result", "To the second", "Peak gigabytes"], rows
    )
