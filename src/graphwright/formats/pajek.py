"""Pajek networks: arcs, edges, their lists and matrices, in one mode or two."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import MAX_DECLARED_NODES, Parts, number_in
from graphwright.formats.source import read_text, split_lines
from graphwright.graph.data import KIND, RELATION, Attributes, GraphData
from graphwright.graph.text_safety import one_line

_WORDS = re.compile(r'"([^"]*)"|(\S+)')
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty")
_OTHER_DATA = ("partition", "vector", "permutation", "cluster", "hierarchy")


class _Reader:
    def __init__(self) -> None:
        self.parts = Parts()
        self._section = ""
        self._size = self._first_mode = 0
        self._relation: Attributes = {}
        self._cells = 0

    def line(self, words: list[str]) -> None:
        if self._section == "vertices":
            self._vertex(words)
        elif self._section in ("arcs", "edges"):
            if len(words) < 2:
                raise ValueError("a link needs two ends")
            weight = number_in(words[2]) if len(words) > 2 else None
            self._link(words[0], words[1], {"weight": weight} | _settings(words[2 + (weight is not None) :]))
        elif self._section in ("arcslist", "edgeslist"):
            for target in words[1:]:
                self._link(words[0], target, {})
        elif self._section == "matrix":
            self._matrix_cells(words)
        elif self._section not in _OTHER_DATA:
            raise ValueError("expected *Vertices")

    def heading(self, words: list[str]) -> None:
        self.finish()
        name = words[0][1:].lower()
        if name == "vertices" and self._section in _OTHER_DATA:
            return
        if name == "vertices":
            self._declare(words[1:])
        elif name == "network":
            self.parts.attributes["name"] = " ".join(words[1:]) or None
        elif name in ("arcs", "edges", "arcslist", "edgeslist", "matrix"):
            self._relation = {RELATION: words[-1].lstrip(":")} if len(words) > 1 and words[1].startswith(":") else {}
            self.parts.directed = name.startswith("arcs")
        elif name not in _OTHER_DATA:
            raise ValueError(f"Pajek has no section *{name[:30]}")
        self._section, self._cells = name, 0

    def finish(self) -> None:
        rows, columns = self._matrix_shape()
        if self._section == "matrix" and self._cells != rows * columns:
            raise ValueError(f"the matrix has {self._cells} of its {rows * columns} cells")

    def _declare(self, counts: list[str]) -> None:
        if self._size:
            raise ValueError("the file holds several networks; save each on its own")
        self._size, self._first_mode = int(counts[0] if counts else ""), int(counts[1]) if len(counts) > 1 else 0
        if not 0 <= self._first_mode <= self._size <= MAX_DECLARED_NODES:
            raise ValueError(f"the number of vertices must be between 0 and the limit of {MAX_DECLARED_NODES:,}")
        for number in range(1, self._size + 1):
            mode = {KIND: "first mode" if number <= self._first_mode else "second mode"} if self._first_mode else {}
            self.parts.add_node(str(number), mode)

    def _vertex(self, words: list[str]) -> None:
        attributes, rest = self.parts.nodes[self._vertex_id(words[0])], words[2:]
        attributes["label"] = words[1] if len(words) > 1 else None
        for axis in "xyz":
            if rest and number_in(rest[0]) is not None:
                attributes[axis] = float(rest.pop(0))
        if rest and rest[0].lower() in _SHAPES:
            attributes["shape"] = rest.pop(0)
        attributes |= _settings(rest)

    def _matrix_shape(self) -> tuple[int, int]:
        return self._first_mode or self._size, self._size - self._first_mode

    def _matrix_cells(self, words: list[str]) -> None:
        for word in words:
            row, column = divmod(self._cells, self._matrix_shape()[1] or 1)
            if (weight := number_in(word)) is None:
                raise ValueError(f"{word[:30]!r} is not a number")
            if weight:
                self._link(str(row + 1), str(self._first_mode + column + 1), {"weight": weight})
            self._cells += 1

    def _link(self, source: str, target: str, attributes: Attributes) -> None:
        directed = self._section.startswith("arcs") or (self._section == "matrix" and not self._first_mode)
        self.parts.add_link(self._vertex_id(source), self._vertex_id(target), self._relation | attributes, directed)

    def _vertex_id(self, word: str) -> str:
        if not word.isdecimal() or not 1 <= int(word) <= self._size:
            raise ValueError(f"{word[:30]!r} is not a vertex between 1 and {self._size}")
        return str(int(word))


def _settings(words: list[str]) -> Attributes:
    """Pairs such as `c Red`. `l` is a link's label."""
    return {"label" if name == "l" else name: value for name, value in zip(words[::2], words[1::2], strict=False)}


def read(path: Path, options: ReadOptions) -> GraphData:
    reader = _Reader()
    for number, line in split_lines(read_text(path, options.encoding)):
        if not line.startswith(("%", "#")):
            words = [quoted or bare for quoted, bare in _WORDS.findall(line)]
            try:
                (reader.heading if line.startswith("*") else reader.line)(words)
            except ValueError as error:
                raise ValueError(f"line {number + 1}: {error}") from error
    reader.finish()
    return reader.parts.build(reader.parts.labels_as_ids())


def write(data: GraphData, file: IO[bytes]) -> None:
    file.writelines(f"{line}\n".encode() for line in _lines(data))


def _lines(data: GraphData) -> Iterator[str]:
    yield f"*Vertices {len(data.nodes)}"
    yield from (f"{row} {_quoted(node)}" for row, node in enumerate(data.nodes.id_strings, start=1))
    # igraph and NetworkX read only one section of links, and NetworkX takes a label only after a weight.
    yield "*Arcs" if data.directed else "*Edges"
    for (source, target), link in zip(data.links.pairs(), data.each_link(), strict=True):
        weight = number_in(str(link.attributes.get("weight")))
        if link.relation:
            yield f"{source + 1} {target + 1} {1 if weight is None else weight} l {_quoted(link.relation)}"
        else:
            yield f"{source + 1} {target + 1}" + ("" if weight is None else f" {weight}")


def _quoted(text: str) -> str:
    """The format has no escapes, and NetworkX takes a last backslash for one."""
    return '"{}"'.format(re.sub(r"\\$", "/", one_line(text).replace('"', "'")))
