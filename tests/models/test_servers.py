"""The real clients against servers that are scripted to answer as the real ones do."""

import json
from contextlib import nullcontext

import networkx as nx
import pytest
from langchain_openai import ChatOpenAI
from support.asking import office
from support.facts import extract, facts_in, links_of
from support.fakes import WordCounts
from support.servers import completion, refusal, scripted_server, silent_server

import graphwright as gw
from graphwright.models import remote
from graphwright.models.chat.choose import choose_chat_model
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.replies import Subjects, subjects_schema

YES = '{"evidence": 1, "verdict": "yes"}'
OLLAMA = "Ollama is running"
SMALL_WINDOW = [
    "'max_tokens' or 'max_completion_tokens' is too large: 4096. This model's maximum context length is 4096 tokens",
    "This model's maximum context length is 4096 tokens. However, you requested 4296 tokens (200 in the messages, ",
    "This model's maximum context length is 4096 tokens. However, you requested 4096 output tokens and your prompt ",
]


def reasoning_model(body):
    if "max_tokens" in body:
        return refusal(
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        )
    if "temperature" in body:
        return refusal("Unsupported value: 'temperature' does not support 0 with this model.")
    return 200, completion("Hello.")


def settings_of(request):
    return {name: request[name] for name in ("max_tokens", "max_completion_tokens", "temperature") if name in request}


@pytest.mark.parametrize("call", ["invoke", "ainvoke", "stream", "astream"])
async def test_a_reasoning_model_gets_its_own_settings_and_refuses_only_once(call):
    async def say(model):
        reply = getattr(model, call)("Hi.")
        if call.endswith("invoke"):
            return (await reply if call == "ainvoke" else reply).text
        return "".join(chunk.text for chunk in ([each async for each in reply] if call == "astream" else reply))

    with scripted_server(reasoning_model) as (address, requests):
        model = choose_chat_model("m", address)
        identity = model._identifying_params
        assert [await say(model), await say(model)] == ["Hello."] * 2
    assert settings_of(requests[0]) == {"max_tokens": 4096, "temperature": 0}
    assert list(map(settings_of, requests[2:])) == [{"max_completion_tokens": 4096}] * 2
    assert model._identifying_params == identity  # caches are keyed by it


@pytest.mark.parametrize("complaint", SMALL_WINDOW)
def test_a_window_too_small_for_the_budget_is_left_to_end_the_reply(complaint):
    def vllm(body):
        limited = body.keys() & {"max_tokens", "max_completion_tokens"}
        return refusal(complaint) if limited else (200, completion(YES if "Review" in str(body) else "none"))

    with scripted_server(vllm) as (address, requests):
        assert gw.complete(nx.path_graph(3), 1, model="m", base_url=address).added
    assert list(map(settings_of, requests[1:])) == [{"temperature": 0}] * 2
    assert "response_format" in requests[-1]


def test_one_overlong_prompt_does_not_lift_the_budget():
    def vllm(body):
        return refusal(SMALL_WINDOW[1]) if "overlong" in str(body) else (200, completion("Hello."))

    with scripted_server(vllm) as (address, requests):
        model = choose_chat_model("m", address)
        with pytest.raises(Exception, match="maximum context length"):
            model.invoke("overlong")
        model.invoke("Hi.")
    assert requests[-1]["max_tokens"] == 4096


def ollama_reply(content):
    return 200, {"message": {"role": "assistant", "content": content}, "done": True, "done_reason": "stop"}


@pytest.mark.parametrize("by_name", [False, True])
async def test_ollama_is_asked_for_a_window_that_holds_the_prompt(by_name, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "secret")
    tools = gw.GraphToolkit(graph=office()).get_tools()
    with scripted_server(lambda _: ollama_reply("Hello."), OLLAMA) as (address, requests):
        monkeypatch.setenv("OLLAMA_HOST", address.removesuffix("/v1"))
        model = choose_chat_model("ollama:qwen3:8b") if by_name else choose_chat_model("qwen3:8b", address)
        assert model.invoke("Hi.").text == "Hello."
        await model.bind_tools(tools).ainvoke("word " * 9000)
        model.invoke("Hi.")
    small, large, later = (request["options"]["num_ctx"] for request in requests)
    assert (small, later) == (8192, large)
    assert large > 9000 + 2 * 4096
    assert {(each["path"], each["model"], each["truncate"]) for each in requests} == {("/api/chat", "qwen3:8b", False)}
    assert requests[1]["tools"] == model.bind_tools(tools).kwargs["tools"]
    assert ("secret" in requests[0]["authorization"]) == by_name


def test_a_prompt_that_no_window_of_the_model_holds_is_an_error():
    too_long = 400, {"error": "the input length exceeds the context length"}
    with (
        scripted_server(lambda _: too_long, OLLAMA) as (address, _),
        pytest.raises(gw.ModelError, match="exceeds the context length"),
    ):
        gw.complete(nx.path_graph(3), 1, model="m", base_url=address)


@pytest.mark.parametrize(
    ("read", "fingerprint", "is_cut"),
    [(1100, "", True), (2048, "fp_ollama", True), (2048, "", False), (2100, "fp_ollama", False), (0, "", False)],
)
def test_a_server_that_cuts_a_prompt_in_silence_is_noticed(read, fingerprint, is_cut):
    reply = completion("pawns", prompt_tokens=read) | {"system_fingerprint": fingerprint}
    variables = {"category": "chess", "classes": ["draughts"] * 1500, "count": 1}
    question = Question("subjects", variables, Subjects, subjects_schema(1), lambda text: Subjects(subjects=[text]))
    outcome = pytest.raises(gw.ModelError, match=f"cut the prompt to {read:,} tokens") if is_cut else nullcontext()
    with scripted_server(lambda _: (200, reply)) as (address, _), outcome:
        answer, _ = Asker(ChatOpenAI(model="m", base_url=address, api_key="unused")).ask(question)
        assert answer.subjects == ["pawns"]


@pytest.fixture
def provider(monkeypatch):
    """Points a provider's own client at an address, as its users can."""

    def at(name, address):
        pytest.importorskip(f"langchain_{name}")
        root = address.removesuffix("/v1")
        for variable, value in {
            "openai": {"OPENAI_API_KEY": "unused", "OPENAI_API_BASE": address},
            "anthropic": {"ANTHROPIC_API_KEY": "unused", "ANTHROPIC_API_URL": root},
            "google_genai": {"GOOGLE_API_KEY": "unused", "GOOGLE_GEMINI_BASE_URL": root},
            "ollama": {"OLLAMA_HOST": root},
        }[name].items():
            monkeypatch.setenv(variable, value)
        return f"{name}:m"

    return at


@pytest.mark.parametrize("name", ["openai", "anthropic", "google_genai", "ollama"])
def test_a_provider_that_never_answers_is_given_up(name, provider, monkeypatch):
    monkeypatch.setattr(remote, "TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr(remote, "RETRIES", 0)
    with silent_server() as (address, _), pytest.raises(gw.ModelError, match=r"(?i)timed? ?out"):
        gw.complete(nx.path_graph(3), 1, model=provider(name, address))


def test_openai_is_held_to_the_schema(provider):
    with scripted_server(lambda _: (200, completion("0 -> 2"))) as (address, requests):
        assert gw.complete(nx.path_graph(3), 1, model=provider("openai", address)).added
    assert [request["response_format"]["json_schema"]["strict"] for request in requests] == [True, True]


def gemini_reply(text, finish_reason="STOP"):
    return 200, {
        "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": finish_reason}]
    }


def test_a_schema_that_gemini_refuses_is_put_in_words(provider):
    def gemini(body):
        structured = "responseJsonSchema" in body["generationConfig"]
        return refusal("Request contains an invalid argument.") if structured else gemini_reply("0 -> 2")

    with scripted_server(gemini) as (address, requests):
        assert gw.complete(nx.path_graph(3), 1, model=provider("google_genai", address)).added
    assert len(requests[0]["generationConfig"]["responseJsonSchema"]["properties"]["links"]["items"]["anyOf"]) == 2


def test_a_reply_that_gemini_cuts_is_no_answer(provider):
    with (
        scripted_server(lambda _: gemini_reply("0 -> 2", "MAX_TOKENS")) as (address, _),
        pytest.raises(gw.ModelError, match="whole token budget"),
    ):
        gw.complete(nx.path_graph(3), 1, model=provider("google_genai", address))


FILTERED = [
    refusal("The response was filtered due to the prompt triggering the content management policy."),
    refusal("Bad request."),
    (200, completion("", "content_filter")),
    (200, completion(None, refusal="I cannot help with that.")),
    (200, completion("Let me think", "length")),
]


def reading_all_but(word, instead):
    def answer(body):
        question = body["messages"][1]["content"]
        return instead if word in question.rpartition("Text: ")[2] else (200, completion(facts_in(question)))

    return answer


@pytest.mark.parametrize("instead", FILTERED)
def test_one_document_that_is_refused_stops_no_other(instead):
    with scripted_server(reading_all_but("Zed", instead)) as (address, _):
        result = extract({"1": "Ann left Zed.", "2": "Ann joined Acme."}, model="m", base_url=address, workers=1)
    assert ([each.document for each in result.skipped], links_of(result.graph)) == (["1"], [("Ann", "joined", "Acme")])


LONG = " ".join(["Ann left Zed.", *(f"Ann joined Firm{number}." for number in range(30))])


def test_one_passage_that_is_refused_costs_only_its_facts_and_is_asked_for_again(empty_cache):
    refused, graph = ["Zed"], gw.Graph()
    with scripted_server(lambda body: reading_all_but(refused[0], FILTERED[0])(body)) as (address, requests):
        settings = {"model": "m", "base_url": address, "cache": True}
        first = extract({"memo": LONG}, graph, **settings)
        refused[0], asked = "nothing", len(requests)
        second = extract({"memo": LONG}, graph, **settings)
        assert len(requests) == asked + 1
        refused[0] = "Yon"
        third = extract({"memo": LONG.replace("Zed", "Yon")}, graph, **settings)
    assert "memo, 1 of 3 passages, first “Ann left Zed." in first.skipped[0].cause
    assert 0 < len(first.triples) < len(second.triples) == 31
    assert (len(third.skipped), len(links_of(graph))) == (1, 31)


def test_the_tool_adds_a_text_whole_or_not_at_all():
    with scripted_server(reading_all_but("Zed", FILTERED[0])) as (address, _):
        settings = {"model": "m", "base_url": address, "embedding_model": WordCounts(), "tools": ["extract_facts"]}
        toolkit = gw.GraphToolkit(graph=(graph := gw.Graph()), **settings)
        assert "1 of 3 passages" in toolkit.get_tools()[0].invoke({"text": LONG})
    assert not links_of(graph)


def test_a_server_that_refuses_everything_ends_the_extraction():
    texts = {str(number): f"Ann joined Firm{number}." for number in range(9)}
    with (
        scripted_server(lambda _: refusal("API key not valid.")) as (address, requests),
        pytest.raises(gw.ModelError, match="API key not valid"),
    ):
        extract(texts, model="m", base_url=address, workers=1)
    assert not any("Firm1" in json.dumps(request) for request in requests)
