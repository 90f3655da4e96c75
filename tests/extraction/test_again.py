"""Extracting again, after the documents or the facts have changed."""

import shutil

import pytest
from support.facts import extract, links_of

import graphwright as gw


@pytest.fixture
def store(write, tmp_path):
    write("docs/a.txt", "Ann joined Acme. Ann left Zed. Ann left Yon.")
    write("docs/b.txt", "John joined Bolt.")
    gw.save(gw.Graph(), tmp_path / "facts.gw")
    return extract(tmp_path / "docs", gw.load(tmp_path / "facts.gw")).graph


def test_corrections_outlive_a_change_to_the_document(store, write, tmp_path):
    with store.edit() as edit:
        edit.remove_link("Ann", "Zed")
        edit.change_link("Ann", "Acme", None, {"checked": True})
        edit.change_node("Yon", {"phone": "555"})
        edit.change_node("Acme", {"name": "Acme Works"})
        edit.remove_node("Bolt")
    write("docs/a.txt", "Ann joined Acme. Ann left Zed. Ann sued Vox.")
    write("docs/b.txt", "John joined Bolt. John left Vox.")
    extract(tmp_path / "docs", store)
    graph = store.to_networkx()
    assert links_of(store) == [("Ann", "joined", "Acme"), ("Ann", "sued", "Vox"), ("John", "left", "Vox")]
    assert graph["Ann"]["Acme"].items() >= {"checked": True, "quote": "Ann joined Acme."}.items()
    assert (graph.nodes["Yon"]["phone"], graph.nodes["Acme"]["name"], "Bolt" in graph) == ("555", "Acme Works", False)


def test_a_link_that_was_moved_stays_where_it_was_put(store, write, tmp_path):
    with store.edit() as edit:
        edit.move_link("John", "Bolt", None, None, "Acme")
    write("docs/b.txt", "John joined Bolt. It rained.")
    extract(tmp_path / "docs", store)
    assert [link for link in links_of(store) if link[0] == "John"] == [("John", "joined", "Acme")]


@pytest.mark.parametrize("whole_folder", [True, False])
def test_a_renamed_document_replaces_its_own_facts(store, write, tmp_path, whole_folder):
    (tmp_path / "docs/a.txt").unlink()
    renamed = write("docs/c.txt", "Ann joined Acme. Ann left Zed. Ann left Vox.")
    extract(tmp_path / "docs" if whole_folder else renamed, store)
    assert [target for source, _, target in links_of(store) if source == "Ann"] == ["Acme", "Vox", "Zed"]
    write("docs/a.txt", "Lee joined Yon.")
    assert extract(tmp_path / "docs", store).unchanged == 2
    assert len(links_of(store)) == 5


@pytest.mark.parametrize("with_the_documents", [True, False])
def test_a_moved_store_knows_its_documents(store, write, tmp_path, with_the_documents):
    write("docs/b.txt", "John joined Vox.")
    (home := tmp_path / "else/where").mkdir(parents=True)
    documents = shutil.move(tmp_path / "docs", home) if with_the_documents else tmp_path / "docs"
    result = extract(documents, gw.load(shutil.move(tmp_path / "facts.gw", home)))
    assert (result.unchanged, [link for link in links_of(result.graph) if link[0] == "John"]) == (
        1,
        [("John", "joined", "Vox")],
    )


@pytest.mark.parametrize("emptied", [True, False])
def test_a_document_that_is_emptied_or_gone_loses_its_facts_in_one_step(store, tmp_path, emptied):
    before, path = links_of(store), tmp_path / "docs/a.txt"
    path.write_text(" \n") if emptied else path.unlink()
    assert extract(tmp_path / "docs/b.txt", store).unchanged == 1
    assert links_of(store) == before
    assert extract(tmp_path / "docs", store).skipped == []
    assert links_of(store) == [("John", "joined", "Bolt")]
    gw.undo(store)
    assert links_of(store) == before


def test_a_document_that_cannot_be_read_keeps_its_facts(store, write, tmp_path):
    before = links_of(store)
    write("docs/a.txt", b"\0\0\0x\0")
    assert len(extract(tmp_path / "docs", store).skipped) == 1
    assert links_of(store) == before


def test_the_cache_holds_no_sentence(empty_cache):
    extract({"memo": "Ann joined Acme."}, cache=True)
    files = [path.read_bytes() for path in empty_cache.glob("facts*/*")]
    assert files
    assert not any(b"Acme" in each for each in files)


def test_a_removed_node_stays_removed_in_any_spelling_until_that_is_undone(store, write, tmp_path):
    with store.edit() as edit:
        edit.remove_node("Acme")
    write("docs/b.txt", "John left ACME Inc.")
    assert extract(tmp_path / "docs", store).read == 1
    assert [link for link in links_of(store) if link[0] == "John"] == []
    store.undo(edit.step.number)
    extract(tmp_path / "docs", store)
    assert ("John", "left", "Acme") in links_of(store)


def test_a_merge_outlives_the_absence_of_its_documents(store, write, tmp_path):
    with store.edit() as edit:
        edit.merge_nodes("Acme", "Bolt")
    for name in "ab":
        write(f"docs/{name}.txt", "It rained.")
    extract(tmp_path / "docs", store)
    write("docs/b.txt", "John joined Bolt.")
    assert links_of(extract(tmp_path / "docs", store).graph) == [("John", "joined", "Acme")]
