import os

import numpy as np
import pytest
from support.fakes import WordCounts

import graphwright as gw
from graphwright.array_cache import ArrayCache
from graphwright.models.cache import BlobCache


@pytest.mark.parametrize("cache", [True, False])
def test_a_cache_that_cannot_be_written_is_no_reason_to_fail(people, write, monkeypatch, cache):
    monkeypatch.setenv("GRAPHWRIGHT_CACHE", str(write("file", "") / "cache"))
    assert gw.search(people, "swimming", embedding_model=WordCounts(), cache=cache).matches[0].node == "Carl"


def test_a_damaged_value_is_a_miss_and_is_written_again(empty_cache):
    with BlobCache("vectors", "v") as cache:
        cache.put({"a": b"first value", "b": b"second value"})
    [path] = empty_cache.glob("vectors*/*")
    path.write_bytes(path.read_bytes().replace(b"first", b"fjrst"))
    with BlobCache("vectors", "v") as cache:
        assert cache.get(["a", "b"]) == {"b": b"second value"}
        cache.put({"a": b"first value"})
        assert cache.get(["a"]) == {"a": b"first value"}


def test_what_was_used_longest_ago_is_evicted(empty_cache, monkeypatch):
    monkeypatch.setenv("GRAPHWRIGHT_CACHE_GB", "0.0025")
    arrays, megabyte = ArrayCache(), {"values": np.zeros(125_000)}
    for key in "ab":
        arrays.put("things", key, megabyte)
    os.utime(next(empty_cache.rglob("b.npz")), (0, 0))
    with BlobCache("vectors", "v") as cache:
        cache.put({"c": bytes(1_000_000)})
    assert sorted(path.stem for path in empty_cache.rglob("*.*")) == ["a", "v"]


def test_the_command_shows_and_clears_only_its_own(cli, empty_cache, write):
    ArrayCache().put("things", "a", {"values": np.zeros(10)})
    for name in ("chat/model/w.npy", "vectors-of-mine/notes.txt"):
        write(f"cache/{name}", "12345")
    assert cli("cache", "--json").json["bytes"].keys() == {"learned", "models"}
    assert cli("cache", "--clear", "--json").json["bytes"] == {"models": 5}
    assert "It is empty." in cli("cache", "--clear", "--models").out
    assert [path.name for path in empty_cache.iterdir()] == ["vectors-of-mine"]
