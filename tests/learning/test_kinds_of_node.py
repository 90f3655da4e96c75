"""`classify` and `similar` on a graph with several kinds of node."""

import random
from statistics import fmean

import networkx as nx
import pytest
from support.asking import call
from support.fakes import WordCounts

import graphwright as gw

FAKE = {"embedding_model": WordCounts(256)}
AISLES = ["cheese", "tea", "fish", "bread"]
PRODUCTS = [f"p{number}" for number in range(80)]
BLANK = PRODUCTS[60:]


def aisle_of(product):
    return AISLES[int(product[1:]) % 4]


def shop(orders=600, seed=0):
    """Names, prices and suppliers each say something about the category, and the many orders say nothing."""
    draw, graph = random.Random(seed), nx.DiGraph()
    graph.add_nodes_from((f"s{number}" for number in range(12)), kind="supplier")
    for number, product in enumerate(PRODUCTS):
        word = aisle_of(product) if draw.random() < 0.5 else "special"
        price = round(draw.uniform(0, 12) + 5 * (number % 4), 2)
        graph.add_node(product, kind="product", name=word, price=price, discontinued=int(number < 5))
        graph.nodes[product].update({} if product in BLANK else {"category": aisle_of(product)})
        graph.add_edge(product, f"s{number % 12 if draw.random() < 0.6 else draw.randrange(12)}")
    for number in range(orders):
        graph.add_node(f"o{number}", kind="order", freight=draw.random(), country=draw.choice(["Spain", "Japan"]))
        graph.add_edges_from((f"o{number}", product) for product in draw.sample(PRODUCTS, 3))
    return graph


def labelled(result):
    return {each.node for each in result.predictions}


def share_right(predictions):
    return fmean(each.label == aisle_of(each.node) for each in predictions)


def test_only_the_kinds_with_examples_are_labelled():
    result = gw.classify(shop(20), "category", **FAKE)
    assert labelled(result) == set(BLANK)
    assert result.note == "Only the kinds that have examples are labelled: product. Left out: supplier, order."


def test_many_orders_do_the_products_no_harm():
    whole, alone = (
        [each for seed in range(4) for each in gw.classify(shop(orders, seed), "category", **FAKE).predictions]
        for orders in (600, 0)
    )
    assert share_right(whole) >= max(0.75, share_right(alone) - 0.05)
    assert fmean(each.confidence for each in whole) == pytest.approx(share_right(whole), abs=0.1)


def test_a_kind_can_be_chosen():
    suppliers = gw.classify(shop(20), "category", kind="Supplier", **FAKE)
    assert labelled(suppliers) == {f"s{number}" for number in range(12)}
    assert "unchecked: supplier" in suppliers.note
    assert len(gw.classify(shop(20), "category", kind="any", **FAKE).predictions) == 20 + 12 + 20
    assert labelled(gw.classify(shop(20), classes=AISLES, kind="product", **FAKE)) == set(PRODUCTS)
    with pytest.raises(gw.InputError, match="There are: supplier, product, order"):
        gw.classify(shop(20), "category", kind="film", **FAKE)


def test_labels_are_written_to_the_chosen_kind_alone():
    graph = shop(20)
    call(graph, "write_labels", label="aisle", classes=AISLES, kind="product")
    assert set(nx.get_node_attributes(graph, "aisle")) == set(PRODUCTS)


def test_kinds_that_use_one_attribute_differently_keep_their_own_classes():
    graph = shop(200)
    nx.set_node_attributes(graph, {f"o{number}": ("sent", "open")[number % 2] for number in range(60)}, "category")
    for each in gw.classify(graph, "category", **FAKE).predictions:
        assert (each.label in AISLES) == (each.node in BLANK)


def test_the_kind_itself_can_be_the_label():
    graph = shop(40)
    for node in ("p70", "o3"):
        del graph.nodes[node]["kind"]
    found = gw.classify(graph, "kind", **FAKE).predictions
    assert {each.node: each.label for each in found} == {"p70": "product", "o3": "order"}
    with pytest.raises(gw.InputError, match="holds the kinds"):
        gw.classify(graph, "kind", kind="order", **FAKE)


def test_a_kind_without_text_is_classified_by_the_texts_around_it():
    graph = nx.Graph()
    for number in range(60):
        graph.add_node(number, kind="reader", **({"taste": AISLES[number % 4]} if number < 40 else {}))
        graph.add_node(100 + number, kind="book", text=f"all about {AISLES[number % 4]}")
        graph.add_edge(number, 100 + number)
    found = gw.classify(graph, "taste", **FAKE).predictions
    assert {each.node: each.label for each in found} == {number: AISLES[number % 4] for number in range(40, 60)}


@pytest.mark.parametrize("by", ["text", "structure", "both"])
def test_similar_stays_within_a_kind(by):
    graph = shop(100)
    for kind, expected in (None, "product"), ("order", "order"):
        result = gw.similar(graph, "p1", by=by, kind=kind, **FAKE)
        assert {graph.nodes[each.node]["kind"] for each in result.matches} == {result.kind} == {expected}
    assert gw.similar(graph, "p1", by=by, kind="any", **FAKE).kind is None


def test_the_tool_searches_within_a_kind():
    matches = call(shop(20), "find_similar", text="cheese", kind="order").artifact.matches
    assert {each.node[0] for each in matches} == {"o"}


def test_the_only_node_of_its_kind_is_compared_with_all():
    graph = shop(0)
    graph.add_node("boss", kind="owner")
    graph.add_edge("boss", "s1")
    assert gw.similar(graph, "boss", 1, by="structure").matches[0].node == "s1"


def test_reasons_do_not_depend_on_how_often_such_pairs_are_linked():
    graph = nx.cycle_graph(60)
    nx.set_node_attributes(graph, {node: node % 2 * 100 + node % 6 for node in graph}, "shelf")
    reasons = {each.node: [fact.text for fact in each.evidence] for each in gw.similar(graph, 0, 59).matches}
    assert reasons[2][0] == "0 and 2 are both linked to 1."
    assert reasons[30] == ["0 and 30 both have shelf “0”."]


def test_reasons_name_what_is_shared_and_rare():
    graph = shop(600)
    graph.add_node("a", kind="product", name="smoked eel", origin="Peru", discontinued=0, price=3.0)
    graph.add_node("b", kind="product", name="smoked ham", origin="Peru", discontinued=0, price=3.1)
    graph.add_node("farm", kind="supplier", name="Hill Farm")
    graph.add_edges_from([("a", "farm"), ("b", "farm")])
    matches = gw.similar(graph, "a", 20, **FAKE).matches
    reasons = " ".join(fact.text for fact in matches[0].evidence)
    assert all(part in reasons for part in ("Hill Farm", "Peru", "“smoked”", "close in price: 3"))
    assert all(each.evidence for each in matches)
    assert not [
        fact for each in matches for fact in each.evidence if "discontinued" in fact.text or "cosine" in fact.text
    ]
    assert "Hill Farm" in call(graph, "find_similar", node="a").content
