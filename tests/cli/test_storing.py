import pytest
from support.asking import call
from support.servers import completion, scripted_server

import graphwright as gw


@pytest.fixture
def store(cli, write, tmp_path):
    result = cli(
        "convert", write("week1.csv", "source,target\n1,2\n2,3\n3,4\n"), tmp_path / "graph.gw", "--undirected", "--json"
    )
    assert (result.json["nodes"], result.json["edges"], result.json["left_out"]) == (4, 3, [])
    return tmp_path / "graph.gw"


def edges(cli, path):
    return cli("describe", path, "--json").json["edges"]


def test_edit_list_and_undo(cli, store):
    [change] = cli("add-edge", store, 1, 4, "--relation", "knows", "--reason", "they met", "--json").json["changes"]
    assert (change["action"], change["source"], change["target"], change["relation"]) == ("add", "1", "4", "knows")
    assert "- 1 -> 2" in cli("remove-edge", store, 2, 1).out.replace("2 -> 1", "1 -> 2")
    assert cli("undo", store, "--json").json["undoes"] == 2
    listing = cli("history", store).out
    assert "by user, they met" in listing
    assert "(undone)" in listing
    assert edges(cli, store) == 4


def test_an_update_reports_changes_and_keeps_edits(cli, store, write):
    cli("remove-edge", store, 1, 2)
    report = cli("convert", write("week2.csv", "source,target\n1,2\n3,2\n4,5\n"), store, "--update", "--json").json
    assert report["step"]["counts"] == {"nodes added": 1, "links added": 1, "links removed": 1}
    assert report["edges"] == edges(cli, store) == 2


def test_a_whole_completion_is_one_step_and_a_copy_leaves_the_store_alone(cli, store, tmp_path):
    def answer(body):
        return 200, completion("yes" if "Suggested link" in body["messages"][1]["content"] else "none")

    with scripted_server(answer) as (address, _):
        complete = ("complete", store, "--top", 2, "--model", "m", "--base-url", address)
        assert cli(*complete, "--output", tmp_path / "copy.gw").code == cli(*complete).code == 0
        assert (edges(cli, store), edges(cli, tmp_path / "copy.gw")) == (3, 5)
        assert cli(*complete, "--apply").code == 0
    assert edges(cli, store) == 5
    assert cli("undo", store, "--json").json["counts"] == {"links removed": 2}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add-edge", "week1.csv", 1, 9], "No node is called '9'"),
        (["add-edge", "graph.gw", 1, 9], "No node is called '9'"),
        (["add-edge", "missing.gw", 1, 3], "does not exist"),
        (["remove-edge", "graph.gw", 1, 3], "There is no link"),
        (["undo", "graph.gw"], "nothing to undo"),
        (["convert", "week1.csv", "graph.gw"], "--force"),
        (["convert", "week1.csv", "graph.gw", "--update", "--directed"], "cannot change"),
        (["complete", "graph.gw", "--apply", "--directed"], "in its own direction"),
    ],
)
def test_a_refusal_changes_no_file(cli, store, monkeypatch, arguments, cause):
    monkeypatch.chdir(store.parent)
    before = {path: path.read_bytes() for path in store.parent.iterdir()}
    code, _, err = cli(*arguments)
    assert code == 2
    assert cause in err
    assert {path: path.read_bytes() for path in store.parent.iterdir()} == before


@pytest.mark.parametrize("through", ["command", "tool", "memory", "networkx"])
def test_the_rules_of_a_new_link_hold_everywhere(cli, people, tmp_path, through):
    gw.save(people, path := tmp_path / "people.gw")
    graph = {"memory": gw.Graph(people).copy(), "networkx": gw.Graph(people)}.get(through) or gw.load(path)

    def add(source, target, relation):
        if through == "command":
            return cli("add-edge", path, source, target, "--relation", relation).err
        if through == "tool":
            return call(graph, "add_edge", source=source, target=target, relation=relation).content
        try:
            return str(graph.add_edge(source, target, relation))
        except gw.InputError as error:
            return str(error)

    assert "cannot be linked to itself" in add("Alice", "alice", "friend")
    add("Alice", "Bob", "Friend")
    assert gw.describe(graph).relations == {"friend": 2}
