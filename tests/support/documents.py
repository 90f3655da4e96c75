"""A few short documents, and indexing them with a stand-in encoder."""

from support.fakes import WordCounts

import graphwright as gw

NOTES = {
    "mill.md": "# The Old Mill\n\nThe Old Mill grinds rye. Its keeper is Tove Lind.",
    "tove.md": "# Tove Lind\n\nTove Lind grew up in Skagen. She has two goats.",
    "bakery.md": "# Bakery\n\nThe keeper of the ovens grew tired, and the bread was late.",
    "ferry.md": "# Ferry\n\nThe ferry to Skagen leaves at noon. Its fault code is E-1042.",
}
ENCODER = {"embedding_model": WordCounts(512), "cache": False}


def index(documents, graph=None, **settings):
    return gw.index(documents, graph, **ENCODER, **settings)


def search(graph, text, top=2, **settings):
    return gw.search(graph, text, top, **ENCODER, **settings).matches


def rows(graph, sql):
    return set(map(tuple, gw.query(graph, sql).rows))
