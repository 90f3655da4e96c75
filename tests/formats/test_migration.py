"""A store of format version 2, as the first release wrote it: with edits, an undo, a decision, an update and facts."""

import datetime
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import networkx as nx
import pytest
from support.facts import extract

import graphwright as gw


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(Path(__file__).parent.parent / "fixtures" / "version-2.gw", tmp_path))


def version_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def facts(graph):
    return sorted((*each[:2], each.relation) for each in graph.snapshot().each_link() if each.relation != "paid")


def test_it_opens_whole_and_reading_leaves_it_alone(path):
    before, graph = path.read_bytes(), gw.load(path)
    held = graph.to_networkx()
    assert held.graph == {"title": "fixture"}
    assert held.nodes[1] == {"name": "Zoë", "born": datetime.date(1990, 5, 17), "city": "Rome"}
    assert [(each["amount"], each["checked"]) for each in held[1][2].values()] == [(10, True), (20, True)]
    assert held["Ann"]["Acme"][0]["quote"] == "Ann joined Acme."
    assert [step.step for step in gw.history(graph).steps if step.undone] == [2]
    assert (graph.last_step(), graph.storage.decisions()) == (8, [(1, 3, None, False, 0.5)])
    assert path.read_bytes() == before


def test_an_update_upgrades_it_and_everything_follows(path):
    graph, export = gw.load(path), nx.MultiDiGraph()
    with pytest.raises(gw.InputError, match="before step 5"):
        graph.undo(1)
    export.add_nodes_from((number, {"name": name}) for number, name in enumerate(["Abe", "Zoë", "Ben", "Cy"], 1))
    export.add_edges_from((2, 3, {"relation": "paid", "amount": amount, "bank": "x"}) for amount in (20, 10))
    assert gw.update(graph, export).conflicts == []
    graph = gw.load(path)
    assert (version_of(path), graph.storage.decisions()) == (3, [(2, 4, None, False, 0.5)])
    assert facts(graph) == [("Ann", "Acme", "joined"), ("John", "Bolt", "joined")]
    assert [each.get("checked") for each in graph.to_networkx()[2][3].values()] == [True, True]
    graph.undo(1)
    assert [each.get("checked") for each in graph.to_networkx()[2][3].values()] == [None, None]


@pytest.mark.parametrize("moved", [False, True])
def test_its_documents_and_corrections_are_known(path, write, tmp_path, monkeypatch, moved):
    monkeypatch.chdir(tmp_path)
    write("docs/a.txt", "Ann joined Vox. Ann left Zed.")
    (home := tmp_path / "home").mkdir()
    graph = extract("docs", gw.load(shutil.move(path, home) if moved else path)).graph
    assert facts(graph) == [("Ann", "Vox", "joined")]
