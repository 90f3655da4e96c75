import networkx as nx
import pytest
from support.documents import ENCODER, NOTES, index, search
from support.fakes import Replying
from support.servers import SMALL_MODEL

import graphwright as gw

TWO_STEPS = "Where did the keeper of the Old Mill grow up?"


@pytest.fixture(scope="module")
def graph():
    return index(NOTES).graph


def ask(graph, questions, reply, **settings):
    model = Replying(reply=lambda _: reply)
    return gw.ask(graph, questions, model=model, **ENCODER, **settings).answers[-1], model


def test_a_search_goes_on_to_the_passage_that_the_first_one_names(graph):
    assert [match.document for match in search(graph, TWO_STEPS)] == ["mill.md", "tove.md"]


def test_a_search_can_be_limited_to_some_documents(graph):
    assert {match.document for match in search(graph, "Skagen", 5, documents="f*.md")} == {"ferry.md"}


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["Fault E-1042 is a leak.", "Fault E-1024 is a jam."], "e-1042"),
        (["We write it in C# now.", "We write it in C now."], "C#"),
        (["锅炉在地下室。", "屋顶正在漏水。"], "锅炉在哪里"),
        (["सोना महंगा है।", "सोन नदी लंबी है।"], "सोना"),
        (["Zoë painted it.", "Zed painted it."], "zoe"),
    ],
)
def test_words_are_found_whole_in_any_script(texts, query):
    assert search(index(dict(zip("ab", texts, strict=True))).graph, query, 1)[0].document == "a"


def test_an_ordinary_graph_is_searched_by_codes_too():
    graph = nx.Graph()
    graph.add_nodes_from((number, {"text": "A steel bolt", "part": f"XK-{number}"}) for number in range(30))
    assert search(graph, "bolt XK-17", 1)[0].node == 17


def test_the_retriever_gives_passages(graph):
    retriever = gw.GraphRetriever(graph=graph, k=1, embedding_model=ENCODER["embedding_model"])
    [found] = retriever.invoke("goats")
    start, end, source = (found.metadata[name] for name in ("start", "end", "source"))
    assert (source, found.page_content) == ("tove.md", NOTES["tove.md"][start:end])


def test_an_answer_comes_with_quotes_that_are_in_the_source(graph):
    answer, _ = ask(graph, TWO_STEPS, "Skagen.")
    assert (answer.value, answer.declined) == ("Skagen", False)
    assert answer.citations[0].quote == "Tove Lind grew up in Skagen."
    assert all(each.quote in NOTES[each.document] for each in answer.citations)
    assert "tove.md: “Tove Lind grew up in Skagen.”" in answer.answer


@pytest.mark.parametrize(
    ("question", "reply"),
    [(TWO_STEPS, "Paris"), (TWO_STEPS, "not stated"), (TWO_STEPS, "yes"), ("Where did Hans Berg grow up?", "Skagen")],
)
def test_what_no_passage_bears_out_is_declined(graph, question, reply):
    answer, _ = ask(graph, question, reply)
    assert (answer.declined, answer.value, answer.citations) == (True, None, [])


def test_yes_or_no(graph):
    assert ask(graph, "Does Tove Lind have goats?", "Yes.")[0].value is True


def test_a_follow_up_knows_the_last_answer(graph):
    _, model = ask(graph, ["Who keeps the Old Mill?", "Does she have goats?"], "Tove Lind", conversation=True)
    assert "Question: Who keeps the Old Mill? Tove Lind. Does she have goats?" in model.asked[-1][1].text


def test_themes_are_groups_of_passages():
    texts = {
        f"{word}{number}": f"{word} {other} {number}"
        for word, other in (("rye", "oven"), ("sail", "mast"))
        for number in range(8)
    }
    answer, model = ask(index(texts).graph, "What are the main themes?", "")
    assert (sorted(answer.value), model.asked) == (["mast, sail", "oven, rye"], [])


@pytest.mark.real_model
def test_with_real_models(cli, write, tmp_path):
    files = [write(name, text) for name, text in NOTES.items()]
    store = tmp_path / "notes.gw"
    assert cli("index", *files, "--output", store, "--json").json["documents"] == 4
    questions = write("questions.txt", "When does the ferry leave?\nHow many documents are there?")
    short, counted = cli("ask", store, "--questions", questions, "--model", SMALL_MODEL, "--json").json["answers"]
    assert "noon" in short["value"]
    assert (counted["value"], bool(counted["query"])) == (4, True)


@pytest.mark.parametrize(
    ("text", "reply", "is_given"),
    [
        ("The fee is 3.5 percent.", "5.3 percent", False),
        ("The fee was set by Mira Oss in May.", "The fee was set by Bob", False),
        ("The fee: 位于北京。", "位于南京", False),
        ("The fee went to Unknown Pleasures.", "Unknown Pleasures", True),
        ("The fee went to The Who.", "The Who", True),
    ],
)
def test_every_word_of_an_answer_must_be_in_its_sentence(text, reply, is_given):
    assert ask(index({"a": text}).graph, "What of the fee?", reply)[0].declined != is_given


def test_a_question_about_papers_is_not_one_about_the_index():
    graph = index({"a": "You have to bring these documents: a passport."}).graph
    assert ask(graph, "What documents do I have to bring?", "a passport")[0].value == "a passport"
