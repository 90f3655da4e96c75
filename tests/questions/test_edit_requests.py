"""Edits that are asked for in words."""

import networkx as nx
import pytest
from support.asking import office
from support.shop import answers, drafting

import graphwright as gw
from graphwright.agent.conversation import Conversation, Waiting

pytestmark = pytest.mark.real_model  # for the embeddings


def team():
    graph = office()
    graph.add_node("Borealis", kind="project", budget=80, description="a weather model")
    nx.set_node_attributes(graph, {"Ada": "art", "Ben": "art", "Cleo": "code", "Dev": "code"}, "team")
    return graph


def put_to_the_user(message):
    return list(Conversation(gw.Graph(team()), model=drafting("nonsense"), mode="choices").say(message))[-1]


@pytest.mark.parametrize(
    ("message", "edits"),
    [
        ("Set Ben's age to 53", ["change the age of Ben from 31 to 53"]),
        ("Could you set Ben's shoe size to 44, please?", ["give Ben the shoe size 44, where there was none"]),
        ("give Atlas a code of 007", ["give Atlas the code '007', where there was none"]),
        ("change the budget of Atlas to 1,500", ["change the budget of Atlas from 120 to 1500"]),
        ("Cleo has moved to Oslo", ["change the city of Cleo from 'Lima' to 'Oslo'"]),
        ("Move Cleo to team art", ["change the team of Cleo from 'code' to 'art'"]),
        ("clear Ben's city", ["remove the city 'Oslo' from Ben"]),
        ("Rename Dev to Devika", ["give Dev the name 'Devika', where there was none"]),
        ("Eve now reports to Cleo", ["add the link Eve -[reports_to]-> Cleo"]),
        (
            "Dev now reports to Cleo",
            ["remove the link Dev -[reports_to]-> Ben", "add the link Dev -[reports_to]-> Cleo"],
        ),
        ("put Eve on Atlas", ["add the link Eve -[works_on]-> Atlas"]),
        ("Ben no longer works on Atlas", ["remove the link Ben -[works_on]-> Atlas"]),
        ("Add a person called Finn", ["add the node Finn, with the kind 'person'"]),
        ("delete the project Borealis", ["remove Borealis and its links"]),
        ("Merge Borealis into Atlas", ["merge Borealis into Atlas"]),
    ],
)
def test_an_edit_is_shown_in_words(message, edits):
    assert put_to_the_user(message) == Waiting(edits=edits)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("Connect Cloe to Ben", "No node is called 'Cloe'. Near names: Cleo."),
        ("Remove Ben Smith", "No node is called 'Smith'"),
        ("Set Ben's age to old", "age holds numbers"),
        ("raise Atlas's budget by 10", "the new value itself"),
        ("Remove Eve from Atlas", "no such link"),
        ("Remove Ben from Zephyr", "No node is called 'Zephyr'"),
        ("delete all people", "one edit at a time"),
    ],
)
def test_an_edit_that_is_not_clear_is_declined(message, reason):
    answer = put_to_the_user(message)
    assert answer.declined
    assert reason in answer.answer


@pytest.mark.parametrize(
    "question", ["Did anyone remove Eve?", "Give me Ben's age", "who moved to Oslo", "Is Ben's age 53?"]
)
def test_a_question_is_never_an_edit(question):
    graph = gw.Graph(team())
    answers(graph, question, "nonsense", apply=True)
    assert graph.last_step() == 0


def test_the_answer_tells_of_the_edit_or_of_its_refusal():
    graph = team()
    assert answers(graph, "Set Ben's age to 53", "")[0].answer == "The edit was not made."
    assert "from 31 to 53" in answers(graph, "Set Ben's age to 53", "", apply=True)[0].answer
    assert graph.nodes["Ben"]["age"] == 53
