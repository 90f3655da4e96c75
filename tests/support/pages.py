"""`graphwright serve` in a process of its own, and Chromium to look at it."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


@contextmanager
def served(graph, *options):
    """Yields the address, and ends by killing the server."""
    command = [sys.executable, "-m", "graphwright", "serve", str(graph), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET.split())
