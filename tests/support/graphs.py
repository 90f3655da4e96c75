"""Random graphs of every awkward kind, and comparing graphs."""

from collections import Counter

from hypothesis import strategies as st

from graphwright.graph.data import GraphData, Link
from graphwright.graph.values import to_json
from graphwright.learning.links.scope import MOST_NODES_IN_FULL

texts = st.text(max_size=8) | st.sampled_from(
    ["007", "NA", "null", "1.10", "=1+1", " a ", "a\r\nb", "<&>", "\x00", "id"]
)
numbers = st.integers(-(2**70), 2**70) | st.floats()
scalars = texts | numbers | st.booleans() | st.dates() | st.datetimes()
values = scalars | st.lists(scalars, max_size=3) | st.dictionaries(texts, scalars, max_size=2)
names = st.sampled_from(["name", "relation", "weight", "id", "source", "a b", "é", "key", "label", "$date"])
attributes = st.dictionaries(names, values, max_size=3)
ids = texts | st.integers(-3, 3) | st.sampled_from(["1", "2"]) | st.tuples(st.integers(0, 2), texts)


@st.composite
def graphs(draw, ids=ids, attributes=attributes):
    nodes = draw(st.dictionaries(ids, attributes, min_size=1, max_size=6))
    ends = st.sampled_from(list(nodes))
    links = draw(st.lists(st.builds(Link, ends, ends, attributes), max_size=8))
    return GraphData.from_rows(nodes, links, draw(st.booleans()), draw(attributes))


def content(data):
    """All that a graph holds, in a form that compares equal whatever its order."""

    def frozen(attributes):
        exact = {
            name: int(value) if isinstance(value, float) and value.is_integer() else value
            for name, value in attributes.items()
        }
        return to_json(sorted(exact.items()))

    links = Counter(
        ((source, target) if data.directed else frozenset((source, target)), frozen(rest))
        for source, target, rest in data.each_link()
    )
    return {node: frozen(rest) for node, rest in data.nodes}, links, data.directed, frozen(data.attributes)


def enlarged(graph):
    """With so many lone nodes that it is ranked from shortlists."""
    larger = graph.copy()
    larger.add_nodes_from(range(10**6, 10**6 + MOST_NODES_IN_FULL))
    return larger
