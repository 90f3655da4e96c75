import networkx as nx
import pytest

import graphwright as gw

NAMES = [
    "Alice",
    "Bob",
    "Ann",
    "IBM",
    "Washington, D.C.",
    "A -> B Testing",
    "007",
    "NA",
    "null",
    "*NSYNC",
    "Up (film)",
    "a: b",
]
GRAPH = nx.empty_graph([*NAMES, 1, "1"], nx.DiGraph)
GRAPH.add_edge("Bob", "IBM")


def parsed(text):
    result = gw.parse_links(text, GRAPH)
    return [(link.source, link.target) for link in result.links], [each.reason for each in result.rejected]


@pytest.mark.parametrize(
    "text",
    [
        "Alice -> Bob",
        "alice->bob.",
        "1. **Alice** → Bob: both like books",
        "Sure! Here it is:\n```\n- `Alice -> Bob` (they share books)\n```",
        "I suggest Alice --> Bob because they both read.",
        "Alice (a software engineer) => Bob (a writer)",
        "Bob <- Alice",
        "I think Alice -> Bob would work",
        "(Alice)-[:friend]->(Bob)",
        "Alice --friend--> Bob",
        "<think>Ann -> IBM?</think>Alice -> Bob",
        "Ann -> IBM?</think>\nAlice -> Bob",
    ],
)
def test_ways_of_writing_a_link(text):
    assert parsed(text) == ([("Alice", "Bob")], [])


@pytest.mark.parametrize("name", NAMES[3:])
def test_awkward_names_are_parsed_back(name):
    assert parsed(f"1. {name} -> Ann: so\n2. Ann -> {name}") == ([(name, "Ann"), ("Ann", name)], [])


def test_the_number_and_the_text_are_two_nodes():
    assert parsed("1 -> 1 (int)") == ([("1", 1)], [])


def test_several_links_on_a_line_and_relations():
    assert parsed("Alice -> Bob, Ann -> IBM")[0] == [("Alice", "Bob"), ("Ann", "IBM")]
    assert gw.parse_links("Bob -[owns]-> IBM", GRAPH).links[0].relation == "owns"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Bob -> IBM", "exists"),
        ("Ann -> Ann", "itself"),
        ("Alice -> Bob", "repeats"),
        ("Mary Ann -> Bob", "No node is called 'Mary Ann'"),
        ("Ann -> Bob Smith", "No node is called 'Bob Smith'"),
        ("Alcie -> Ann", "Near names: Alice"),
    ],
)
def test_a_bad_link_is_rejected_with_its_cause(line, cause):
    links, [reason] = parsed(f"Alice -> Bob\n{line}")
    assert links == [("Alice", "Bob")]
    assert cause in reason


def test_a_two_way_arrow_is_two_directed_links():
    assert parsed("Alice <-> Bob")[0] == [("Alice", "Bob"), ("Bob", "Alice")]
