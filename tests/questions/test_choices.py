"""Questions through choices, with a real model."""

import io
import re
import shutil

import networkx as nx
import pytest
from support.asking import Calling, office
from support.servers import SMALL_MODEL
from support.shop import shop

import graphwright as gw
from graphwright.agent.conversation import Conversation
from graphwright.graph.measures import CENTRALITIES
from graphwright.prompts.examples import examples
from graphwright.questions.mentions import finder_for
from graphwright.questions.search.queries import ANALYSES, FORMS
from graphwright.questions.search.traits import traits_of

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def talk():
    return Conversation(gw.Graph(office()), model=SMALL_MODEL)


@pytest.mark.parametrize(
    ("question", "nodes", "value"),
    [
        ("How many people are there?", [], 5),
        ("who reports to ada", ["Ben", "Cleo"], None),
        ("Who does Dev report to?", ["Ben"], None),
        ("What is the budget of the project that Dev works on?", [], 120),
        ("Does Cleo report to Ada?", [], True),
        ("What is the shortest path from Dev to Ada?", ["Dev", "Ben", "Ada"], 2),
        ("Who knows about computer vision?", ["Ben", "Dev"], None),
        ("Who does Ada report to?", [], None),
        ("Which people in Oslo are over 40?", ["Ada"], None),
    ],
)
def test_a_question(talk, question, nodes, value):
    talk.forget()
    answer = talk.answer(question, approve=lambda _: False)
    assert (answer.nodes, answer.value, answer.declined) == (nodes, value, False), answer.answer


@pytest.mark.parametrize("question", ["How old is Zelda?", "What is the favourite colour of Ada?", "hello there"])
def test_a_question_without_an_answer_is_declined(talk, question):
    talk.forget()
    assert talk.answer(question, approve=lambda _: False).declined


def test_a_path_is_weighted_only_if_that_is_asked_for():
    graph = nx.DiGraph([("LHR", "JFK", {"dist": None}), ("LHR", "CDG", {"dist": 3}), ("CDG", "JFK", {"dist": 4})])
    assert gw.ask(graph, "the shortest path from LHR to JFK", model=SMALL_MODEL).answers[0].nodes == ["LHR", "JFK"]


def test_a_question_may_have_accents_that_stand_alone():
    graph = nx.relabel_nodes(office(), {"Dev": "Zo\u00eblle"})
    [answer] = gw.ask(graph, ["Who does Zoe\u0308lle report to?"], model=SMALL_MODEL).answers
    assert answer.nodes == ["Ben"]


@pytest.mark.parametrize("day", ["1973-11-18", "18/11/1973", "18 November 1973"])
def test_a_node_that_is_a_date_is_found_in_any_spelling(day):
    graph = nx.DiGraph()
    graph.add_edges_from([("Ana", "1973-11-18"), ("Bo", "1980-01-02")], relation="born on")
    [answer] = gw.ask(graph, [f"Who was born on {day}?"], model=SMALL_MODEL).answers
    assert answer.nodes == ["Ana"]


def test_a_follow_up(talk):
    talk.forget()
    talk.answer("Who reports to Ada?", approve=lambda _: False)
    assert talk.answer("And which of those are in Lima?", approve=lambda _: False).nodes == ["Cleo"]
    assert talk.answer("How old is she?", approve=lambda _: False).value == 44


def test_a_follow_up_that_none_fits_is_not_turned_round(talk):
    talk.forget()
    talk.answer("Who works on Atlas?", approve=lambda _: False)
    assert talk.answer("Are any of them in Lima?", approve=lambda _: False).value is False


def test_an_answer_that_nothing_computed_is_replaced():
    [answer] = gw.ask(office(), "How old is Cleo?", model=Calling(replies=["She is old."]), mode="tools").answers
    assert answer.value == 44


def test_an_edit_never_rests_on_a_guess():
    graph = nx.empty_graph(["Alice", "Bob"])
    [answer] = gw.ask(graph, "Connect Alcie to Bob", apply=True, model=SMALL_MODEL).answers
    assert "Near names: Alice" in answer.answer
    assert not graph.edges


def test_read_only_refuses_an_edit():
    [answer] = gw.ask(office(), "Delete Eve", read_only=True, model=SMALL_MODEL).answers
    assert "not allowed here" in answer.answer


def test_chat_keeps_approved_edits_beside_the_file(cli, examples, tmp_path, monkeypatch):
    graph = shutil.copytree(examples / "three-people", tmp_path / "people")
    monkeypatch.setattr("sys.stdin", io.StringIO("connect Alice to Bob\ny\nconnect Bob to Carl\nn\n"))
    run = cli("chat", graph, "--model", SMALL_MODEL)
    assert "May I add the link Alice -[friend]-> Bob? [y/N]" in run.err
    assert "The edit was not made." in run.out
    monkeypatch.setattr("sys.stdin", io.StringIO("How many links are there?\n"))
    assert cli("chat", graph, "--model", SMALL_MODEL, "--read-only", "--json").json["answers"][0]["value"] == 2
    assert cli("describe", graph, "--json").json["edges"] == 2


def test_ask_edits_only_a_store_and_only_with_apply(cli, examples, tmp_path):
    cli("convert", examples / "three-people", store := tmp_path / "people.gw")
    ask = ["ask", store, "connect Alice to Bob", "--model", SMALL_MODEL]
    assert "with --apply" in cli(*ask).err
    assert cli("describe", store, "--json").json["edges"] == 1
    cli(*ask, "--apply")
    assert cli("describe", store, "--json").json["edges"] == 2


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("Is Ann Smith linked to Bob Smith?", [("Ann Smith", ()), ("Bob Smith", (0,))]),
        ("who knows Smith", [("Smith", (0,))]),
        ("Where is Ann?", [("Ann", ())]),
        ("Is C++ in Washington, D.C.?", [("C++", (2,)), ("Washington, D.C.", (3,))]),
        ("What is Joana's age?", [("Joana", (1,))]),
    ],
)
def test_mentions(question, found):
    graph = gw.Graph(nx.empty_graph(["Bob Smith", "Joanna", "C++", "Washington, D.C.", "C"])).snapshot()
    assert [(each.text, each.rows) for each in finder_for(graph).find(question)] == found


def test_every_form_of_query_has_examples():
    starts = {trait for each in examples() for trait in traits_of(each.query) if trait.startswith("start")}
    assert starts == {f"start {form} 0" for form in FORMS}


def forms_for(roles):
    """The queries that the search can write for a graph with these terms, as a regular expression."""

    def any_of(*words):
        return f"(?:{'|'.join(words) or '(?!)'})"

    def terms(role):
        return any_of(*(name for name, each in roles.items() if role in each.of))

    text, relation, attribute = '"[^"]+"', terms("relations"), terms("attributes")
    measure = any_of("degree", *CENTRALITIES)
    step = any_of(
        rf"(?:{relation}|links|neighbours)(?:\(incoming\))?",
        rf"(?:only|about)\({text}\)",
        r"(?:transitive|others)\(\)",
        r"(?:within|exactly)\(\d+\)",
    )
    chain = rf"(?:\.{step})*(?:\.(?:count\(\)|exists\(\)|{attribute}|{measure}))?"
    pair = rf"\({text}, {text}(?:, {relation})?(?:, by={attribute})?(?:, either_way)?\)"
    return any_of(
        rf"(?:(?:node|common)\({text}(?:, {text})*\)|nodes(?:\({text}\))?|those|search\({text}\)){chain}",
        rf"(?:are_linked|can_reach|shortest_path|max_flow|explain_link){pair}",
        rf"link{pair}\.(?:relation|{attribute})",
        rf"all_links(?:\.{relation})?(?:\.count\(\))?",
        rf"graph\.{any_of(*ANALYSES)}\({relation}?\)",
        rf"(?:describe|similar|suggest_links)\({text}\)",
        r"suggest_links|history|sql\(.*\)",
    )


def test_every_example_is_a_query_that_the_search_can_write():
    forms = {id(each.roles): each.roles for each in examples()}
    forms = {key: re.compile(forms_for(roles)) for key, roles in forms.items()}
    assert [each.query for each in examples() if not forms[id(each.roles)].fullmatch(each.query)] == []


def test_a_recommendation_goes_through_the_orders(tmp_path):
    questions = [
        "What should Ines Vidal buy?",
        "Recommend products for Ines Vidal.",
        "Recommend something for Ines Vidal.",
    ]
    for answer in gw.ask(shop(tmp_path), questions, model=SMALL_MODEL).answers:
        assert "customer – order – order_line – product" in answer.answer
        assert "Chamomile" in answer.answer
