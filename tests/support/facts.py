"""A stand-in that reads sentences of the form `Name verb Name.`"""

import json
import re

from support.fakes import Replying, WordCounts

import graphwright as gw

_NAME = r"[A-Z][\w-]*(?: [A-Z][\w-]*)*"


def facts_in(question):
    found = re.findall(
        rf"({_NAME})\.? (?:is |was |did not |may )?([a-z]+(?: (?:in|at|by))?) ({_NAME}|\d{{4}})",
        question.rpartition("Text: ")[2],
    )

    def kind(name):
        return "person" if name.split()[0] in ("Ann", "John", "Lee") else "organisation"

    facts = [
        {"source": a, "relation": r, "target": b, "source_kind": kind(a), "target_kind": kind(b)} for a, r, b in found
    ]
    return json.dumps({"facts": facts})


def reader(reply=facts_in):
    return Replying(reply=reply, label="reader")


def extract(documents, graph=None, model=None, **settings):
    return gw.extract(
        documents, graph, model=model or reader(), embedding_model=WordCounts(512), **{"cache": False} | settings
    )


def links_of(graph):
    return sorted((source, own["relation"], target) for source, target, own in graph.to_networkx().edges(data=True))
