import networkx as nx
import pytest
from support.asking import call
from support.fakes import TOPICS, WordCounts, accuracy, library, with_labels
from support.servers import SMALL_MODEL

import graphwright as gw


def classify(graph, *arguments, **settings):
    return gw.classify(graph, *arguments, embedding_model=WordCounts(256), **settings)


def test_every_blank_node_gets_a_label_and_a_fair_confidence():
    graph = with_labels(library(own_words=0.15), 30)
    result = classify(graph, "topic")
    assert {each.node for each in result.predictions} == {node for node in graph if "topic" not in graph.nodes[node]}
    assert accuracy(result) > 0.85
    assert sum(each.confidence for each in result.predictions) / len(result.predictions) == pytest.approx(
        accuracy(result), abs=0.15
    )


def test_links_count_only_where_they_tell():
    telling, random = (with_labels(library(own_words=0.06, homophily=share), 90) for share in (1, 0))
    assert accuracy(classify(telling, "topic")) > accuracy(classify(telling, "topic", method="text")) + 0.1
    assert accuracy(classify(random, "topic")) > accuracy(classify(random, "topic", method="text")) - 0.05


def test_random_labels_are_reported_as_chance():
    graph = library()
    nx.set_node_attributes(graph, {node: "ab"[node * node // 7 % 2] for node in range(150)}, "coin")
    assert classify(graph, "coin").accuracy < 0.7


def test_names_alone_and_names_beside_examples():
    assert accuracy(classify(library(), classes=TOPICS)) > 0.9
    graph = library()
    nx.set_node_attributes(graph, {node: TOPICS[node % 3] for node in range(30) if node % 3 < 2}, "topic")
    assert accuracy(classify(graph, "topic", classes=["chess"])) > 0.9


def test_a_description_tells_what_a_name_does_not():
    result = classify(library(), classes={"A": "baking", "B": "sailing", "C": "chess"})
    assert sum(each.label == "ABC"[each.node % 3] for each in result.predictions) > 160


def test_the_label_is_no_part_of_any_text():
    graph = nx.path_graph(6)
    nx.set_node_attributes(graph, {0: "left", 5: "right"}, "label")
    embeddings = WordCounts()
    result = gw.classify(graph, "label", embedding_model=embeddings)
    assert {each.node: each.label for each in result.predictions} == {1: "left", 2: "left", 3: "right", 4: "right"}
    assert not embeddings.seen


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({0: "only"}, {"only"}),
        ({0: "Baking", 3: "baking ", 6: "Baking", 1: "sailing"}, {"Baking", "sailing"}),
        ({0: 0, 1: 1, 4: 1.0}, {0, 1}),
    ],
)
def test_few_and_untidy_labels(labels, expected):
    graph = library(10)
    nx.set_node_attributes(graph, labels | {9: " "}, "topic")
    result = classify(graph, "topic")
    assert {each.label for each in result.predictions} == expected
    assert len(result.predictions) == 30 - len(labels)


@pytest.mark.parametrize(
    ("labels", "settings", "cause"),
    [
        ({}, {"label": "topic"}, "No node attribute is called 'topic'"),
        ({0: ""}, {"label": "topic"}, "No node has a label"),
        ({0: ["a", "b"]}, {"label": "topic"}, "several labels"),
        ({0: "a", 1: "b"}, {"label": "topic"}, "no text, attributes or links"),
        ({}, {"classes": ["a", "b"]}, "without text its name says nothing"),
        ({}, {}, "Give the attribute"),
    ],
)
def test_what_cannot_be_classified_says_why(labels, settings, cause):
    graph = nx.empty_graph(4)
    nx.set_node_attributes(graph, labels, "topic")
    with pytest.raises(gw.InputError, match=cause):
        classify(graph, **settings)


def test_written_labels_are_one_step_and_never_become_examples():
    graph = with_labels(library(10), 6)
    first = call(graph, "write_labels", label="topic").artifact
    assert graph.nodes[1]["topic_origin"] == "model:classify:sailing"
    assert call(graph, "classify", label="topic").artifact.examples == first.examples
    graph.nodes[2]["topic"] = "baking"
    assert call(graph, "classify", label="topic").artifact.examples == first.examples + 1
    graph.nodes[2]["topic"] = "chess"
    gw.undo(graph)
    assert graph.nodes[1].keys() == {"text"}


def test_written_vectors_give_no_label_away():
    graph = nx.empty_graph(90)
    nx.set_node_attributes(graph, {node: ("cook", "pilot")[node % 2] for node in graph}, "job")
    nx.set_node_attributes(graph, {node: ("red", "green", "blue")[node * node // 7 % 3] for node in range(60)}, "team")
    before = classify(graph, "team").accuracy
    gw.embed(graph, attribute="vector", embedding_model=WordCounts())
    assert classify(graph, "team").accuracy == before


def test_the_users_own_attributes_are_not_overwritten():
    graph = with_labels(library(10), 6)
    nx.set_node_attributes(graph, {1: {"topic_origin": "Kenya", "tags": ["a"]}})
    assert "for something else" in call(graph, "write_labels", label="topic").content
    assert "for something else" in call(graph, "write_vectors", attribute="tags").content


@pytest.mark.real_model
def test_the_command_with_real_models(cli, examples, write, tmp_path):
    classes = write("classes.txt", "\ufeffgraphics: shaders and rendering\r\n\r\nmusic and sound\r\n")
    arguments = [
        "--classes",
        classes,
        "--label",
        "craft",
        "--describe",
        "--model",
        SMALL_MODEL,
        "--output",
        tmp_path / "out.graphml",
    ]
    labels = {
        each["name"]: each["label"]
        for each in cli("classify", examples / "studio", *arguments, "--json").json["predictions"]
    }
    assert (labels["Amara"], labels["Gus"]) == ("graphics", "music and sound")
    assert "craft" in cli("describe", tmp_path / "out.graphml", "--json").json["node_attributes"]
