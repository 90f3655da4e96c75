import datetime

import networkx as nx
import pytest

import graphwright as gw

HEAD = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">'


def test_networkx_reads_what_we_write(tmp_path):
    graph = nx.MultiDiGraph([(1, 2, {"weight": 1}), (1, 2, {"weight": 0.5}), (2, 1, {})])
    graph.add_node(1, tags=["a", "b"], note="bell\x07", born=datetime.date(2000, 1, 2), alive=True, spouse=None)
    gw.save(graph, tmp_path / "out.graphml")
    theirs = nx.read_graphml(tmp_path / "out.graphml")
    assert theirs.nodes["1"] == {"tags": '["a", "b"]', "note": "bell\\u0007", "born": "2000-01-02", "alive": True}
    assert list(theirs.edges(data="weight")) == [("1", "2", 1.0), ("1", "2", 0.5), ("2", "1", None)]


def test_we_read_what_networkx_writes(tmp_path):
    original = nx.les_miserables_graph()
    nx.write_graphml(original, tmp_path / "in.graphml")
    assert nx.utils.graphs_equal(gw.load(tmp_path / "in.graphml").to_networkx(), original)


def test_defaults_groups_and_yed_labels(write):
    path = write(
        "yed.graphml",
        f"""{HEAD}<key id="c" for="node" attr.name="colour"><default>red</default></key>
        <key id="g" for="node" yfiles.type="nodegraphics"/><graph edgedefault="undirected">
        <node id="group"><graph><node id="a"><data key="g">
        <y:ShapeNode><y:NodeLabel>Ann</y:NodeLabel></y:ShapeNode></data>
        </node></graph></node><edge source="a" target="group"/></graph></graphml>""",
    )
    graph = gw.load(path).to_networkx()
    assert graph.nodes["a"] == {"colour": "red", "label": "Ann", "parent": "group"}
    assert not graph.is_directed()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (f'{HEAD}<graph><node id="a"/>', "cut short"),
        ("<html></html>", "no <graphml>"),
        (f"{HEAD}</graphml>", "no <graph>"),
        (f"{HEAD}<graph><node/></graph></graphml>", "line 1 has no id"),
        (
            f'{HEAD}<key id="k" attr.type="int"/><graph><node id="a"><data key="k">x</data></node></graph></graphml>',
            "declared as int",
        ),
        (
            f'<!DOCTYPE g [<!ENTITY e SYSTEM "secret.txt">]>{HEAD}<graph><node id="a">&e;</node></graph></graphml>',
            "entities",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, text, cause):
    with pytest.raises(gw.InputError, match=cause):
        gw.load(write("bad.graphml", text))


def test_a_failed_export_leaves_the_old_file_whole(write, people):
    class Unprintable:
        def __str__(self):
            raise OSError(28, "No space left on device")

    path = write("old.graphml", "old")
    with pytest.raises(gw.InputError, match="exists"):
        gw.save(people, path)
    people.nodes["Carl"]["bad"] = Unprintable()
    with pytest.raises(gw.InputError, match="No space left"):
        gw.save(people, path, force=True)
    assert [(each.name, each.read_text()) for each in path.parent.iterdir()] == [("old.graphml", "old")]
