"""Seconds from starting a command to a readable picture in Chromium: `python benchmarks/first_picture.py GRAPH...`.

The first graph is also drawn by pyvis with its defaults, which is readable once its layout has settled. pyvis is not in
the dev extra.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import graphwright as gw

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+")
    graphs = parser.parse_args().graphs
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-background-networking"]
        )
        for graph in graphs:
            print(f"graphwright, {Path(graph).name}: {ours(browser.new_page(), graph):.1f} s", flush=True)
        print(f"pyvis, {Path(graphs[0]).name}: {theirs(browser.new_page(), graphs[0])}")


if __name__ == "__main__":
    main()
