import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import networkx as nx
import pytest
from support.facts import extract, facts_in, links_of, reader
from support.fakes import WordCounts
from support.servers import SMALL_MODEL, completion, scripted_server

import graphwright as gw


def test_a_fact_keeps_its_quote_and_a_node_gets_a_kind_and_a_description():
    graph = extract({"memo": "It rained. Ann Lee joined Acme. Lee left Zed."}).graph.to_networkx()
    assert (
        graph["Ann Lee"]["Acme"].items()
        >= {"relation": "joined", "document": "memo", "quote": "Ann Lee joined Acme."}.items()
    )
    assert (
        graph.nodes["Ann Lee"].items()
        >= {"kind": "person", "description": "Ann Lee joined Acme.\nLee left Zed."}.items()
    )
    assert gw.describe(graph).unapproved_edges == 0


def test_only_spans_and_allowed_relations_get_through():
    model = reader(lambda _: "ann | Joined | Acme\nAnn | joined | Invented Ltd\nAnn | owns | Acme\nAnn | joined | Zed")
    result = extract({"memo": "Ann joined Acme. Ann never joined Zed."}, model=model, relations=["joined"])
    assert links_of(result.graph) == [("Ann", "joined", "Acme")]


def test_spellings_merge_with_aliases_and_a_merge_can_be_undone():
    graph = extract({"1": "Ann joined Acme.", "2": "John left ACME Inc.", "3": "Acme Corp bought Zed."}).graph
    assert links_of(graph) == [("Acme", "bought", "Zed"), ("Ann", "joined", "Acme"), ("John", "left", "Acme")]
    assert graph.to_networkx().nodes["Acme"]["aliases"] == ["ACME Inc", "Acme Corp"]
    gw.undo(graph)
    assert ("Acme Corp", "bought", "Zed") in links_of(graph)


@pytest.mark.parametrize(
    ("text", "quotes"),
    [("Acme sued Zed. Acme did not buy Zed.", []), ("Acme did not sue Zed. Acme bought Zed.", ["Acme bought Zed."])],
)
def test_the_quote_is_the_sentence_that_speaks_of_the_relation(text, quotes):
    result = extract({"memo": text}, model=reader(lambda _: "Acme | bought | Zed"), relations=["bought"])
    assert [each.quote for each in result.triples] == quotes


def test_a_married_couple_is_two_people():
    assert links_of(extract({1: "Mr Smith married Mrs Smith.", 2: None}).graph) == [
        ("Mr Smith", "married", "Mrs Smith")
    ]


def test_descriptions_lose_only_what_was_withdrawn():
    graph = nx.MultiDiGraph([("Acme", "Zed", {"relation": "knows"})])
    extract({"a": "Acme bought Yon."}, graph)
    graph.nodes["Yon"]["description"] = "1\n2\n3\nmine"
    extract({"a": "Acme sold Yon."}, graph)
    assert [graph.nodes[node]["description"] for node in ("Acme", "Yon")] == ["Acme sold Yon.", "1\n2\n3\nmine"]


def test_two_people_with_one_name_stay_apart():
    texts = {"1": "John Smith was born in 1950.", "2": "John Smith was born in 1988.", "3": "Ann met John Smith."}
    assert sorted(extract(texts).graph.to_networkx()) == ["1950", "1988", "Ann", "John Smith", "John Smith (2)"]


def test_wordings_of_a_relation_are_unified_but_not_its_directions():
    texts = {"1": "Ann works at Acme.", "2": "John worked in Zed.", "3": "Ann founded Yon. Zed was founded by John."}
    assert {relation for _, relation, _ in links_of(extract(texts).graph)} == {"works at", "founded", "founded by"}


def test_facts_join_the_graph_that_exists():
    graph = nx.MultiDiGraph([("p1", "c1", {"relation": "joined"})])
    nx.set_node_attributes(graph, {"p1": {"name": "Ann", "bio": "my own words"}, "c1": {"name": "Acme Inc."}})
    extract({"memo": "Ann joined Acme."}, graph)
    assert (list(graph), graph["p1"]["c1"][0]["quote"], graph.nodes["p1"]["bio"]) == (
        ["p1", "c1"],
        "Ann joined Acme.",
        "my own words",
    )
    extract({"memo": "Nothing happened."}, graph)
    assert list(graph.edges(data=True)) == [("p1", "c1", {"relation": "joined"})]


def test_an_unchanged_document_costs_nothing_and_a_changed_one_replaces_its_own_facts(write, tmp_path, monkeypatch):
    write("docs/a.txt", "Ann joined Acme. Ann left Zed. Ann left Yon.")
    write("docs/b.txt", "Ann left Zed.")
    gw.save(gw.Graph(), store := tmp_path / "facts.gw")
    extract(tmp_path / "docs", gw.load(store))
    monkeypatch.chdir(tmp_path / "docs")
    again = extract(".", gw.load(store), model := reader())
    assert (again.unchanged, len(again.triples), model.asked) == (2, 4, [])
    write("docs/a.txt", "Ann joined Bolt.")
    assert extract(".", graph := gw.load(store)).read == 1
    assert links_of(graph) == [("Ann", "joined", "Bolt"), ("Ann", "left", "Zed")]
    assert graph.to_networkx()["Ann"]["Zed"]["document"].endswith("b.txt")
    assert "Acme" not in json.dumps(dict(graph.to_networkx().nodes(data=True)))


KILLED = """
import os, signal, sys
import graphwright as gw
from support.facts import extract, facts_in, reader
left = int(sys.argv[3])
def reply(question):
    global left
    if (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return facts_in(question)
extract(sys.argv[1], gw.load(sys.argv[2]), reader(reply), cache=True, workers=1)
"""


def test_a_run_that_is_killed_resumes_to_the_same_graph(write, tmp_path, empty_cache):
    for number in range(3):
        write(
            f"docs/{number}.txt",
            " ".join(f"Ann Lee joined Firm{each}{' Inc' * (number % 2)}." for each in range(number, 25)),
        )
    gw.save(gw.Graph(), store := tmp_path / "facts.gw")
    command = [sys.executable, "-c", KILLED, tmp_path / "docs", store, "4"]
    assert (
        subprocess.run(command, cwd=Path(__file__).parent.parent, env=os.environ, check=False).returncode
        == -signal.SIGKILL
    )
    resumed, whole = reader(), reader()
    first = extract(tmp_path / "docs", gw.load(store), resumed, cache=True).graph.to_networkx()
    gw.save(gw.Graph(), other := tmp_path / "whole.gw")
    second = extract(tmp_path / "docs", gw.load(other), whole).graph.to_networkx()
    assert len(resumed.asked) == len(whole.asked) - 4
    assert nx.utils.graphs_equal(first, second)


def test_requests_to_a_server_run_at_once_within_the_limit():
    lock, running, most = threading.Lock(), [], []

    def answer(body):
        with lock:
            running.append(1)
            most.append(len(running))
        time.sleep(0.1)
        running.pop()
        return 200, completion(facts_in(body["messages"][1]["content"]))

    with scripted_server(answer) as (url, _):
        result = extract(
            {str(each): f"Ann joined Firm{each}." for each in range(9)}, model="m", base_url=url, workers=3
        )
    assert (max(most), len(result.triples), result.tokens) == (3, 9, 9 * 78)


def test_a_document_that_the_model_cannot_read_is_skipped():
    model = reader(lambda question: "Sure!" if "Zed" in question.rpartition("Text: ")[2] else facts_in(question))
    result = extract({"1": "Ann left Zed.", "2": "Ann joined Acme."}, model=model)
    assert ([each.document for each in result.skipped], len(result.triples)) == (["1"], 1)


def test_the_tool_adds_facts_and_answers_cite_them():
    toolkit = gw.GraphToolkit(graph=gw.Graph(), model=reader(), embedding_model=WordCounts(), cache=False)
    tools = {tool.name: tool for tool in toolkit.get_tools()}
    tools["extract_facts"].invoke({"text": "Ann joined Acme. Ann left Yon.", "document": "hires"})
    tools["extract_facts"].invoke({"text": "Acme bought Zed.", "document": "deals"})
    sql = "SELECT b.target_name FROM links a JOIN bought b ON a.target = b.source WHERE a.source = 'Ann'"
    told = tools["query"].invoke({"sql": sql}).splitlines()
    assert (told[:2], told[-1]) == (["hires: “Ann joined Acme.”", "deals: “Acme bought Zed.”"], "Zed")
    assert "deals: “Acme bought Zed.”" in tools["find_path"].invoke({"source": "Ann", "target": "Zed"})


def test_duplicates_in_any_graph(cli, tmp_path):
    graph = nx.Graph([("Acme Inc.", "Oslo"), ("ACME", "Oslo"), ("Smith, John", "Oslo"), ("John Smith", "Lima")])
    graph.add_nodes_from(["Henry VII", "Henry VIII", "Gate 12", "Gate 13", "C", "C++"])
    gw.save(graph, store := tmp_path / "graph.gw")
    found = cli("duplicates", store, "--json").json["duplicates"]
    assert [{each["keep"], each["other"]} for each in found] == [{"Acme Inc.", "ACME"}, {"Smith, John", "John Smith"}]
    assert "Both are linked to Oslo." in found[0]["evidence"]
    cli("merge", store, "ACME", "Acme Inc.")
    assert len(cli("duplicates", store, "--json").json["duplicates"]) == 1


def test_a_bad_example_is_named_by_its_line(cli, write):
    run = cli("extract", write("a.txt", "Ann joined Acme."), "--examples", write("e.jsonl", '\n{"text": "x"}'))
    assert run.code == 2
    assert "Line 2" in run.err and "triples: Field required" in run.err


@pytest.mark.parametrize("indent", [None, 2])
def test_examples_in_one_json_array_are_told_the_format(cli, write, indent):
    examples = write("e.json", json.dumps([{"text": "x", "triples": []}], indent=indent))
    assert "one whole example on each line" in cli("extract", write("a.txt", "Ann left."), "--examples", examples).err


def test_a_given_text_may_have_accents_that_stand_alone():
    model = reader(lambda _: "Zo\u00eb | joined | Acme")
    assert links_of(extract({"memo": "Zoe\u0308 joined Acme."}, model=model).graph) == [("Zo\u00eb", "joined", "Acme")]


@pytest.mark.real_model
@pytest.mark.parametrize("served", [False, True])
def test_the_command_with_a_real_model(cli, write, tmp_path, request, served):
    example = {
        "text": "Omar Said was born in Cairo.",
        "triples": [{"source": "Omar_Said", "relation": "birthPlace", "target": "Cairo"}],
    }
    guide = [
        "--relations",
        write("r.txt", "birthPlace\n"),
        "--examples",
        write("e.jsonl", json.dumps(example)),
    ]
    model = ["--model", SMALL_MODEL, *(["--base-url", request.getfixturevalue("server").chat] if served else [])]
    document = write("moe.txt", "Ingrid Moe was born in Bergen.")
    run = cli(
        "extract", document, tmp_path / "missing.txt", *guide, *model, "--output", tmp_path / "facts.gw", "--json"
    )
    assert run.code == 1
    assert "missing.txt does not exist" in run.err
    first = json.loads(run.out)["triples"][0]
    assert [first[part] for part in ("source", "relation", "target", "document")] == [
        "Ingrid Moe",
        "birthPlace",
        "Bergen",
        str(document),
    ]
    assert cli("describe", tmp_path / "facts.gw", "--json").json["edges"] >= 1


def test_names_are_offered_whole_and_two_people_are_two_nodes():
    lines = "Ann Lee and Bo Kim | use | C#\nMarks and Spencer | use | सोना"
    texts = {"memo": "Ann Lee and Bo Kim use C# daily. Marks and Spencer use सोना too."}
    assert links_of(extract(texts, model=reader(lambda _: lines), relations=["use"]).graph) == [
        ("Ann Lee", "use", "C#"),
        ("Bo Kim", "use", "C#"),
        ("Marks and Spencer", "use", "सोना"),
    ]


@pytest.mark.real_model
def test_the_kinds_may_be_the_users_own():
    text = {"memo": "Aspirin relieves Migraine."}
    graph = gw.extract(text, relations=["relieves"], kinds=["drug", "illness"], model=SMALL_MODEL).graph
    kinds = dict(graph.to_networkx().nodes(data="kind"))
    assert kinds["Aspirin"] == "drug"
    assert kinds["Migraine"] in ("illness", "thing")  # the small model is unsure
