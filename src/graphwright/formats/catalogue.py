"""The formats, and telling which one a path has."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from graphwright.errors import InputError
from graphwright.formats.options import ReadOptions
from graphwright.formats.source import read_start, stem_of, suffix_of
from graphwright.graph.data import GraphData

STORE_SUFFIX = ".gw"
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".parquet")  # those that count in a folder

type Reader = Callable[[Path, ReadOptions], GraphData]
type Writer = Callable[[GraphData, IO[bytes]], None]


@dataclass(frozen=True)
class Format:
    """A `reader` or `writer` that is text is `module:function` in this package, imported when first used."""

    key: str  # for --format
    name: str
    suffixes: tuple[str, ...]
    reader: str | Reader
    writer: str | Writer | None = None
    lossless: bool = False
    opening: str = ""  # a pattern for the start of such a file

    @property
    def has_tables(self) -> bool:
        return isinstance(self.reader, str) and self.reader.startswith("tables.")

    @property
    def names_its_ends(self) -> bool:
        return self.has_tables or self.reader == _JSON


_TABLES, _JSON, _RDF = "tables.reading:read", "json_graphs.reading:read", "rdf.reading:read"
_REMARKS = r"(?:\s|(?:#|//|%)[^\n]*|/\*.*?\*/)*+"
_XML_ROOT = r"(?>\s|<!--.*?-->|<[?!][^>\[]*(?:\[.*?\]\s*)?>)*+<(?:\w+:)?{}\b"
_NOTES_SAMPLED = 1000
_VAGUE_SUFFIXES = (".txt", ".edges", ".edgelist", ".el", ".csv", ".tsv", ".xml", ".owl", ".rdf")

TABLES = Format("tables", "a folder of tables", (), _TABLES)
_VAULT = Format("obsidian", "a vault of notes", (), "vault:read")
_GRAPHRAG = Format("graphrag", "GraphRAG's output", (), "graphrag:read")
_KONECT = Format("konect", "KONECT", (), "lists.konect:read", opening=r"%\s*(sym|asym|bip)\b")
_FOLDERS = (TABLES, _VAULT, _GRAPHRAG)
FORMATS = (
    Format(
        "graphml", "GraphML", (".graphml", ".xml"), "graphml:read", "graphml:write", True, _XML_ROOT.format("graphml")
    ),
    Format("gexf", "GEXF", (".gexf",), "gexf:read", "gexf:write", True, _XML_ROOT.format("gexf")),
    Format("json", "JSON", (".json",), _JSON, "json_graphs.writing:write_node_link", True, r'\s*(\{\s*"|\[\s*[{\[])'),
    Format("cyjs", "Cytoscape JSON", (".cyjs",), _JSON, "json_graphs.writing:write_cytoscape", lossless=True),
    Format("jsonl", "JSON Lines", (".jsonl", ".ndjson"), _JSON),
    Format(
        "gml",
        "GML",
        (".gml",),
        "gml:read",
        "gml:write",
        opening=rf'{_REMARKS}(\w+\s+("[^"]*"|\S++){_REMARKS}){{,5}}graph\s*\[',
    ),
    Format("pajek", "Pajek", (".net", ".paj"), "pajek:read", "pajek:write", opening=_REMARKS + r"\*(vertices|network)"),
    Format(
        "dot",
        "DOT",
        (".dot", ".gv"),
        "dot.reading:read",
        "dot.writing:write",
        opening=_REMARKS + r'(strict\s+)?(di)?graph\s*("[^"]*"|\w+)?\s*\{',
    ),
    Format(
        "mermaid",
        "Mermaid",
        (".mmd", ".mermaid"),
        "mermaid.reading:read",
        "mermaid.writing:write",
        opening=rf"(---.*?\n---|\s*```mermaid)?{_REMARKS}(flowchart|graph)\s+(TB|TD|BT|RL|LR)\b",
    ),
    Format("markdown", "a Mermaid chart in Markdown", (".md",), "mermaid.reading:read"),
    Format("turtle", "Turtle", (".ttl",), _RDF, "rdf.writing:write_turtle"),
    Format("ntriples", "N-Triples", (".nt",), _RDF, "rdf.writing:write_n_triples"),
    Format("trig", "TriG", (".trig", ".n3"), _RDF, opening=_REMARKS + r"@?(prefix\s+\S*:|base)\s*<"),
    Format("nquads", "N-Quads", (".nq",), _RDF, opening=_REMARKS + r"(<\S*>|_:\S+)\s+<\S*>[^\n]*\.\s*(\n|$)"),
    Format("rdfxml", "RDF/XML", (".rdf", ".owl", ".rdfs"), _RDF, opening=_XML_ROOT.format("RDF")),
    Format("jsonld", "JSON-LD", (".jsonld",), _RDF),
    Format("csv", "CSV", (".csv",), _TABLES, "tables.writing:write_csv"),
    Format("tsv", "TSV", (".tsv", ".tab"), _TABLES, "tables.writing:write_tsv"),
    Format("xlsx", "Excel", (".xlsx",), _TABLES, "tables.writing:write_excel"),
    Format("xls", "Excel", (".xlsm", ".xls"), _TABLES),
    Format("parquet", "Parquet", (".parquet",), _TABLES, "tables.writing:write_parquet"),
    Format("sqlite", "SQLite", (".sqlite", ".sqlite3", ".db", ".db3"), "tables.reading:read_sqlite"),
    Format("mtx", "Matrix Market", (".mtx",), "matrix_market:read", opening=r"\s*%+\s*MatrixMarket"),
    Format("list", "an edge list", (".txt", ".edges", ".edgelist", ".el"), _TABLES, "lists.writing:write_edge_list"),
    Format("edgelist", "an edge list", (), _TABLES),
    Format("triples", "a list of triples", (), _TABLES),
    Format("openke", "a list of triples", (), _TABLES),
    Format("ncol", "NCOL", (".ncol",), _TABLES, "lists.writing:write_ncol"),
    Format("sif", "SIF", (".sif",), _TABLES),
    Format("adjlist", "an adjacency list", (".adjlist",), _TABLES),
    Format("lgl", "LGL", (".lgl",), _TABLES),
    _KONECT,
    *_FOLDERS,
)
# Taken for an edge list, each of these would give false nodes.
_NOT_READ = {
    "UCINET's DL": r"\s*dl[\s,]+n[rc]?\s*=",
    "GDF": r"\s*nodedef>",
    "VNA": r"\s*\*(node|tie) data",
    "DIMACS": r"(c\b[^\n]*\s+)*p \w+ \d+ \d+",
    "Cypher": _REMARKS + r"(:begin|create constraint|(create|merge)\s*\()",
    "OWL in another syntax than RDF/XML or Turtle": _XML_ROOT.format("Ontology") + r"|\s*(prefix|ontology)[(:]",
}


def format_to_read(path: Path, key: str | None) -> Format:
    """The one that is named, or else the one that the extension tells. A vague extension yields to the content."""
    if key is not None:
        return _named(path, key)
    if path.is_dir():
        return _of_folder(path)
    by_suffix = _with_suffix(path)
    if by_suffix and suffix_of(path) not in _VAGUE_SUFFIXES:
        return by_suffix
    start = read_start(path)
    if found := next((each for each in FORMATS if each.opening and _opens_with(each.opening, start)), None):
        return found
    if other := next((name for name, opening in _NOT_READ.items() if _opens_with(opening, start)), None):
        raise InputError(f"{path} is {other}, which is not read. Export it as GraphML, Turtle or CSV.")
    if by_suffix:
        return by_suffix
    if path.name.startswith("out."):  # KONECT's name, on a file that has lost its first lines
        return _named(path, "list")
    raise InputError(
        f"Cannot read {path}: its name must end in one of {_suffixes(_every_format())}. "
        "Or name its format, such as --format list for an edge list."
    )


def format_to_write(path: Path) -> Format:
    if (found := _with_suffix(path)) and found.writer:
        return found
    known = _suffixes(each for each in _every_format() if each.writer)
    raise InputError(f"Cannot write {path}: its name must end in one of {known}. All but a store may add .gz.")


def _every_format() -> Iterator[Format]:
    """Other packages are imported only once our own formats have been tried."""
    yield from FORMATS
    from graphwright.formats.plugins import installed

    yield from installed()


def _with_suffix(path: Path) -> Format | None:
    return next((each for each in _every_format() if suffix_of(path) in each.suffixes), None)


def _suffixes(formats: Iterator[Format]) -> str:
    return ", ".join([STORE_SUFFIX, *(suffix for each in formats for suffix in each.suffixes)])


def _opens_with(pattern: str, start: str) -> bool:
    return bool(re.match(pattern, start, re.IGNORECASE | re.DOTALL))


def _named(path: Path, key: str) -> Format:
    if (found := next((each for each in _every_format() if each.key == key.lower()), None)) is None:
        raise InputError(f"No format is called {key!r}. There are: {', '.join(each.key for each in _every_format())}.")
    if found is not _KONECT and path.is_dir() != (found in _FOLDERS):
        raise InputError(f"The format {found.key} is for a {'file' if path.is_dir() else 'folder'}, unlike {path}.")
    return found


def _of_folder(folder: Path) -> Format:
    files = [file for file in folder.iterdir() if file.is_file()]
    parquet = {stem_of(file).removeprefix("create_final_") for file in files if suffix_of(file) == ".parquet"}
    if {"entities", "relationships"} <= parquet and parquet & {"text_units", "communities", "documents"}:
        return _GRAPHRAG
    if (folder / ".obsidian").is_dir():
        return _VAULT
    if any(suffix_of(file) in TABLE_SUFFIXES for file in files):
        return TABLES
    if any(file.name.startswith("out.") for file in files):
        return _KONECT
    notes = islice(folder.rglob("*.md", case_sensitive=False), _NOTES_SAMPLED)
    return _VAULT if any(re.search(r"\[\[.+\]\]|\]\([^:()]+\.md[#)]", read_start(note)) for note in notes) else TABLES


def key_of_table(path: Path) -> str:
    """For a table beside the file that was asked for."""
    found = next((each for each in FORMATS if each.reader == _TABLES and suffix_of(path) in each.suffixes), None)
    return found.key if found else "list"
