"""from starting `serve` to a picture in Chromium, which is an overview of 250 nodes. pyvis draws the whole graph with
its defaults, and is readable once its layout has settled.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import graphwright as gw
from benchmarks.harness import table

PYVIS = """
import sys, networkx, pyvis.network
network = pyvis.network.Network(cdn_resources="in_line")
network.from_nx(networkx.read_edgelist(sys.argv[1]))
open(sys.argv[2], "w", encoding="utf-8").write(network.generate_html())
"""
PATIENCE = 45_000  # milliseconds


def ours(page: Page, graph: str) -> float:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "graphwright", "serve", graph, "--read-only"], stdout=subprocess.PIPE, text=True
    ) as server:
        page.goto(server.stdout.readline().strip())
        page.wait_for_selector("body[data-ready]", state="attached")
        page.screenshot()
        server.kill()
    return time.perf_counter() - start


def theirs(page: Page, graph: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        links, drawing = Path(folder) / "links.txt", Path(folder) / "graph.html"
        links.write_text("".join(f"{source} {target}\n" for source, target in gw.load(graph).snapshot().links.pairs()))
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", PYVIS, links, drawing], check=True)
        page.route("http*://**", lambda route: route.abort())  # its page asks a CDN for a style sheet
        page.goto(drawing.as_uri(), timeout=PATIENCE)
        shown = ""
        while (seconds := time.perf_counter() - start) < PATIENCE / 1000 and shown != "100%":
            page.wait_for_timeout(200)
            shown = page.locator("#text").text_content(timeout=PATIENCE)
        return f"{seconds:.1f} s" if shown == "100%" else f"still laying out after {seconds:.0f} s, at {shown}"


def measure(data: Path, scratch: Path) -> str:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-background-networking"]
        )
        citeseer, arxiv = (f"{ours(browser.new_page(), str(data / graph)):.1f} s" for graph in ("citeseer", "arxiv"))
        peer = theirs(browser.new_page(), str(data / "citeseer"))
    return table(["Graph", "graphwright", "pyvis"], [["Citeseer", citeseer, peer], ["arXiv", arxiv, ""]])
