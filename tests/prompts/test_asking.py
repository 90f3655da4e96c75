import socket

import networkx as nx
import pytest
from support.servers import completion, scripted_server

import graphwright as gw

YES = '{"evidence": 1, "verdict": "yes"}'


def complete_through(answer):
    """`answer` gives the reply to each review. The model proposes nothing."""

    def respond(body):
        return (
            answer(body) if "Suggested link" in body["messages"][1]["content"] else (200, completion('{"links": []}'))
        )

    with scripted_server(respond) as (address, requests):
        return gw.complete(nx.path_graph(3), 1, model="vendor/name:7b", base_url=address), requests


@pytest.mark.parametrize(
    "reply",
    [
        YES,
        f"Here you go:\n```json\n{YES}\n```",
        f"[{YES}]",
        f'{{"name": "Review", "arguments": {YES}}}',
        f'{{"type": "object", "properties": {YES}}}',
        f'<think>{{"verdict": "no"}}</think>{YES}',
        f'Perhaps {{"verdict": "no"}}.</think>\n{YES}',
        '{"evidence": 9, "verdict": true}',
        "0 -> 2",
    ],
)
def test_an_unambiguous_reply_is_taken_at_once(reply):
    result, requests = complete_through(lambda _: (200, completion(reply)))
    assert [link.reason for link in result.added] == ["0 and 2 are both linked to 1."]
    assert len(requests) == 2


def test_requests_use_the_forms_that_local_servers_take(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    _, requests = complete_through(lambda _: (200, completion(YES)))
    for request in requests:
        assert request["model"] == "vendor/name:7b"
        assert request["response_format"]["type"] == "json_schema"
        assert not request.keys() & {"tools", "tool_choice"}
        assert "secret" not in request["authorization"]


def test_the_schema_itself_is_answered_with_the_error():
    def answer(body):
        echo = '{"type": "object", "properties": {"verdict": {"enum": ["yes", "no"]}}}'
        return 200, completion(YES if len(body["messages"]) > 2 else echo)

    result, requests = complete_through(answer)
    assert result.added
    assert "verdict" in requests[-1]["messages"][-1]["content"]


def test_a_server_that_refuses_schemas_is_asked_in_plain_words():
    def answer(body):
        return (
            (400, {"error": {"message": "no response_format"}})
            if "response_format" in body
            else (200, completion("Yes."))
        )

    assert complete_through(answer)[0].added


def test_reasoning_that_uses_up_the_budget_is_named():
    with pytest.raises(gw.ModelError, match="budget of 77 tokens"):
        complete_through(lambda _: (200, completion(f"<think>{YES}", "length")))


def test_a_busy_server_is_retried_a_bounded_number_of_times():
    statuses = iter([429, 503])
    assert complete_through(lambda _: (next(statuses, 200), completion(YES)))[0].added
    with pytest.raises(gw.ModelError, match=r"at http://127\.0\.0\.1:\d+/v1 failed: .*503"):
        complete_through(lambda _: (503, {}))


def test_a_server_that_is_down_is_one_line_with_its_address():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(gw.ModelError, match=f"at http://{address}/v1 failed.*running"):
            gw.complete(nx.path_graph(3), model="m", base_url=f"http://user:password@{address}")
