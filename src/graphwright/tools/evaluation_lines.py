"""An evaluation in words."""

from graphwright.graph.text_safety import one_line
from graphwright.operations.evaluate import Evaluation, RelationScore
from graphwright.operations.findings import counted
from graphwright.tools.lines import Lines, lines_of

_PRIOR = "The graph is too small to learn from, so the ranker is a fixed prior."


@lines_of.register
def _evaluation(result: Evaluation) -> Lines:
    rows = [
        f"{each.method:<18} {each.mrr:5.3f}  {each.low:5.3f} to {each.high:5.3f}  "
        + ("" if each.hits10 is None else f"{each.hits10:9.0%}")
        for each in result.methods
    ]
    methods = ["", f"{'method':<18}   MRR  95% interval    in top 10", *rows]
    heading = f"Hid {counted(result.hidden, 'link')} ({result.split}) and ranked each among all nodes."
    ending = ["", result.verdict, *([_PRIOR] if result.ranker == "prior" else [])]
    return Lines("\n".join(filter(None, [result.note, heading])), [*methods, *_relations(result.relations), *ending])


def _relations(scores: list[RelationScore]) -> list[str]:
    if not scores:
        return []
    names = [one_line(each.relation or "no relation") for each in scores]
    width = max(map(len, ["relation", *names]))
    rows = [
        f"{name:<{width}}  {each.hidden:>6,}  "
        + ("not asked" if each.mrr is None else f"{each.mrr:5.3f}  {each.best_usual_mrr:5.3f} {each.best_usual}")
        for name, each in zip(names, scores, strict=True)
    ]
    return ["", f"{'relation':<{width}}  hidden    MRR  best usual method", *rows]
