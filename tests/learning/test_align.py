import json

import networkx as nx
import numpy as np
import pytest
from support.fakes import WordCounts, accuracy, library, with_labels

import graphwright as gw
from graphwright.learning.align import inputs, training
from graphwright.learning.matrices import matrix

FAKE = {"embedding_model": WordCounts(256)}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aligner") / "latent"
    return folder, gw.align(library(), output=folder, **FAKE)


def test_a_node_without_text_that_came_after_training_is_found(saved):
    graph = library()
    graph.add_edges_from(("n1", friend) for friend in (12, 15, 18))
    query = "circle3x baking circle3x"
    assert "n1" not in [each.node for each in gw.search(graph, query, 200, **FAKE).matches]
    assert "n1" in [each.node for each in gw.search(graph, query, 5, aligner=saved[0], **FAKE).matches]
    assert {each.node for each in gw.similar(graph, "n1", 4, aligner=saved[0], **FAKE).matches} >= {12, 15, 18}


def test_an_empty_node_is_like_no_other(saved):
    graph = library()
    graph.add_nodes_from(["n1", "n2"])
    with pytest.raises(gw.InputError, match="no text and no links"):
        gw.similar(graph, "n1", aligner=saved[0], **FAKE)


def test_a_saved_aligner_gives_what_the_trained_one_does(saved):
    loaded, trained = (gw.search(library(), "chess", aligner=each, **FAKE) for each in saved)
    assert loaded == trained
    assert saved[1].figures["without_text"] > 0.1
    assert sorted(path.name for path in saved[0].iterdir()) == ["aligner.json", "weights.safetensors"]


def test_another_embedding_model_is_refused_by_name(saved):
    with pytest.raises(gw.InputError, match="word-counts, not other"):
        gw.search(library(), "chess", aligner=saved[0], embedding_model=WordCounts(256, "other"))


def changed(text, **changes):
    return json.dumps(json.loads(text) | changes).encode()


@pytest.mark.parametrize(
    ("file", "harm", "cause"),
    [
        ("weights.safetensors", lambda data: data[:-9], "damaged: weights.safetensors"),
        ("aligner.json", lambda data: data[:20], "damaged: aligner.json"),
        ("aligner.json", lambda data: changed(data, format=2), "has format 2"),
        ("aligner.json", lambda data: changed(data, features={"age": 1}), "do not fit"),
    ],
)
def test_a_damaged_aligner_says_so(saved, tmp_path, file, harm, cause):
    saved[1].aligner.save(folder := tmp_path / "copy")
    (folder / file).write_bytes(harm((folder / file).read_bytes()))
    with pytest.raises(gw.InputError, match=cause):
        gw.search(library(), "chess", aligner=folder, **FAKE)


def test_it_overwrites_only_an_aligner_and_only_by_force(saved, write):
    with pytest.raises(gw.InputError, match="--force"):
        gw.align(library(), output=saved[0], **FAKE)
    with pytest.raises(gw.InputError, match="other files"):
        gw.align(library(), output=write("mine/notes.txt", "x").parent, force=True, **FAKE)


def test_prediction_reports_each_round_and_serves_classify():
    graph = with_labels(library(own_words=0.2), 60)
    result = gw.align(graph, "prediction", label="topic", **FAKE)
    assert result.rounds[0].keys() == {"text", "gnn", "together"}
    assert result.figures["accuracy"] == max(each["together"] for each in result.rounds)
    assert accuracy(gw.classify(graph, aligner=result, **FAKE)) > 0.85
    assert accuracy(gw.classify(library(own_words=0.2, seed=1), aligner=result, **FAKE)) > 0.85
    graph.nodes[0]["topic"] = "knitting"
    with pytest.raises(gw.InputError, match="does not know the class 'knitting'"):
        gw.classify(graph, aligner=result, **FAKE)


def test_held_out_labels_are_never_taught():
    graph = library()
    nx.set_node_attributes(graph, dict(enumerate(np.random.default_rng(0).choice(["a", "b"], 180).tolist())), "coin")
    assert gw.align(graph, "prediction", label="coin", **FAKE).figures["accuracy"] < 0.75


def test_training_resumes(monkeypatch, caplog, empty_cache):
    monkeypatch.setattr(training, "_SAVE_SECONDS", 0)
    played = []

    def interrupt_the_third(self, most, patience, play, *known, rounds=training.Job.rounds):
        def counted(number):
            played.append(number)
            if played == [0, 1, 2]:
                raise KeyboardInterrupt
            return play(number)

        return rounds(self, most, patience, counted, *known)

    monkeypatch.setattr(training.Job, "rounds", interrupt_the_third)
    with pytest.raises(KeyboardInterrupt):
        gw.align(library(), rounds=3, **FAKE)
    assert len(gw.align(library(), rounds=3, **FAKE).rounds) == 3
    assert played == [0, 1, 2, 2]


def test_a_batch_stays_small_around_a_hub():
    spokes = np.arange(1, 50_001)
    star = matrix(np.append(0 * spokes, spokes), np.append(spokes, 0 * spokes), (50_001, 50_001))
    rows, mean = inputs.around(inputs.averaging(star), np.array([0]), np.random.default_rng(0))
    assert rows[0] == 0 and len(rows) < 120
    assert mean[[0]].sum() == pytest.approx(1)


def test_after_the_tool_the_others_use_the_aligner():
    tools = {tool.name: tool for tool in gw.GraphToolkit(graph=library(10), **FAKE).get_tools()}
    assert "by their words and the cosine" in tools["find_similar"].invoke({"text": "chess"})
    tools["train_aligner"].invoke({"method": "latent"})
    assert "by the aligner's chance" in tools["find_similar"].invoke({"text": "chess"})


@pytest.mark.parametrize(
    ("graph", "settings", "cause"),
    [
        (nx.path_graph(4), {}, "No node has any text"),
        (nx.empty_graph(["ann", "bo"]), {}, "no links"),
        (library(4), {"method": "prediction"}, "needs a label"),
        (with_labels(library(4), 1), {"method": "prediction", "label": "topic"}, "at least two classes"),
    ],
)
def test_what_cannot_be_aligned_says_why(graph, settings, cause):
    with pytest.raises(gw.InputError, match=cause):
        gw.align(graph, **settings, **FAKE)


@pytest.mark.real_model
def test_a_fine_tuned_encoder_is_saved_with_the_aligner(cli, examples, tmp_path):
    studio, folder = examples / "studio", tmp_path / "aligner"
    assert cli("align", studio, "--fine-tune", "sentence-transformers/all-MiniLM-L6-v2", "--output", folder).code == 0
    assert (folder / "encoder" / "config.json").exists()
    assert cli("search", studio, "composes music", "--aligner", folder, "--json").json["matches"][0]["name"] == "Gus"
