"""SmolLM2-1.7B, in mean seconds after one to warm up. A review is of a Citeseer link; the peers get the same prompt and
write as many tokens. A question is about the airports, and is one for which the model has several readings to weigh.
transformers weighs the same readings and must agree on the answer. Its plain row takes a forward pass for each reading;
the next has graphwright's decoder around it, which reuses the shared start. llama.cpp (Q8_0, from the xllamacpp wheel)
reuses it too, and only reads the same tokens, since its server does not score a given text.
"""

import json
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import torch

import graphwright as gw
from benchmarks.harness import figure, table, timed, times
from graphwright.agent.review import review_question
from graphwright.models.chat.decoder import Decoder, decoder_for
from graphwright.models.chat.defaults import DEFAULT_MODEL
from graphwright.models.chat.networks import TorchNetwork
from graphwright.models.hub import fetch
from graphwright.operations.links import best_candidates
from graphwright.operations.workspace import Workspace
from graphwright.prompts.asking import Asker
from tests.support.servers import llama_server

COUNT = 7


def mean_seconds(work: Callable[[Any], Any], cases: list) -> tuple[float, list]:
    runs = [timed(work, case) for case in cases]
    return fmean(run.seconds for run in runs[1:]), [run.result for run in runs]


@contextmanager
def calls_of(method: str) -> Iterator[list]:
    with patch.object(Decoder, method, autospec=True, side_effect=getattr(Decoder, method)) as spy:
        yield spy.call_args_list


class Jobs:
    def __init__(self, data: Path) -> None:
        workspace = Workspace(gw.load(data / "citeseer"))
        predictor = workspace.predictor(graph := workspace.graph.snapshot())
        self._reviews = [
            review_question(graph, each, predictor.evidence(each)) for each in best_candidates(predictor, None, COUNT)
        ]
        self._airports, self._questions, self.weighed = gw.load(data / "airports" / "graph.graphml"), [], []
        for line in (data / "airports" / "questions.jsonl").read_text("utf-8").splitlines():
            with calls_of("weigh") as calls:
                self._answer(question := json.loads(line)["question"])
            if calls and len(self._questions) < COUNT:
                self._questions.append(question)
                self.weighed.append([call.args[1] + call.args[2] for call in calls])
        with calls_of("generate") as calls:
            counts = list(map(self._review, self._reviews))
        self.written = [(call.args[1], count) for call, count in zip(calls, counts, strict=True)]

    def reviews(self) -> float:
        return mean_seconds(self._review, self._reviews)[0]

    def questions(self) -> tuple[float, list]:
        return mean_seconds(self._answer, self._questions)

    def _review(self, question: Any) -> int:
        return Asker(gw.LocalChatModel()).ask(question)[1].usage_metadata["output_tokens"]

    def _answer(self, question: str) -> tuple:
        [answer] = gw.ask(self._airports, question).answers
        return answer.nodes, answer.value


def with_transformers(jobs: Jobs, answers: list) -> Iterator[tuple[str, float, float]]:
    network = TorchNetwork(fetch(DEFAULT_MODEL))

    def generate(case: tuple[list[int], int]) -> None:
        network._model.generate(
            torch.tensor([case[0]]), do_sample=False, min_new_tokens=case[1], max_new_tokens=case[1]
        )

    def ask(afresh: bool) -> float:
        decoder, logits = decoder_for(DEFAULT_MODEL), Decoder._logits
        with (
            patch.multiple(decoder, _network=network, _read=[]),
            patch.object(
                Decoder, "_logits", lambda self, tokens, reuse_prefix, last=1: logits(self, tokens, not afresh, last)
            ),
        ):
            seconds, theirs = jobs.questions()
        assert theirs == answers
        return seconds

    yield "transformers, bfloat16", mean_seconds(generate, jobs.written)[0], ask(afresh=True)
    with patch.multiple(decoder_for(DEFAULT_MODEL), _network=network, _read=[]):
        reviews = jobs.reviews()
    yield "The same, in graphwright's decoder", reviews, ask(afresh=False)
    network._model.float()
    yield "transformers, float32", mean_seconds(generate, jobs.written[:3])[0], 0.0


def with_llama_cpp(jobs: Jobs, scratch: Path) -> tuple[str, float, float]:
    with llama_server(scratch, DEFAULT_MODEL) as addresses:

        def complete(prompt: list[int], count: int) -> None:
            body = {"prompt": prompt, "n_predict": count, "ignore_eos": True, "temperature": 0, "cache_prompt": True}
            urllib.request.urlopen(addresses.chat.replace("/v1", "/completion"), json.dumps(body).encode()).read()

        reviews, _ = mean_seconds(lambda case: complete(*case), jobs.written)
        questions, _ = mean_seconds(lambda readings: [complete(each, 1) for each in readings], jobs.weighed)
    return "llama.cpp", reviews, questions


def measure(data: Path, scratch: Path) -> str:
    jobs = Jobs(data)
    review, (question, answers) = jobs.reviews(), jobs.questions()
    peers = [*with_transformers(jobs, answers), with_llama_cpp(jobs, scratch)]
    rows = (
        [
            name,
            *(
                f"{figure(theirs)}, {times(theirs / ours)}" if theirs else ""
                for theirs, ours in zip(both, (review, question), strict=True)
            ),
        ]
        for name, *both in peers
    )
    read, written = (
        round(fmean(each)) for each in zip(*((len(prompt), count) for prompt, count in jobs.written), strict=True)
    )
    header = [
        "Runtime",
        f"A review: {read} tokens in, {written} out",
        f"A question: {fmean(map(len, jobs.weighed)):.1f} readings",
    ]
    return table(header, [["graphwright", review, question], *rows])
