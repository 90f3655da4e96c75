"""An evaluation as a chart."""

from pathlib import Path

from graphwright.files import atomic_path, check_writable
from graphwright.operations.evaluate import Evaluation

_SUFFIXES = (".png", ".svg", ".pdf")


def check_plot(path: Path, force: bool) -> None:
    check_writable(path, force, _SUFFIXES)


def save_plot(result: Evaluation, path: Path) -> None:
    from matplotlib.figure import Figure

    scores = result.methods[::-1]
    figure = Figure(figsize=(7, 1.4 + 0.4 * len(scores)), layout="constrained")
    axes = figure.subplots()
    spans = [[max(0, each.mrr - each.low) for each in scores], [max(0, each.high - each.mrr) for each in scores]]
    colours = ["#1f6fb2" if each.method == "graphwright" else "#aab2ba" for each in scores]
    bars = axes.barh(
        [each.method for each in scores], [each.mrr for each in scores], xerr=spans, color=colours, capsize=3
    )
    axes.bar_label(bars, fmt="%.3f", padding=4)
    axes.margins(x=0.12)
    axes.set(title=f"Finding {result.hidden:,} hidden links", xlabel="Mean reciprocal rank, with its 95% interval")
    axes.spines[["top", "right"]].set_visible(False)
    with atomic_path(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=150)
