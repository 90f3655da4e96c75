"""What extract and index did, in words. It is apart from the others so that they can be imported without LangChain."""

from graphwright.documents.indexing import Indexed
from graphwright.extraction.extract import Extraction
from graphwright.graph.text_safety import one_line
from graphwright.operations.findings import counted
from graphwright.prompts.budget import shorten
from graphwright.tools.lines import Lines, lines_of


@lines_of.register
def _extraction(result: Extraction) -> Lines:
    documents = f"{counted(result.read, 'document')} read" + f", {result.unchanged:,} unchanged" * bool(
        result.unchanged
    )
    documents += f", {len(result.skipped):,} skipped" * bool(result.skipped)
    entries = [
        one_line(f"{each.source} -[{each.relation}]-> {each.target}")
        + f"\n      {one_line(each.document)}: “{shorten(each.quote, 60)}”"
        for each in result.triples
    ]
    return Lines(
        f"{counted(len(result.triples), 'fact')}; {documents}; {counted(result.tokens, 'token')} used.", entries
    )


@lines_of.register
def _indexed(result: Indexed) -> Lines:
    sizes = f"{counted(result.documents, 'document')}, {counted(result.passages, 'passage')}"
    counts = {
        "read": result.read,
        "unchanged": result.unchanged,
        "removed": len(result.removed),
        "skipped": len(result.skipped),
    }
    done = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return Lines(f"The graph has {sizes} and {counted(result.entities, 'entity')}. Documents: {done}.", [])
