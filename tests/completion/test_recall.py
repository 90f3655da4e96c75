import math
import random

import networkx as nx
import pytest
from support.fakes import WordCounts
from support.servers import SMALL_MODEL

import graphwright as gw
from graphwright.models.chat.local import LocalChatModel

TOWNS = ["Arles", "Bergen", "Cadiz", "Delft", "Essen", "Faro"]
PEOPLE = [f"{first}{last}a" for first in ("Al", "Bo", "Ca", "Du", "Em") for last in "bdfgklmn"]
BORN = {person: random.Random(person).choice(TOWNS) for person in PEOPLE}


class Recalling(LocalChatModel):
    towns: dict
    lines: list = []  # noqa: RUF012  (pydantic copies it)

    def next_tokens(self, instructions, begun, lines, count):
        self.lines += lines
        return [[self.going_on(*line.split(" |")[::2])] for line in lines]

    def going_on(self, person, begun):
        town = f" {self.towns.get(person, 'the')}"
        return (town.removeprefix(begun), 0.0) if begun else (town[:5], math.log(0.8))


def complete(model, **options):
    """Nothing in the graph tells where the first three were born."""
    graph = nx.DiGraph()
    graph.add_edges_from(((person, "painter") for person in PEOPLE), relation="trade")
    graph.add_edges_from(((person, BORN[person]) for person in PEOPLE[3:]), relation="born_in")
    return gw.complete(graph, model=model, embedding_model=WordCounts(), **options)


def test_a_model_that_knows_fills_in_what_the_links_cannot_tell(empty_cache):
    result = complete(model := Recalling(model="knowing", towns=BORN))
    assert {link.source: link.target for link in result.added} == {person: BORN[person] for person in PEOPLE[:3]}
    assert all("a chance of 80%" in link.reason for link in result.added)
    assert "Alba | born in |" in model.lines
    assert len(model.lines) == len(set(model.lines))
    model.lines.clear()
    assert complete(model) == result
    assert model.lines == []


def test_clearing_the_cache_forgets_what_the_model_recalled(empty_cache, cli):
    complete(Recalling(model="knowing", towns=BORN))
    [recalled] = empty_cache.glob("recall*/*")
    assert b"Alba" not in recalled.read_bytes()
    assert cli("cache", "--clear").code == 0
    assert not recalled.exists()


def test_a_model_that_is_sure_and_wrong_adds_nothing(empty_cache):
    result = complete(Recalling(model="wrong", towns=dict.fromkeys(PEOPLE, "Faro")))
    assert (result.trust.measured, result.trust.weight, result.added) == (True, 0, [])


def test_a_name_that_only_begins_like_a_node_is_not_taken_for_it(empty_cache):
    result = complete(Recalling(model="knowing", towns=BORN | {"Alba": "Bergamo"}))
    assert {link.source for link in result.added} == set(PEOPLE[1:3])


@pytest.mark.real_model
def test_a_real_model_gives_the_next_token_of_each_line():
    model = LocalChatModel(model=SMALL_MODEL)
    found = model.next_tokens("Name capitals.", "The capital of", [" France is", " Japan is"], 5)
    assert [tokens[0][0] for tokens in found] == [" Paris", " Tokyo"]
    [weighed] = model.weigh("Name capitals.", "The capital of", [(" France is", " Paris")])
    assert found[0][0][1] == pytest.approx(weighed, abs=0.1)
