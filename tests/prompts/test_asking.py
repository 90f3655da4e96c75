import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest
from support.fakes import Replying
from support.servers import completion, refusal, scripted_server

import graphwright as gw
from graphwright.agent.describe_classes import describe_classes
from graphwright.models.chat.choose import choose_chat_model
from graphwright.operations.workspace import Workspace
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.replies import Subjects, subjects_schema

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
        f'[THINK]Perhaps {{"verdict": "no"}}.[/THINK]{YES}',
        f'<seed:think>{{"verdict": "no"}}</seed:think>{YES}',
        f'<|channel>thought\n{{"verdict": "no"}}<channel|>{YES}',
        f'<|channel|>analysis<|message|>{{"verdict": "no"}}<|end|><|start|>assistant<|channel|>final<|message|>{YES}',
        '{"evidence": 1, "verdict": "yes", "about": "the <think> tag"}',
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


def subjects_of(category):
    variables = {"category": category, "classes": [], "count": 1}
    return Question("subjects", variables, Subjects, subjects_schema(1), lambda text: Subjects(subjects=[text]))


def test_a_request_that_is_refused_in_any_form_does_not_end_the_use_of_schemas():
    def answer(body):
        return (400, {}) if "overlong" in str(body) else (200, completion('{"subjects": []}'))

    with scripted_server(answer) as (address, requests):
        asker = Asker(choose_chat_model("m", address))
        with pytest.raises(gw.ModelError):
            asker.ask(subjects_of("overlong"))
        asker.ask(subjects_of("chess"))
    assert "response_format" in requests[-1]


def test_schemas_that_are_refused_at_the_same_time_are_all_asked_again():
    both_sent, one_in_words = threading.Barrier(2), threading.Event()

    class Slow(Replying):
        def with_structured_output(self, *_, **__):
            if both_sent.wait(10):
                one_in_words.wait(10)
            raise NotImplementedError

    asker = Asker(Slow(reply=lambda _: one_in_words.set() or "pawns"))
    with ThreadPoolExecutor(2) as pool:
        replies = list(pool.map(asker.ask, map(subjects_of, ["chess", "draughts"])))
    assert [reply.subjects for reply, _ in replies] == [["pawns"]] * 2


def test_subjects_in_plain_words_lose_their_list_marks_and_keep_their_digits():
    model = Replying(reply=lambda _: "1. 3D printing\n2) **Web 2.0**\n- COVID-19, 5G.\n4.")
    assert describe_classes(Workspace(gw.Graph(), model=model), ["news"]) == [
        "news\t3D printing, Web 2.0, COVID-19, 5G"
    ]


def only_in_words(reply):
    return lambda body: refusal("no response_format") if "response_format" in body else (200, reply)


@pytest.mark.parametrize("thoughts", [f"<think>{YES}", "They share a neighbour, so 0 -> 2 looks plausible", YES])
@pytest.mark.parametrize("structured", [True, False])
def test_a_reply_that_uses_up_the_budget_is_no_answer(thoughts, structured):
    cut = completion(thoughts, "length")
    with pytest.raises(gw.ModelError, match="budget of 77 tokens"):
        complete_through((lambda _: (200, cut)) if structured else only_in_words(cut))


def test_what_a_filter_leaves_of_a_reply_is_no_answer():
    with pytest.raises(gw.ModelError, match="filtered"):
        complete_through(only_in_words(completion("0 -> 2", "content_filter")))


def test_reasoning_in_brackets_is_not_the_verdict():
    result, _ = complete_through(only_in_words(completion("[THINK]It seems plausible. Yes.[/THINK]no")))
    assert result.added[0].verdict == "no"
    with pytest.raises(gw.ModelError, match="it is empty"):
        complete_through(only_in_words(completion("[THINK]It seems plausible")))


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_a_reply_that_is_all_reported_as_reasoning_is_taken(field):
    result, requests = complete_through(lambda _: (200, completion("", **{field: YES})))
    assert (len(result.added), len(requests)) == (1, 2)


def test_a_draft_in_the_reasoning_is_not_taken_and_the_question_is_put_in_words():
    def answer(body):
        return 200, completion("" if "response_format" in body else "No.", reasoning_content=f"I could say {YES}, but")

    assert [link.verdict for link in complete_through(answer)[0].added] == ["no"]


def form_of(request):
    return request["response_format"]["json_schema"]["strict"] if "response_format" in request else "words"


def test_a_schema_that_strict_mode_refuses_is_sent_loosely_from_then_on():
    def answer(body):
        return (
            refusal("'maxItems' is not permitted") if form_of(body) is True else (200, completion('{"subjects": []}'))
        )

    with scripted_server(answer) as (address, requests):
        asker = Asker(choose_chat_model("m", address))
        asker.ask(subjects_of("chess"))
        asker.ask(subjects_of("draughts"))
    assert list(map(form_of, requests)) == [True, False, False]


@pytest.mark.parametrize(("name", "strict"), [("Ann", True), ('Ann "Red" Lee', False)])
def test_a_choice_that_strict_mode_cannot_hold_is_not_sent_in_it(name, strict):
    with scripted_server(lambda _: (200, completion("none"))) as (address, requests):
        gw.complete(nx.path_graph([name, "Bo", "Cy"]), 1, model="m", base_url=address)
    assert list(map(form_of, requests)) == [strict, True]


def test_one_schema_that_is_refused_leaves_the_others_in_use():
    def answer(body):
        if "Proposals" in str(body.get("response_format")):
            return refusal("The specified schema produces a constraint that has too many states for serving.")
        return 200, completion(YES if "response_format" in body else "none")

    with scripted_server(answer) as (address, requests):
        assert gw.complete(nx.path_graph(3), 1, model="m", base_url=address).added
    assert form_of(requests[-1]) is True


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
            gw.complete(nx.path_graph(3), 1, model="m", base_url=f"http://user:password@{address}")
