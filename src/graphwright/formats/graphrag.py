"""The output folder of Microsoft's GraphRAG, whose relationships name their ends by title and not by id."""

from pathlib import Path

from graphwright.formats.extraction_marks import without_extraction_marks
from graphwright.formats.options import ReadOptions
from graphwright.formats.parts import Parts, merged
from graphwright.formats.tables import parquet
from graphwright.graph.data import Attributes, GraphData


def read(path: Path, options: ReadOptions) -> GraphData:
    rows: dict[str, list[Attributes]] = {}
    for entity in _rows(path, "entities"):
        rows.setdefault(_taken(entity, "title" if "title" in entity else "name"), []).append(entity)
    parts = Parts()
    for title, namesakes in rows.items():
        # A title has a row for each type that it was given, but the relationships know only the title.
        parts.add_node(title, merged(namesakes) if len(namesakes) > 1 else namesakes[0])
    for link in _rows(path, "relationships"):
        parts.add_link(_taken(link, "source"), _taken(link, "target"), link, directed=True)
    return without_extraction_marks(parts.build())


def _rows(folder: Path, table: str) -> list[Attributes]:
    """Before version 2, each file's name began with `create_final_`."""
    file = next(folder.glob(f"create_final_{table}.parquet"), folder / f"{table}.parquet")
    frame = parquet.read_table(file).frame
    return frame.rename({"id": "uuid", "type": "entity_type"} if table == "entities" else {}, strict=False).to_dicts()


def _taken(row: Attributes, column: str) -> str:
    if column not in row:
        raise ValueError(f"a table has no column {column}")
    return str(row.pop(column) or "")
