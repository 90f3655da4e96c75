"""Ctrl-C while a server keeps a request waiting. It never answers, so a program that waited would never end."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.servers import silent_server

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send.")

CALLS = {
    "complete": "gw.complete(nx.path_graph(3), 1, **settings)",
    "extract": "gw.extract({n: f'Ann joined Firm{n}.' for n in range(9)}, **settings)",
    "tool": "end_on_interrupt(); ThreadPoolExecutor().submit(gw.complete, nx.path_graph(3), 1, **settings).result()",
}
PROGRAM = """
import signal, sys
from concurrent.futures import ThreadPoolExecutor
import networkx as nx
from support.fakes import WordCounts
import graphwright as gw
from graphwright.cli.interrupts import end_on_interrupt
signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background ignores it
settings = dict(model="m", base_url=sys.argv[1], embedding_model=WordCounts(), cache=False)
"""


@pytest.mark.parametrize("call", CALLS)
def test_one_interrupt_ends_it(call):
    with silent_server() as (address, asked):
        command = [sys.executable, "-c", PROGRAM + CALLS[call], address]
        with subprocess.Popen(command, cwd=Path(__file__).parent, stderr=subprocess.DEVNULL) as process:
            try:
                assert asked.wait(120)
                process.send_signal(signal.SIGINT)
                assert process.wait(60) in (-signal.SIGINT, 128 + signal.SIGINT)
            finally:
                process.kill()
