"""Stand-ins for models, and graphs with a known answer."""

import re
import zlib
from collections.abc import Callable

import networkx as nx
import numpy as np
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import SimpleChatModel


class WordCounts(Embeddings):
    """Texts are alike when they share words."""

    def __init__(self, size=64, model="word-counts"):
        self.size, self.model, self.seen = size, model, []

    def embed_documents(self, texts):
        self.seen += texts
        words = ([zlib.crc32(word.encode()) % self.size for word in re.findall(r"\w+", text.lower())] for text in texts)
        return [(np.bincount(np.array(each, dtype=int), minlength=self.size) + 0.01).tolist() for each in words]

    def embed_query(self, text):
        return self.embed_documents([text])[0]


class Replying(SimpleChatModel):
    """A model without structured output, whose reply is a function of the first question."""

    reply: Callable[[str], str]
    label: str = ""
    asked: list = []  # noqa: RUF012  (pydantic copies it)

    @property
    def _llm_type(self):
        return "replying"

    @property
    def _identifying_params(self):
        return {"label": self.label} if self.label else {}

    def _call(self, messages, *_, **__):
        self.asked.append(messages)
        return self.reply(messages[1].text)


def reviewer(verdict, proposals="none", **fields):
    """`verdict` judges a suggested link from the names of its ends."""

    def reply(question):
        link = re.search(r"\nSuggested link: (.+) -> (.+?)( \(.*\))?\n", question)
        return proposals if link is None else "yes" if verdict(link[1], link[2]) else "no"

    return Replying(reply=reply, **fields)


def communities(groups=12, size=12, inside=0.5, seed=0, directed=False):
    """Node n is in group n // size, and nearly all links stay within a group."""
    return nx.planted_partition_graph(groups, size, inside, 0.002, seed=seed, directed=directed)


def plain(graph):
    """Without the attributes that a generator adds, which give its answer away."""
    bare = type(graph)()
    bare.add_nodes_from(graph)
    bare.add_edges_from(graph.edges())
    return bare


TOPICS = ("baking", "sailing", "chess")


def library(size=60, own_words=0.5, homophily=0.9, seed=0):
    """Node n has the topic n % 3, and draws words from its topic, from its circle of friends and from noise."""
    random, graph = np.random.default_rng(seed), nx.empty_graph(3 * size)
    for node in graph:
        topic, circle = TOPICS[node % 3], node % 3 + 3 * (node // 12)
        choices = [topic, f"{topic}{random.integers(6)}x", f"circle{circle}x", "noise"]
        shares = [own_words / 3] * 3 + [1 - own_words]
        words = [
            f"word{random.integers(300)}x" if word == "noise" else word for word in random.choice(choices, 20, p=shares)
        ]
        graph.nodes[node]["text"] = " ".join(words)
        friends = [other for other in graph if other % 3 + 3 * (other // 12) == circle and other != node]
        graph.add_edges_from(
            (node, other if random.random() < homophily else int(random.integers(len(graph)))) for other in friends
        )
    return graph


def with_labels(graph, count):
    chosen = np.random.default_rng(1).permutation(len(graph) // 3)
    nodes = [3 * int(chosen[(at // 3 + 7 * (at % 3)) % len(chosen)]) + at % 3 for at in range(count)]
    nx.set_node_attributes(graph, {node: TOPICS[node % 3] for node in nodes}, "topic")
    return graph


def accuracy(result):
    return np.mean([each.label == TOPICS[int(each.node) % 3] for each in result.predictions])
