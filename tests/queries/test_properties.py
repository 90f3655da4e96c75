"""Queries against NetworkX, on random multigraphs with missing and mixed values, before and after edits."""

from collections import Counter
from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.graphs import graphs

import graphwright as gw
from graphwright.queries.syntax import identifier

values = st.one_of(st.none(), st.integers(-9, 99), st.sampled_from([0.5, 12.25, "7", "unknown", float("nan")]))
kinds, relations = st.sampled_from([None, "cat", "dog"]), st.sampled_from([None, "likes", "bites"])
nodes = st.integers(0, 7)


@st.composite
def multigraphs(draw):
    graph = draw(st.sampled_from([nx.MultiGraph, nx.MultiDiGraph]))()
    graph.add_nodes_from((node, {"kind": draw(kinds), "size": draw(values)}) for node in range(8))
    graph.add_node(8, kind="cat", size=1)
    graph.add_edge(8, 0, relation="likes", times=1)
    for ends in draw(st.lists(st.tuples(nodes, nodes), max_size=14)):
        graph.add_edge(*ends, relation=draw(relations), times=draw(st.none() | st.integers(0, 5)))
    return graph


edits = st.lists(
    st.one_of(
        st.tuples(st.just("add_link"), nodes, nodes, relations),
        st.tuples(st.just("remove_link"), nodes.filter(bool), nodes.filter(bool)),
        st.tuples(st.just("remove_node"), nodes.filter(bool)),
        st.tuples(st.just("merge_nodes"), nodes, nodes.filter(bool)),
        st.tuples(st.just("change_node"), nodes, st.fixed_dictionaries({"size": values, "kind": kinds})),
    ),
    min_size=1,
    max_size=4,
)


def size_of(attributes):
    size = attributes.get("size")
    return None if size in (None, "unknown") or size != size else float(size)


def check(graph, hops):
    expected = graph.to_networkx(multigraph=True)
    links = list(expected.edges(data=True))

    def rows(sql):
        return Counter(map(tuple, gw.query(graph, sql).rows))

    sizes = {node: size for node, own in expected.nodes(data=True) if (size := size_of(own)) is not None}
    assert rows("SELECT id FROM nodes WHERE size > 6") == Counter((node,) for node in sizes if sizes[node] > 6)
    assert rows("SELECT sum(size), max(size) FROM nodes") == {(sum(sizes.values()), max(sizes.values())): 1}
    assert rows("SELECT _id FROM cat") == Counter((node,) for node, kind in expected.nodes("kind") if kind == "cat")
    assert rows("SELECT id, degree FROM nodes") == Counter(iter(expected.degree))
    liked = Counter(own.get("times") for *_, own in links if own.get("relation") == "likes")
    assert rows("SELECT times, count(*) FROM likes GROUP BY 1") == Counter(liked.items())
    arcs = [link[:2] for link in links]
    arcs += [] if graph.directed else [(b, a) for a, b in arcs if a != b]
    table = "links" if graph.directed else "links_both_ways"
    walks = Counter((a, d) for a, b in arcs for c, d in arcs if b == c)
    assert rows(f"SELECT a.source, b.target FROM {table} a JOIN {table} b ON a.target = b.source") == walks
    distances = {
        (start, node): distance
        for start in expected
        for node, distance in nx.single_source_shortest_path_length(expected, start, hops).items()
        if node != start
    }
    found = rows(f"SELECT start, id, hops FROM reach((SELECT id FROM nodes), {hops}, each := true)")
    assert found == Counter((*pair, distance) for pair, distance in distances.items())
    nearest = {}
    for (start, node), distance in distances.items():
        if expected.nodes[start].get("kind") == "cat":
            nearest[node] = min(distance, nearest.get(node, distance))
    assert rows(f"SELECT id, hops FROM reach((SELECT _id FROM cat), {hops})") == Counter(nearest.items())
    ranks = dict(gw.query(graph, "SELECT id, pagerank FROM nodes").rows)
    assert ranks == pytest.approx(nx.pagerank(expected, weight=None, tol=1e-12, max_iter=1000), abs=1e-8)


@settings(max_examples=30)
@given(multigraphs(), edits, st.integers(1, 5))
def test_queries_agree_with_networkx_before_and_after_edits(start, changes, hops):
    graph = gw.Graph(start).copy()
    check(graph, hops)
    for name, *arguments in changes:
        with suppress(gw.InputError), graph.edit() as edit:
            getattr(edit, name)(*arguments)
    check(graph, hops)


@given(graphs())
def test_every_table_of_any_graph_can_be_read(data):
    graph = gw.Graph(data)
    sizes = {
        name: len(gw.query(graph, f"FROM {identifier(name)}").rows) for name, *_ in gw.query(graph, "SHOW TABLES").rows
    }
    assert (sizes["nodes"], sizes["links"]) == (len(data.nodes), len(data.links))
