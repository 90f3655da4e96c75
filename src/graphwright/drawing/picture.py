"""A scene as SVG or PNG."""

import io
import warnings
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from graphwright.graph.text_safety import one_line
from graphwright.operations.findings import counted
from graphwright.operations.scene import Scene
from graphwright.progress import note

_INK, _LINK = "#1f2933", "#8793a1"
_FONT = 8.5  # points
_LABEL_LETTERS = 26
_MOST_ARROWS = 200


def picture(scene: Scene, kind: str) -> bytes:
    width = float(np.clip(4 + np.sqrt(len(scene.nodes)) / 2, 5, 12))
    figure, data = Figure(figsize=(width, 0.7 * width)), io.BytesIO()
    with (
        rc_context({"text.parse_math": False, "svg.fonttype": "none"}),
        warnings.catch_warnings(record=True, action="always") as warned,
    ):
        _draw(figure, scene)
        figure.savefig(
            data, format=kind, dpi=150, bbox_inches="tight", metadata={"Date": None} if kind == "svg" else {}
        )
    if kind == "png" and any("missing from font" in str(each.message) for each in warned):
        note("The font lacks some letters of the names. Draw .svg or .html, which use your own fonts.")
    return data.getvalue()


def _draw(figure: Figure, scene: Scene) -> None:
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    places = {node.id: (node.x, -node.y) for node in scene.nodes}
    busiest = max([node.links for node in scene.nodes], default=0) or 1
    radii = {
        node.id: (3 + 5 * np.sqrt(node.links / busiest)) * (1 if len(places) < 100 else 0.75) for node in scene.nodes
    }
    if scene.directed and len(scene.links) <= _MOST_ARROWS:
        for link in scene.links:
            style = {
                "arrowstyle": "<|-|>" if link.both_ways else "-|>",
                "color": _LINK,
                "linestyle": "--" if link.unapproved else "-",
                "linewidth": 0.8,
            }
            gaps = {"shrinkA": radii[link.source], "shrinkB": radii[link.target]}
            axes.annotate("", places[link.target], places[link.source], arrowprops=style | gaps, zorder=1)
    else:
        segments = [(places[link.source], places[link.target]) for link in scene.links]
        dashes = ["--" if link.unapproved else "-" for link in scene.links] or "-"
        axes.add_collection(
            LineCollection(
                segments,
                colors=_LINK,
                linewidths=0.7,
                linestyles=dashes,
                alpha=float(np.clip(12 / np.sqrt(len(segments) + 1), 0.2, 0.9)),
            )
        )
    points = np.array(list(places.values())).reshape(-1, 2)
    axes.scatter(
        points[:, 0],
        points[:, 1],
        s=[4 * radius**2 for radius in radii.values()],
        c=[node.colour for node in scene.nodes],
        edgecolors="white",
        zorder=2,
    )
    axes.margins(0.08)
    axes.autoscale_view()
    taken: list[tuple[float, float, float]] = []
    for node in sorted(scene.nodes, key=lambda node: -node.links):
        label = _clipped(node.name)
        (x, y), half = axes.transData.transform(places[node.id]) * 72 / figure.dpi, 0.3 * _FONT * len(label) + 3
        for side in (-1, 1):  # below the node, or else above
            middle = y + side * (radii[node.id] + _FONT)
            if all(abs(x - at) > half + other or abs(middle - row) > 1.6 * _FONT for at, row, other in taken):
                taken.append((x, middle, half))
                backing = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.5}
                look: dict[str, Any] = {"ha": "center", "va": "center", "size": _FONT, "color": _INK, "bbox": backing}
                axes.annotate(label, places[node.id], (0, middle - y), textcoords="offset points", **look)
                break
    marks = [Line2D([], [], marker="o", linestyle="", color=colour) for _, colour in scene.legend]
    part = f"{len(scene.nodes):,} of " * (len(scene.nodes) < scene.total_nodes) + counted(scene.total_nodes, "node")
    title = (
        part
        + f", {scene.links_left_out:,} of their links left out" * bool(scene.links_left_out)
        + f", by {_clipped(scene.colour)}"
    )
    names = [f" {_clipped(name)}" for name, _ in scene.legend]
    axes.legend(
        marks,
        names,
        title=title,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=_FONT,
        title_fontsize=_FONT,
        alignment="left",
    )


def _clipped(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LABEL_LETTERS else f"{text[: _LABEL_LETTERS - 1]}…"
