"""The operations that are tools, for LangChain and MCP alike."""

from collections.abc import Sequence

from graphwright.documents.answering import ask_documents
from graphwright.errors import InputError
from graphwright.extraction.extract import extract_text
from graphwright.operations import (
    align,
    analysis,
    classify,
    describe,
    duplicates,
    edits,
    history,
    inspection,
    links,
    paths,
    query,
    vectors,
)
from graphwright.tools import extraction_lines  # noqa: F401  (it registers a wording)
from graphwright.tools.adapter import ToolSpec

TOOLS = (
    ToolSpec(describe.describe),
    ToolSpec(inspection.inspect_node, paged=True),
    ToolSpec(query.query, paged=True, withheld=("timeout", "max_rows", "memory")),
    ToolSpec(paths.find_path),
    ToolSpec(analysis.analyse, paged=True),
    ToolSpec(vectors.find_similar, paged=True),
    ToolSpec(ask_documents),
    ToolSpec(vectors.embed),
    ToolSpec(links.suggest_links, paged=True),
    ToolSpec(links.explain_link),
    ToolSpec(align.train_aligner),
    ToolSpec(classify.classify, paged=True),
    ToolSpec(duplicates.find_duplicates, paged=True),
    ToolSpec(history.history, paged=True),
    ToolSpec(edits.add_edge),
    ToolSpec(edits.add_node),
    ToolSpec(edits.change_edge),
    ToolSpec(edits.change_node),
    ToolSpec(edits.remove_edge),
    ToolSpec(edits.remove_node),
    ToolSpec(edits.merge_nodes),
    ToolSpec(classify.write_labels),
    ToolSpec(vectors.write_vectors),
    ToolSpec(extract_text),
    ToolSpec(history.undo),
)
BY_NAME = {spec.name: spec for spec in TOOLS}


def chosen_tools(names: Sequence[str] | None, read_only: bool) -> list[ToolSpec]:
    if unknown := [name for name in names or () if name not in BY_NAME]:
        raise InputError(f"No tool is called {unknown[0]!r}. There are: {', '.join(BY_NAME)}.")
    specs = TOOLS if names is None else [BY_NAME[name] for name in dict.fromkeys(names)]
    return [spec for spec in specs if spec.effect == "reads" or not read_only]
