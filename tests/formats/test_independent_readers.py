"""Other programs read what we write."""

import json
import os
import shutil
import subprocess
from collections import Counter
from decimal import Decimal

import duckdb
import igraph
import networkx as nx
import pandas as pd
import pytest
import rdflib
from lxml import etree
from python_calamine import CalamineWorkbook
from rdflib.compare import isomorphic

import graphwright as gw
from graphwright.formats.catalogue import FORMATS
from graphwright.graph.texts import local_name

LINKS = [
    ("Zoë B", "O'Neil, Inc.", "owns", 1.5),
    ("Zoë B", "O'Neil, Inc.", "runs now", 2.0),
    ("007", "Zoë B", "meets", 1e-7),
]


def by_networkx(read):
    def rows(path):
        graph = read(path)
        return list(graph), [
            (u, v, own.get("relation", own.get("l")), own["weight"]) for u, v, own in graph.edges.data()
        ]

    return rows


def by_igraph(read, name):
    def rows(path):
        graph = read(str(path))
        names, key = (
            graph.vs[name],
            next((each for each in ("relation", "label") if each in graph.es.attributes()), None),
        )
        return names, [(names[e.source], names[e.target], key and e[key], e["weight"]) for e in graph.es]

    return rows


def by_pandas(read):
    def rows(path):
        table = read(path)[["source", "target", "relation", "weight"]]
        return list({*table["source"], *table["target"]}), list(table.itertuples(index=False, name=None))

    return rows


def by_rdflib(path):
    links = [(*(local_name(str(term)) for term in (s, o, p)), None) for s, p, o in rdflib.Graph().parse(path)]
    return list({end for link in links for end in link[:2]}), links


def by_graphviz(path):
    if not shutil.which("dot") and not os.environ.get("CI"):
        pytest.skip("needs Graphviz")
    drawn = json.loads(subprocess.run(["dot", "-Tdot_json", path], capture_output=True, check=True).stdout)
    names = [node["name"] for node in drawn["objects"]]
    return names, [(names[e["tail"]], names[e["head"]], e["relation"], float(e["weight"])) for e in drawn["edges"]]


def sheet(path):
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name("edges", load_merged_cells=False).to_python()
    return pd.DataFrame(rows, columns=header)


def whole(link):
    return link


def unweighted(link):
    return (*link[:3], None)


def unlabelled(link):
    return (*link[:2], None, link[3])


READERS = [
    ("graphml", by_networkx(nx.read_graphml), whole),
    ("graphml", by_igraph(igraph.Graph.Read_GraphML, "id"), whole),
    ("gexf", by_networkx(nx.read_gexf), whole),
    ("json", by_networkx(lambda path: nx.node_link_graph(json.loads(path.read_bytes()))), whole),
    ("cyjs", by_networkx(lambda path: nx.cytoscape_graph(json.loads(path.read_bytes()))), whole),
    ("gml", by_networkx(nx.read_gml), whole),
    (
        "gml",
        by_igraph(igraph.Graph.Read_GML, "label"),
        lambda link: (*(end.replace("ë", "&#235;") for end in link[:2]), *link[2:]),
    ),
    ("net", by_networkx(nx.read_pajek), whole),
    ("net", by_igraph(igraph.Graph.Read_Pajek, "name"), whole),
    ("dot", by_graphviz, whole),
    ("ttl", by_rdflib, unweighted),
    ("nt", by_rdflib, unweighted),
    ("csv", by_pandas(lambda path: pd.read_csv(path, dtype={"source": str})), whole),
    ("tsv", by_pandas(lambda path: pd.read_table(path, dtype={"source": str})), whole),
    ("xlsx", by_pandas(sheet), whole),
    ("parquet", by_pandas(lambda path: duckdb.read_parquet(str(path)).df()), whole),
    (
        "txt",
        by_networkx(lambda path: nx.read_weighted_edgelist(path, delimiter="\t", create_using=nx.MultiDiGraph)),
        unlabelled,
    ),
    (
        "ncol",
        by_igraph(igraph.Graph.Read_Ncol, "name"),
        lambda link: (link[0].replace(" ", "_"), link[1].replace(" ", "_"), None, link[3]),
    ),
]


@pytest.mark.parametrize(("suffix", "read", "kept"), READERS, ids=[suffix for suffix, *_ in READERS])
@pytest.mark.parametrize("kind", [nx.MultiDiGraph, nx.MultiGraph])
def test_another_program_reads_the_same_links(tmp_path, suffix, read, kept, kind):
    def key(link):
        return link if kind is nx.MultiDiGraph else (frozenset(link[:2]), *link[2:])

    graph = kind((u, v, {"relation": relation, "weight": weight}) for u, v, relation, weight in LINKS)
    gw.save(graph, path := tmp_path / f"graph.{suffix}")
    nodes, links = read(path)
    assert len(nodes) == 3
    assert Counter(map(key, links)) == Counter(key(kept(link)) for link in LINKS)


def test_no_writer_lacks_a_reader_here():
    written = {each.suffixes[0][1:] for each in FORMATS if each.writer}
    assert written - {suffix for suffix, *_ in READERS} == {"mmd"}  # Mermaid's only parser is in JavaScript


def test_a_mermaid_chart_keeps_text_as_text(tmp_path):
    graph = nx.DiGraph([("end", "a", {"relation": "x|y"})])
    graph.nodes["a"]["name"] = '<b>"Q"</b> #1; %%{init}%%'
    gw.save(graph, tmp_path / "g.mmd")
    assert (tmp_path / "g.mmd").read_text().splitlines() == [
        "flowchart LR",
        '  node_0["end"]',
        '  a["#60;b#62;#34;Q#34;#60;/b#62; #35;1; #37;#37;{init}#37;#37;"]',
        '  node_0 -->|"x#124;y"| a',
    ]
    assert gw.load(tmp_path / "g.mmd").snapshot().texts.names == ["end", graph.nodes["a"]["name"]]


def test_gexf_labels_a_node_by_its_name(tmp_path):
    graph = nx.Graph()
    graph.add_node("p1", title="Ferns")
    gw.save(graph, tmp_path / "g.gexf")
    assert nx.read_gexf(tmp_path / "g.gexf").nodes["p1"]["label"] == "Ferns"


@pytest.mark.parametrize("suffix", ["gexf", "graphml"])
def test_our_xml_attributes_cannot_be_taken_for_the_formats_own(tmp_path, suffix):
    graph = nx.Graph([(1, (2, 3), {"when\x01": [1]})])
    gw.save(graph, path := tmp_path / f"g.{suffix}")
    ours = {etree.QName(name).localname for each in etree.parse(path).iter() for name in each.attrib if "{" in name}
    assert ours == {"exact-id", "exact-name", "exact-value"}
    path.write_text(path.read_text().replace("gw:exact-", "gw:"))  # as version 0.1.0 wrote them
    assert nx.utils.graphs_equal(gw.load(path).to_networkx(), graph)


def test_rdf_comes_back_with_its_iris_and_datatypes(write, tmp_path):
    original = write(
        "in.ttl",
        """@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
        :a :phone <tel:+4712345> ; :cites <doi:10.1/x>, <hdl:20.5/y> ; :list (1 [ :x 2 ]) ;
           :year "1999"^^xsd:gYear ; :price 0.00000015 ;
           :size "3"^^xsd:int, "4"^^:inches, 5 ; :name "colour"@en-gb ; :exact 0.12345678901234567890123 .""",
    )
    graph = gw.load(original)
    assert graph.to_networkx().nodes["http://example.org/a"]["exact"] == Decimal("0.12345678901234567890123")
    assert gw.save(graph, tmp_path / "out.ttl") == []
    assert isomorphic(rdflib.Graph().parse(original), rdflib.Graph().parse(tmp_path / "out.ttl"))
