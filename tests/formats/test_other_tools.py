"""Folders and workbooks that other tools make, and the names in their files."""

import polars as pl
import pytest
import xlsxwriter

import graphwright as gw


def read(path):
    data = gw.load(path).storage.read()
    return dict(data.nodes), list(data.each_link())


def texts(path):
    return gw.load(path).snapshot().texts


def test_a_vault(write):
    write("v/.trash/Old.md", "[[Tea]]")
    write("v/Empty.md", "")
    write("v/Tea.md", "Hot. [[#Top]]")
    write("v/shop/Tea.md", "---\nbroken: [\n---\nLoose.")
    write("v/shop/Stock.md", "[[tea#Price|Leaves]] [[shop/Tea]] [cups](../Empty.md) [site](https://example.org/a.md)")
    vault = write(
        "v/Day.md",
        '---\r\nname: x\r\nwith: ["[[Ann]]"]\r\n---\r\n![[Tea]] ![[cup.png]] [[ann]] `[[No]]`\r\n'
        "```\r\n[[No]]\r\n```\r\n",
    ).parent
    nodes, links = read(vault)
    assert list(nodes) == ["Day", "Empty", "Tea", "shop/Stock", "shop/Tea", "Ann"]
    assert links == [
        ("Day", "Ann", {"relation": "with"}),
        ("Day", "Tea", {}),
        ("shop/Stock", "Tea", {}),
        ("shop/Stock", "shop/Tea", {}),
        ("shop/Stock", "Empty", {}),
    ]
    assert nodes["shop/Stock"] == {"name": "Stock", "text": "Leaves shop/Tea cups site", "folder": "shop"}
    assert (nodes["Day"]["with"], nodes["Day"]["name (property)"]) == (["Ann"], "x")
    assert nodes["Ann"] == {"name": "Ann", "missing": True}


def test_properties_that_could_expand_without_bound_stay_text(write):
    assert "*a" in read(write("v/Note.md", "---\na: &a [1]\nb: [*a, *a]\n---\n[[x]]").parent)[0]["Note"]["text"]


@pytest.mark.parametrize(("prefix", "title"), [("", "title"), ("create_final_", "name")])
def test_graphrags_folder(tmp_path, prefix, title):
    tables = {
        "entities": {"id": list("xyz"), title: ["OAK", "ASH", "ASH"], "type": list("AAB"), "description": list("def")},
        "relationships": {"id": ["r"], "source": ["OAK"], "target": ["ASH"]},
        "text_units": {"id": ["t"], "text": ["Trees."]},
    }
    for name, columns in tables.items():
        pl.DataFrame(columns).write_parquet(tmp_path / f"{prefix}{name}.parquet")
    nodes, links = read(tmp_path)
    assert (list(nodes), links) == (["OAK", "ASH"], [("OAK", "ASH", {"id": "r"})])
    assert nodes["ASH"] == {"uuid": ["y", "z"], "entity_type": ["A", "B"], "description": "e\nf", "name": "ASH"}


def test_nano_graphrags_marks_are_not_shown(write, tmp_path):
    path = write(
        "g.graphml",
        """<graphml><graph><node id='"ROUTE 66"'><data key="entity_type">"GEO"</data>
        <data key="description">"Long."&lt;SEP&gt;"Old."</data></node></graph></graphml>""",
    )
    assert read(path)[0] == {'"ROUTE 66"': {"entity_type": "GEO", "description": "Long.\nOld.", "name": "ROUTE 66"}}
    graph = gw.load(path).to_networkx()
    graph.add_node("b", description='"a"<SEP>b')
    gw.save(graph, tmp_path / "ours.graphml")
    assert read(tmp_path / "ours.graphml")[0]["b"] == {"description": '"a"<SEP>b'}


def test_neo4js_import_options(write):
    write("import/vans.csv", "no:ID(Van){label:Van},seen:datetime{timezone:UTC},x:IGNORE\n1,2024-02-01T10:00,9\n")
    write("import/depots.csv", ":ID(Depot){id-type:int},:LABEL\n1,Depot;Yard\n")
    nodes, links = read(write("import/parks.csv", ":START_ID(Van),:END_ID(Depot),:TYPE\n1,1,PARKS\n").parent)
    assert links == [("Van:1", "Depot:1", {"relation": "PARKS"})]
    assert (nodes["Depot:1"], set(nodes["Van:1"])) == ({"kind": ["Depot", "Yard"]}, {"kind", "no", "seen"})


def test_an_export_of_graph_data_science_in_parts(write):
    files = {
        "nodes_Van_header": ":ID,load:long",
        "nodes_Van_0": "0,5",
        "nodes_Van_1": "1,6",
        "nodes_Van_2": "",
        "node-schema": "label,propertyKey\nVan,load",
        "relationships_PARKS_BY_header": ":START_ID,:END_ID",
        "relationships_PARKS_BY_0": "0,1",
    }
    [*_, last] = (write(f"gds/{name}.csv", text) for name, text in files.items())
    assert read(last.parent) == (
        {"0": {"kind": "Van", "load": 5}, "1": {"kind": "Van", "load": 6}},
        [("0", "1", {"relation": "PARKS_BY"})],
    )


def test_a_nodexl_workbook(tmp_path):
    sheets = {
        "Edges": [["", "", "Do Not Edit"], ["Vertex 1", "Vertex 2", "ID"], ["a", "b", 3]],
        "Vertices": [["", "Do Not Edit", ""], ["Vertex", "ID", "Size"], ["a", 3], ["b", 4]],
        "Group Edges": [["Group 1", "Group 2"], ["G1", "G2"]],
        "Misc": [["Name", "Value", "Name"], ["Graph Directedness", "Undirected", "x"]],
    }
    with xlsxwriter.Workbook(tmp_path / "n.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    assert read(tmp_path / "n.xlsx") == ({"a": {"ID": 3}, "b": {"ID": 4}}, [("a", "b", {"ID": 3})])
    assert not gw.load(tmp_path / "n.xlsx").directed


def test_rdf_names_in_english_first_and_else_in_any_language(write):
    path = write(
        "terms.ttl",
        """@prefix : <http://example.org/> .
        :c1 :prefLabel "Farbe"@de, "colour"@en-GB ; :definition "what an eye sees"@en . :c2 :prefLabel "Ton"@de .""",
    )
    assert texts(path).documents == ["colour. what an eye sees", "Ton"]


def test_dot_labels_are_read_as_they_are_drawn_and_styling_is_no_text(write):
    path = write(
        "g.dot",
        r"""digraph { node [label="\N", style=filled, color=grey, shape=box]; plain
        a [label=<<table><tr><td>R&amp;D</td><td><i>la</i>b</td></tr><tr><td>new</td></tr></table>>]
        b [label="two\nlines of \N in C:\\new"]; c [shape=record, label="{<p> left|right \{x\}}"] }""",
    )
    assert texts(path).documents == ["plain", "R&D lab. new", "two\nlines of b in C:\\new", "left. right {x}"]


def test_a_products_colour_and_style_are_text(write):
    assert texts(write("things.csv", "id,name,color,style\n1,Mug,red,rustic\n")).descriptions == [
        "color: red; style: rustic"
    ]


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("a-->b", (True, None)),
        ("a --- b", (False, None)),
        ("a <==> b", (False, None)),
        ("a --x b", (True, None)),
        ("a -. soon .-> b", (True, "soon")),
        ('a == "x --> y" ===> b', (True, "x --> y")),
        ("a(x) -- on-line --- b>z]", (False, "on-line")),
        ("a[f(x)]-->|1; 2|\n b((`**z**`))", (True, "1; 2")),
    ],
)
def test_mermaids_links_in_markdown(write, link, expected):
    graph = gw.load(write("page.md", f"# Plan\n\n```mermaid\nflowchart LR\n{link}\n```\nMore --> words\n"))
    [found] = graph.storage.read().each_link()
    assert (*found[:2], graph.directed, found.relation) == ("a", "b", *expected)


def test_a_notes_properties_keep_their_spelling_and_each_is_a_relation(write):
    write("v/README.md", "")
    write("v/sub/README.md", "")
    front = "at: 12:30\nzip: 01234\nland: NO\nage: 3\nfriend: '[[B]]'\nboss: '[[B]]'"
    nodes, links = read(write("v/sub/A.md", f"---\n{front}\n---\n[up](README.md) [[B]] ![[x.csv]]").parents[1])
    assert [nodes["sub/A"][name] for name in ("at", "zip", "land", "age")] == ["12:30", "01234", "NO", 3]
    assert [(link.target, link.relation) for link in links] == [("B", "friend"), ("B", "boss"), ("sub/README", None)]


def test_a_folder_with_a_note_that_links_to_nothing_is_no_vault(write):
    with pytest.raises(gw.InputError, match="no tables"):
        gw.load(write("project/LICENSE.md", "Free.").parent)
