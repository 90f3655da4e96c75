"""A link review beside transformers, with the same prompts and reply lengths: python benchmarks/review.py GRAPH"""

import argparse
import time
from statistics import fmean

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import graphwright as gw
from graphwright.agent.review import review_question
from graphwright.models.chat.local import DEFAULT_MODEL
from graphwright.operations.links import best_candidates
from graphwright.operations.workspace import Workspace
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.render import render
from graphwright.prompts.replies import Review


def questions_for(path: str, count: int) -> list[Question[Review]]:
    workspace = Workspace(gw.load(path))
    graph = workspace.graph.snapshot()
    predictor = workspace.predictor(graph)
    return [review_question(graph, each, predictor.evidence(each)) for each in best_candidates(predictor, None, count)]


def ours(questions: list[Question[Review]], reuse_prefix: bool) -> tuple[float, list[dict[str, int]]]:
    asker = Asker(gw.LocalChatModel(reuse_prefix=reuse_prefix))
    seconds, usage = [], []
    for question in questions:
        start = time.perf_counter()
        usage.append(asker.ask(question)[1].usage_metadata)
        seconds.append(time.perf_counter() - start)
    return fmean(seconds[1:]), usage  # the first call warms up


def theirs(questions: list[Question[Review]], usage: list[dict[str, int]], dtype: torch.dtype) -> float:
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(DEFAULT_MODEL, dtype=dtype),
        AutoTokenizer.from_pretrained(DEFAULT_MODEL),
    )
    seconds = []
    for question, tokens in zip(questions, usage, strict=True):
        prompt = render(question.template, structured=True, **question.variables)
        messages = [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.question}]
        start = time.perf_counter()
        inputs = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        assert inputs["input_ids"].shape[1] == tokens["input_tokens"]
        model.generate(
            **inputs, do_sample=False, min_new_tokens=tokens["output_tokens"], max_new_tokens=tokens["output_tokens"]
        )
        seconds.append(time.perf_counter() - start)
    return fmean(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("--reviews", type=int, default=8)
    parser.add_argument("--dtypes", nargs="+", default=["bfloat16", "float32"])
    options = parser.parse_args()
    questions = questions_for(options.graph, options.reviews + 1)
    afresh, usage = ours(questions, reuse_prefix=False)
    reusing, _ = ours(questions, reuse_prefix=True)
    peers = {dtype: theirs(questions, usage, getattr(torch, dtype)) for dtype in options.dtypes}
    print(
        "tokens in and out:",
        *(round(fmean(each[side] for each in usage)) for side in ("input_tokens", "output_tokens")),
    )
    for dtype, seconds in peers.items():
        print(f"transformers, {dtype}: {seconds:.2f} s")
    for label, seconds in (("graphwright", afresh), ("graphwright, reusing the prefix", reusing)):
        print(f"{label}: {seconds:.2f} s, {min(peers.values()) / seconds:.1f}x")


if __name__ == "__main__":
    main()
