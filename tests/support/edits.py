"""Random runs of edits."""

from contextlib import suppress

from hypothesis import strategies as st
from support.graphs import attributes, ids

import graphwright as gw

relations = st.sampled_from([None, "a", "b"])


def make_edits(graph, draw, most=8):
    """Edits of every kind. Those that the graph refuses are skipped."""
    for _ in range(draw(st.integers(1, most))):
        data = graph.storage.read()
        node = st.sampled_from(data.nodes.ids) if len(data.nodes) else ids
        link = st.sampled_from([(*each[:2], each.relation) for each in data.each_link()] or [("", "", None)])
        arguments = {
            "add_node": st.tuples(ids, attributes),
            "change_node": st.tuples(node, attributes),
            "remove_node": st.tuples(node),
            "merge_nodes": st.tuples(node, node),
            "add_link": st.tuples(node, node, relations, attributes),
            "change_link": st.builds(lambda ends, new: (*ends, new), link, attributes),
            "remove_link": link,
        }
        name = draw(st.sampled_from(list(arguments)))
        with suppress(gw.InputError), graph.edit() as edit:
            getattr(edit, name)(*draw(arguments[name]))
