"""Finding, filtering, sorting and summing up links."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from graphwright.errors import InputError
from graphwright.graph.citations import CITING
from graphwright.graph.data import Links, first_places, relation_columns, row_of
from graphwright.graph.snapshot import Snapshot
from graphwright.operations.base import MOST_RESULTS, Arguments, Node, Top
from graphwright.operations.conditions import Condition, items_of
from graphwright.operations.findings import Finding, counted, finding, shown
from graphwright.operations.node_steps import ranked
from graphwright.operations.quoting import citations_of, has_quotes
from graphwright.operations.selection import known_relation, link_values, select_links
from graphwright.operations.summaries import Summary, summarise
from graphwright.operations.workspace import Workspace


class QueryLinksArguments(Arguments):
    source: Node = Field(None, description="Only links that start at this node.")
    target: Node = Field(None, description="Only links that end at this node.")
    either_way: bool = Field(False, description="Whether to ignore the links' direction.")
    relation: str | None = Field(None, description="Only links of this relation.")
    where: list[Condition] = Field([], description="Conditions on the links' attributes.")
    report: Literal["links", "exists", "values", "highest", "lowest", Summary] = Field(
        "links", description="What to tell. highest and lowest give the links, min and max only the value."
    )
    attribute: str | None = Field(None, description="The link attribute to give, rank by or sum up.")
    keep: Top = Field(1, description="How many of the highest or lowest to give.")

    @model_validator(mode="after")
    def _an_attribute(self) -> Self:
        if self.attribute is None and self.report not in ("links", "exists", "count"):
            raise ValueError(f"To report the {self.report}, name an attribute")
        return self


def query_links(workspace: Workspace, arguments: QueryLinksArguments) -> Finding:
    graph = workspace.graph.snapshot()
    source, target = (None if end is None else graph.names.find(end) for end in (arguments.source, arguments.target))
    links, reading = _matching(graph, source, target, arguments)
    cited = citations_of(graph, [links])
    return _report(graph, links, reading, (source, target), arguments).model_copy(update={"citations": cited})


def _report(
    graph: Snapshot, links: Links, reading: list[str], given: tuple[int | None, ...], arguments: QueryLinksArguments
) -> Finding:
    report, name, value = arguments.report, arguments.attribute or "", None
    if report in ("highest", "lowest") and len(links):
        values = link_values(links, name)
        kept = ranked(dict(enumerate(values)), name, report, arguments.keep)
        links, value = links.take(np.array(kept, dtype=np.int64)), values[kept[0]] if kept else None
        reading.append(f"keep the {f'{arguments.keep} ' * (arguments.keep > 1)}{report} {name}")
    both = np.column_stack([links.sources, links.targets]).ravel()
    ends = both[first_places(both)].tolist()
    if report == "count" and not name:
        return finding(graph, [*reading, "count them"], f"{counted(len(links), 'link')}.", value=len(links), about=ends)
    if report == "exists":
        statement = f"Yes: {link_in_words(graph, links, 0)}." if len(links) else "No, there is no such link."
        return finding(graph, [*reading, "see if there is any"], statement, value=bool(len(links)), about=ends)
    if not len(links):
        return finding(graph, reading, "The graph holds no answer: there is no such link.")
    if report not in ("links", "values", "highest", "lowest"):
        summed = summarise(link_values(links, name), name, report, "link")
        return finding(graph, [*reading, summed.reading], summed.statement, value=summed.value, about=ends)
    if len(links) > MOST_RESULTS:
        raise InputError(f"{len(links):,} links match, and at most {MOST_RESULTS:,} are listed. Filter or count them.")
    entries = [link_in_words(graph, links, row) for row in range(len(links))]
    if report == "values":
        cells: Any = links.relations if name == "relation" else link_values(links, name)
        known = [cell for cell in cells if items_of(cell)]
        value = known[0] if len(known) == 1 else known or None
        statement = (
            f"The {name} is {shown(value)}:" if len(known) == 1 else f"{counted(len(known), 'link')} with a {name}:"
        )
        return finding(graph, [*reading, f"give the {name}"], statement, entries=entries, value=value, about=ends)
    others = [row for row in ends if row not in given]
    value = value if arguments.keep == 1 else None
    return finding(
        graph,
        reading,
        f"{counted(len(links), 'link')}:",
        entries=entries,
        nodes=others,
        value=value,
        about=others or ends,
    )


def link_in_words(graph: Snapshot, links: Links, row: int) -> str:
    relation, tip = links.relations[row], ">" if graph.directed else "-"
    joint = f"-[{relation}]-{tip}" if relation else f"-{tip}"
    hidden = [*relation_columns(tuple(links.columns)), *CITING * has_quotes(graph)]
    attributes = [
        f"{name}: {shown(value)[:200]}" for name, value in row_of(links.columns, row).items() if name not in hidden
    ]
    ends = graph.label(int(links.sources[row])), graph.label(int(links.targets[row]))
    return f"{ends[0]} {joint} {ends[1]}" + (f" ({'; '.join(attributes)})" if attributes else "")


def _matching(
    graph: Snapshot, source: int | None, target: int | None, arguments: QueryLinksArguments
) -> tuple[Links, list[str]]:
    relation = known_relation(graph, arguments.relation or None)
    links, directed = select_links(graph, relation, arguments.where), graph.directed and not arguments.either_way
    words = f"take the {relation} links" if relation else "take the links"
    if source is not None and target is not None:
        links = links.take(links.between(source, target, directed))
        words += (" from {} to {}" if directed else " between {} and {}").format(*map(graph.label, (source, target)))
    elif (row := target if source is None else source) is not None:
        side = "of" if not directed else "from" if source is not None else "to"
        links = links.take({"of": links.touching, "from": links.leaving, "to": links.entering}[side](row))
        words += f" {side} {graph.label(row)}"
    return links, [words, *(f"keep {condition.in_words()}" for condition in arguments.where)]
