import subprocess
import sys
from pathlib import Path

SCRIPT = """
import pathlib, sys
from benchmarks import __main__ as page
page.PAGE = pathlib.Path(sys.argv[1])
for name, figures in ("search", "old"), ("starting", "| a |\\n\\nb"), ("search", "new"):
    page.write(name, figures)
"""


def test_a_benchmark_rewrites_its_own_section_only(tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT, tmp_path / "page.md"], cwd=Path(__file__).parent.parent, check=True)
    _, starting, search = (tmp_path / "page.md").read_text("utf-8").split("\n## ")
    assert starting.startswith("Starting") and starting.endswith("| a |\n\nb\n")
    assert search.startswith("Search") and search.endswith("\n\nnew\n")
