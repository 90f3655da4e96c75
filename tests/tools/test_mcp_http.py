import json
import os
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from support.asking import office

import graphwright as gw

OWN_TOKEN = "a-token-of-my-own-choosing"


@contextmanager
def served(folder, *options, **variables):
    """Yields what the command prints."""
    gw.save(office(), folder / "office.gw")
    command = [sys.executable, "-m", "graphwright", "mcp", folder / "office.gw", "--http", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.kill()


def status(url, **headers):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    return httpx2.post(
        url, json=request, headers={"Accept": "application/json, text/event-stream", **headers}
    ).status_code


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mcp")


@pytest.fixture(scope="module")
def told(folder):
    with served(folder) as told:
        yield told


@pytest.mark.parametrize(("mode", "source"), [("auto", "Eve"), ("legacy", "Dev")])
async def test_the_official_client_reads_and_edits(told, folder, mode, source):
    async with (
        httpx2.AsyncClient(headers=told["headers"]) as http,
        Client(streamable_http_client(told["url"], http_client=http), mode=mode) as client,
    ):
        found = await client.call_tool("find_path", {"source": "Ben", "target": "Ada"})
        await client.call_tool("add_edge", {"source": source, "target": "Cleo"})
    assert "Ben -> Ada" in found.content[0].text
    assert gw.load(folder / "office.gw").to_networkx().has_edge(source, "Cleo")


def test_only_the_token_gets_in_and_only_from_this_computer(told):
    url, headers = told["url"], told["headers"]
    assert urlsplit(url).hostname == "127.0.0.1"
    assert status(url, **headers) == 200
    assert status(url) == status(url, Authorization="Bearer wrong") == 401
    assert status(url, Authorization="Bearer wröng".encode()) == 401
    assert status(f"{url}?token={headers['Authorization'].split()[1]}") == 401
    assert status(url, **headers, Origin="http://example.org") == 403
    assert status(url, **headers, Host="example.org") == 421


def test_ones_own_token_is_used_and_not_printed(tmp_path):
    with served(tmp_path, GRAPHWRIGHT_MCP_TOKEN=OWN_TOKEN) as told:
        assert OWN_TOKEN not in str(told)
        assert (status(told["url"]), status(told["url"], Authorization=f"Bearer {OWN_TOKEN}")) == (401, 200)


def test_without_a_token_other_sites_are_still_kept_out(tmp_path):
    with served(tmp_path, "--no-token") as told:
        assert (status(told["url"]), status(told["url"], Origin="http://example.org")) == (200, 403)


def test_what_cannot_be_served_is_one_plain_error(cli, told, examples, monkeypatch):
    def error(*options):
        return cli("mcp", examples / "three-people", "--read-only", *options).err

    assert "go with --http" in error("--port", 8000)
    assert "Cannot listen on port" in error("--http", "--port", urlsplit(told["url"]).port)
    monkeypatch.setenv("GRAPHWRIGHT_MCP_TOKEN", "short")
    assert "at least 16" in error("--http")
