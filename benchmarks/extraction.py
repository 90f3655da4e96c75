"""one sentence from each of the 19 ontologies of Text2KGBench's DBpedia-WebNLG, scored over exact triples. The plain
prompt gives the same model the relations and the sentence, and asks for JSON triples. The second table leaves the
model's time out, with a stand-in for it.
"""

import json
import random
import re
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from langchain_core.language_models import SimpleChatModel

import graphwright as gw
from benchmarks.harness import share, table

PARTS = ("source", "relation", "target")
PLAIN = (
    "Extract the facts in the text as triples, using these relations: {relations}.\n"
    'Reply only with a JSON list of objects with the keys "source", "relation" and "target".\n\nText: {text}'
)


def f1(given: list[dict], true: list[dict]) -> float:
    """Over exact triples, ignoring case, punctuation and bracketed qualifiers."""
    first, second = (
        {tuple(re.sub(r"\(.*?\)|[\W_]", "", str(each.get(part)).casefold()) for part in PARTS) for each in side}
        for side in (given, true)
    )
    return 2 * len(first & second) / (len(first) + len(second))


def cases_in(path: Path) -> list[dict]:
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [
        {
            "text": row["sent"],
            "triples": [
                dict(zip(PARTS, (each["sub"], each["rel"], each["obj"]), strict=True)) for each in row["triples"]
            ],
        }
        for row in rows
    ]


def plain(model: gw.LocalChatModel, relations: list[str], text: str) -> list[dict]:
    """Every whole object counts, even in a reply that is cut short."""
    reply = model.invoke(PLAIN.format(relations=", ".join(relations), text=text)).text
    return [dict(re.findall(r'"(\w+)":\s*"?([^"\n]*)', each)) for each in re.findall(r"\{[^{}]*\}", reply)]


def quality(folder: Path) -> str:
    model = gw.LocalChatModel(max_tokens=256)
    model.load()
    scores, seconds = {"extract": [], "plain prompt": []}, {"extract": 0.0, "plain prompt": 0.0}
    for path in sorted(folder.glob("ontologies/*.json")):
        ontology = json.loads(path.read_text("utf-8"))
        relations = sorted({relation["label"] for relation in ontology["relations"]})
        examples = cases_in(folder / f"train/{ontology['id']}_train.jsonl")
        cases = random.Random(0).sample(cases_in(folder / f"ground_truth/{ontology['id']}_ground_truth.jsonl"), 1)
        start = time.perf_counter()
        texts = {str(number): case["text"] for number, case in enumerate(cases)}
        found = gw.extract(texts, relations=relations, examples=examples, model=model, cache=False).triples
        middle = time.perf_counter()
        scores["plain prompt"] += [f1(plain(model, relations, case["text"]), case["triples"]) for case in cases]
        scores["extract"] += [
            f1([dict(each) for each in found if each.document == name], case["triples"])
            for name, case in zip(texts, cases, strict=True)
        ]
        seconds["extract"] += middle - start
        seconds["plain prompt"] += time.perf_counter() - middle
        assert all(each.quote in texts[each.document] for each in found)
    rows = ([name, share(fmean(own)), seconds[name] / len(own)] for name, own in scores.items())
    return table(["Method", "F1", "Seconds a sentence"], rows)


class StandIn(SimpleChatModel):
    @property
    def _llm_type(self) -> str:
        return "stand-in"

    def _call(self, messages: list, *_: object, **__: object) -> str:
        facts = re.findall(r"(\w+ \w+) (joined|visited) (\w+(?: Inc)?)", messages[1].text.rpartition("Text: ")[2])
        return "\n".join(" | ".join(fact) for fact in facts) or "none"


def growth() -> Iterator[list]:
    gw.extract({"warm": "Ann Lee joined Firm1."}, model=StandIn(), cache=False)
    for size in (100, 1000):
        draw = random.Random(0).randrange
        sentences = (
            f"Ann Lee{draw(2 * size)} joined Firm{draw(size)}{' Inc' * draw(2)}. Bo Ek{draw(2 * size)} visited Oslo. "
            for _ in range(5 * size)
        )
        texts = {str(number): "".join(next(sentences) for _ in range(5)) for number in range(size)}
        figures = []
        for traced in (False, True):  # tracing slows it down
            with tempfile.TemporaryDirectory() as folder:
                gw.save(gw.Graph(), store := Path(folder) / "facts.gw")
                tracemalloc.start() if traced else None
                start = time.perf_counter()
                facts = len(gw.extract(texts, gw.load(store), model=StandIn(), cache=False, workers=1).triples)
                figures.append(tracemalloc.get_traced_memory()[1] / 2**20 if traced else time.perf_counter() - start)
                tracemalloc.stop()
        yield [f"{size:,}", f"{facts:,}", *figures]


def measure(data: Path, scratch: Path) -> str:
    return f"{quality(data / 'text2kg')}\n\n{table(['Documents', 'Facts', 'Seconds', 'Megabytes'], growth())}"
