"""each into an empty virtual environment outside the clone, with the committed code. The first result is that of
`complete examples/studio --top 3` with an empty cache. The models are on disk already, and the packages come
from a nearby mirror, so add your own download times.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from benchmarks.harness import own_cache, run, table

ROOT = Path(__file__).parent.parent


def megabytes(folder: Path) -> int:
    return round(sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6)


def results(command: Path, scratch: Path) -> list:
    shutil.rmtree(scratch / "cache", ignore_errors=True)
    job = command, "complete", "examples/studio", "--top", 3, "--json"
    first, second = (run(*job, cwd=scratch, env=own_cache(scratch / "cache")) for _ in range(2))
    assert json.loads(first.output)["added"]
    return [first.seconds, second.seconds, f"{first.gigabytes:.1f}"]


def measure(data: Path, scratch: Path) -> str:
    url, home, rows = f"git+{ROOT.as_uri()}", scratch / "environment", []
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", scratch, url)
    shutil.copytree(ROOT / "examples", scratch / "examples")
    for name, source in ("A built wheel", next(scratch.glob("*.whl"))), ("A git URL", url):
        run(sys.executable, "-m", "venv", "--clear", home)
        seconds = run(home / "bin" / "pip", "install", source, cwd=scratch).seconds
        rows.append([name, megabytes(home), seconds, *results(home / "bin" / "graphwright", scratch)])
    run("git", "clone", "--quiet", ROOT, clone := scratch / "clone")
    seconds = run(script := clone / "scripts" / "graphwright", "--version").seconds
    rows.append(["`scripts/graphwright`", megabytes(clone / ".venv"), seconds, *results(script, scratch)])
    return table(
        ["From", "Megabytes", "Seconds to install", "To the first result", "To the second", "Peak gigabytes"], rows
    )
