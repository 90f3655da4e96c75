"""The edits to a plain file, which are kept in a store beside it."""

import shutil

import pytest

import graphwright as gw

LINKS = "source,target,relation\nAda,Ben,knows\nBen,Cy,knows\nCy,Dee,likes\n"


@pytest.fixture
def edited(cli, write):
    path = write("team.csv", LINKS)
    assert "team.csv.gw" in cli("add-edge", path, "Ada", "Dee", "--relation", "likes").err
    assert path.read_text() == LINKS
    return path


def test_every_command_sees_the_edits(cli, edited, tmp_path):
    assert cli("describe", edited, "--json").json["edges"] == 4
    assert cli("convert", edited, tmp_path / "out.graphml").code == 0
    assert gw.load(tmp_path / "out.graphml").to_networkx().has_edge("Ada", "Dee")
    assert [step["step"] for step in cli("history", edited, "--json").json["steps"]] == [1]
    assert "team.csv.gw" in cli("undo", edited).err
    assert cli("describe", edited, "--json").json["edges"] == 3


def test_a_loaded_file_shows_the_stored_edits_and_keeps_its_own_in_memory(edited):
    graph = gw.load(edited)
    graph.remove_edge("Ada", "Dee")
    assert gw.load(edited).to_networkx().has_edge("Ada", "Dee")
    assert not gw.load(edited, directed=False).directed


def test_reading_makes_no_store(cli, write, tmp_path):
    path = write("team.csv", LINKS)
    assert (cli("history", path).code, cli("undo", path).code) == (0, 2)
    assert list(tmp_path.iterdir()) == [path]


def test_a_change_to_the_file_blocks_no_undo(cli, edited):
    edited.write_text(LINKS.replace("Ben,Cy,knows", "Ben,Cy,likes"))
    assert cli("undo", edited, "--json").json["undoes"] == 1
    graph = gw.load(edited).to_networkx()
    assert (graph.has_edge("Ada", "Dee"), graph["Ben"]["Cy"]["relation"]) == (False, "likes")
    assert "change the file" in cli("undo", edited, "--step", "2").err


@pytest.mark.parametrize("through_python", [False, True])
def test_updating_the_store_from_its_own_file_leaves_the_edits_undoable(cli, edited, tmp_path, through_python):
    if through_python:
        assert gw.update(gw.load(tmp_path / "team.csv.gw"), gw.load(edited)).step is None
    else:
        assert cli("convert", edited, tmp_path / "team.csv.gw", "--update", "--json").json["step"] is None


@pytest.mark.parametrize("marked", [True, False])
def test_a_store_that_only_shares_a_name_is_left_alone(cli, write, tmp_path, marked):
    other = gw.load(write("other.csv", "source,target\nXia,Yan\nYan,Zed\n"))
    gw.save(other if marked else other.to_networkx(), store := tmp_path / "team.gw")
    folder, before = write("team/edges.csv", LINKS).parent, store.read_bytes()
    for command in (["mcp", folder], ["add-edge", folder, "Ada", "Dee"]):
        assert "team.gw, but that store holds another graph" in cli(*command).err
    assert cli("describe", folder, "--json").json["nodes"] == 4
    assert store.read_bytes() == before


def test_numbers_alone_do_not_make_two_graphs_alike(cli, write, tmp_path):
    gw.save(gw.load(write("other.csv", "source,target\n1,2\n2,3\n3,4\n")).to_networkx(), tmp_path / "links.csv.gw")
    assert "another graph" in cli("add-edge", write("links.csv", "source,target\n1,3\n2,4\n1,4\n"), "1", "2").err


def test_a_store_without_a_mark_is_adopted_if_its_first_nodes_match(cli, write, tmp_path):
    path = write("team.csv", LINKS)
    gw.save(gw.load(path).to_networkx(), tmp_path / "team.csv.gw")
    with gw.load(tmp_path / "team.csv.gw").edit() as edit:
        for name in ("Ada", "Ben", "Cy"):
            edit.remove_node(name)
    assert cli("describe", path, "--json").json["nodes"] == 1


def test_renaming_the_file_names_its_store(cli, edited, tmp_path):
    renamed = edited.rename(tmp_path / "crew.csv")
    assert "team.csv.gw" in cli("describe", edited).err
    assert "team.csv.gw seems to hold edits" in cli("describe", renamed).err
    shutil.move(tmp_path / "team.csv.gw", tmp_path / "crew.csv.gw")
    assert cli("describe", renamed, "--json").json["edges"] == 4


def test_replacing_the_file_names_its_store(cli, edited):
    edited.write_text("source,target\nXia,Yan\n")
    result = cli("describe", edited)
    assert (result.code, "team.csv.gw" in result.err) == (2, True)


def test_an_update_remembers_the_reading_options(cli, write, tmp_path):
    first = write("first.csv", "payee,payer,how\nAda,Ben,cash\n")
    options = ["--source", "payer", "--target", "payee", "--relation", "how", "--kinds", "same"]
    store = tmp_path / "money.gw"
    assert cli("convert", first, store, *options).code == 0
    assert (
        cli("convert", write("second.csv", "payee,payer,how\nAda,Ben,cash\nAda,Cy,card\n"), store, "--update").code == 0
    )
    gw.update(graph := gw.load(store), write("third.csv", "payee,payer,how\nAda,Ben,cash\nAda,Cy,card\nCy,Dee,card\n"))
    assert sorted((*each[:2], each.relation) for each in graph.snapshot().each_link()) == [
        ("Ben", "Ada", "cash"),
        ("Cy", "Ada", "card"),
        ("Dee", "Cy", "card"),
    ]


def test_a_store_without_edits_is_not_emptied_by_another_graph_either(cli, write, tmp_path):
    path, store = write("team.csv", LINKS), tmp_path / "team.csv.gw"
    cli("convert", path, store)
    path.write_text("source,target\nXia,Yan\n")
    assert "team.csv.gw" in cli("add-edge", path, "Yan", "Xia").err
    assert cli("describe", store, "--json").json["nodes"] == 4
