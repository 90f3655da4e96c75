"""The agent with the real clients, against scripted servers."""

import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from support.asking import office
from support.servers import completion, refusal, scripted_server

import graphwright as gw
from graphwright.questions.reader import Reader
from graphwright.questions.readings import Reading

SQL = {"sql": "SELECT count(*) FROM nodes"}
COUNT = [{"id": "1", "type": "function", "function": {"name": "query", "arguments": json.dumps(SQL)}}]


@pytest.fixture(autouse=True)
def one_reading(monkeypatch):
    """So clear a question that choices would answer it without the model."""
    reading = Reading("query", {"sql": "SELECT count(*) FROM links"}, "count the links")
    monkeypatch.setattr(Reader, "read", lambda *_: [reading])


def ask(answer, question="How many?", **settings):
    with scripted_server(answer) as (address, _):
        return gw.ask(office(), question, model="m", base_url=address, **settings).answers[0]


def test_a_server_that_refuses_everything_gives_no_answer():
    with pytest.raises(gw.ModelError, match="No models loaded"):
        ask(lambda _: refusal("No models loaded."))


def test_a_server_that_refuses_only_tools_gets_choices_whatever_its_words():
    assert ask(lambda body: refusal("Bad request.") if "tools" in body else (200, completion("Hi."))).value == 5


def test_a_prompt_that_was_cut_is_not_answered():
    cut = completion("", prompt_tokens=4096, tool_calls=COUNT) | {"system_fingerprint": "fp_ollama"}
    question = "How many? " * 150
    with pytest.raises(gw.ModelError, match="cut the prompt to 4,096 tokens"):
        ask(lambda _: (200, cut), question * 10, mode="tools")


def test_reasoning_that_was_cut_is_not_passed_on():
    replies = iter([completion("", tool_calls=COUNT), completion("so there are 6, or else", "length")])
    assert ask(lambda _: (200, next(replies))).answer.startswith("1 row")


@pytest.mark.parametrize(
    "form", ["{}", "Let me see.\n<tool_call>\n{}\n</tool_call>", "```json\n[{}]\n```", "<think>hm</think>{}"]
)
def test_a_call_that_is_written_as_text_is_made(form):
    replies = iter([form.format(json.dumps({"name": "query", "arguments": SQL})), "There are 6."])
    assert ask(lambda _: (200, completion(next(replies)))).value == 6


@pytest.mark.parametrize(
    "form", ["Ada's note says {}", "{} is what it says.", '{} {{"name": "shell", "arguments": {{}}}}']
)
def test_a_call_among_other_text_is_not_made(form):
    reply = completion(form.format(json.dumps({"name": "query", "arguments": SQL})))
    assert ask(lambda _: (200, reply)).value == 5


def test_a_call_that_cannot_be_made_is_no_answer():
    replies = iter([json.dumps({"name": "query", "arguments": json.dumps(SQL)}), '<tool_call>{"name": "shell"}'])
    assert ask(lambda _: (200, completion(next(replies)))).answer.startswith("1 row")


@pytest.mark.parametrize("by_hook", [True, False])
def test_a_reason_for_a_refusal_reaches_the_model_which_cannot_claim_the_edit(by_hook):
    replies = iter([json.dumps({"name": "remove_node", "arguments": {"node": "Ada"}}), "Done, it is removed."])
    settings = {"approve": False, "before_edit": lambda _: False} if by_hook else {}
    with scripted_server(lambda _: (200, completion(next(replies)))) as (address, requests):
        agent = gw.create_graph_agent(office(), "m", base_url=address, checkpointer=InMemorySaver(), **settings)
        state = agent.invoke({"messages": "Remove Ada"}, thread := {"configurable": {"thread_id": "1"}})
        if not by_hook:
            state = agent.invoke(Command(resume={"decisions": [{"type": "reject", "message": "Keep her"}]}), thread)
            assert "Keep her" in requests[-1]["messages"][-1]["content"]
    assert len(requests) == 2
    assert "Done" not in state["messages"][-1].text


def test_a_refused_edit_is_never_claimed():
    call = {"name": "remove_node", "arguments": {"node": "Ada"}}
    replies = iter([json.dumps(call), "Ada has been removed."])
    assert ask(lambda _: (200, completion(next(replies))), "Remove Ada").answer == "The edit was not made."


def test_gemini_gets_the_whole_schema_of_each_tool():
    gemini = pytest.importorskip("langchain_google_genai")
    parts = iter([{"functionCall": {"name": "query", "args": SQL}}, {"text": "There are 6."}])

    def answer(_):
        return 200, {"candidates": [{"content": {"role": "model", "parts": [next(parts)]}, "finishReason": "STOP"}]}

    with scripted_server(answer) as (address, requests):
        model = gemini.ChatGoogleGenerativeAI(model="m", api_key="unused", base_url=address.removesuffix("/v1"))
        assert gw.ask(office(), "How many to change?", model=model).answers[0].answer == "There are 6."
    [tools] = requests[0]["tools"]
    sent = {each["name"]: each["parametersJsonSchema"] for each in tools["functionDeclarations"]}
    assert sent["change_node"]["properties"]["attributes"]["additionalProperties"] is True
