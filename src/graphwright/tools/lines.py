"""Results in words: a heading, and an entry for each item. Tools show a page of them and the command shows all."""

from collections import defaultdict
from collections.abc import Sequence
from functools import singledispatch
from typing import Any, NamedTuple

from graphwright.graph.text_safety import one_line
from graphwright.graph.values import as_text
from graphwright.operations.align import Alignment
from graphwright.operations.classify import Classification
from graphwright.operations.describe import Description, Kind
from graphwright.operations.duplicates import Duplicates
from graphwright.operations.edits import Edited
from graphwright.operations.findings import Finding, counted
from graphwright.operations.history import ChangeMade, History, StepMade, Update
from graphwright.operations.link_results import NamedLink
from graphwright.operations.links import Suggestions
from graphwright.operations.query import QueryResult
from graphwright.operations.quoting import Citation
from graphwright.operations.teaching import Lessons
from graphwright.operations.vectors import Embedding, Matches, PassageMatch
from graphwright.prompts.budget import shorten
from graphwright.queries.catalog import BOTH_WAYS
from graphwright.queries.syntax import as_typed
from graphwright.questions.results import Answered
from graphwright.tools.text_table import TextTable

READING = "Read as: "
_LISTED = 20
_QUOTED = 8
_SIGNS = {"add": "+", "change": "~", "remove": "-"}


class Lines(NamedTuple):
    heading: str
    entries: Sequence[str]


def arrow(link: NamedLink) -> str:
    """In the form that `parse_links` reads."""
    return one_line(f"{link.source_name} {_joint(link.relation)} {link.target_name}")


def _joint(relation: str | None) -> str:
    return f"-[{relation}]->" if relation else "->"


def listed(items: list[str]) -> str:
    more = f", and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return ", ".join(shorten(item, 40) for item in items[:_LISTED]) + more


@singledispatch
def lines_of(result: object) -> Lines:
    raise TypeError(f"No wording is registered for {type(result).__name__}.")


@lines_of.register
def _description(result: Description) -> Lines:
    links = counted(result.edges, "directed link" if result.directed else "undirected link")
    by_kind = len(result.kinds) > 1
    naming = [] if by_kind else [f"Name: {listed(result.name) or 'the id'}", f"Text: {listed(result.text) or 'none'}"]
    blocks = {
        "Kinds": _block([_kind(name, kind) for name, kind in result.kinds.items()]) if by_kind else "",
        "Node attributes": "" if by_kind else _typed(result.node_attributes),
        "Link attributes": _typed(result.edge_attributes),
        "Relations": _joins(result)
        if by_kind
        else listed([f"{name} ({count:,})" for name, count in result.relations.items()]),
        "Most linked": listed([f"{hub.name} ({hub.links:,})" for hub in result.hubs]),
        "Nodes without links": f"{result.isolated_nodes:,}" if result.isolated_nodes else "",
        "Links that a model added and nobody approved": f"{result.unapproved_edges:,}"
        if result.unapproved_edges
        else "",
        "Tables for queries": _tables(result),
    }
    entries = [f"{name}:{'' if text[0].isspace() else ' '}{text}" for name, text in blocks.items() if text]
    return Lines(f"{counted(result.nodes, 'node')}, {links}.", "\n".join([*naming, *entries]).split("\n"))


def _block(lines: list[str]) -> str:
    more = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    return "".join(f"\n  {one_line(line)}" for line in [*lines[:_LISTED], *more])


def _typed(attributes: dict[str, str]) -> str:
    return listed([f"{name} ({kind})" for name, kind in attributes.items()])


def _kind(name: str, kind: Kind) -> str:
    parts = [f"name: {listed(kind.name) or 'the id'}", f"text: {listed(kind.text) or 'none'}"]
    return "; ".join([f"{name} ({kind.nodes:,})", *parts, f"attributes: {_typed(kind.attributes) or 'none'}"])


def _joins(result: Description) -> str:
    pairs = defaultdict(list)
    for join in result.joins:
        ends = (" -> " if result.directed else " -- ").join(kind or "no kind" for kind in (join.source, join.target))
        pairs[join.relation or "no relation"].append(f"{ends} ({join.links:,})")
    return _block([f"{relation}: {listed(kinds)}" for relation, kinds in pairs.items()])


def _tables(result: Description) -> str:
    def column(table: str, name: str) -> str:
        other = result.references.get(f"{table}.{name}")
        return f"{as_typed(name)} -> {as_typed(other)}" if other else as_typed(name)

    tables = [
        f"{as_typed(name)}({listed([column(name, each) for each in own])})" for name, own in result.tables.items()
    ]
    others = [
        *(["RELATION_links: the links of one relation"] if result.relations else []),
        *([] if result.directed else [f"{BOTH_WAYS}: each link from both of its ends"]),
    ]
    return _block(tables) + _block(others)


@lines_of.register
def _query(result: QueryResult) -> Lines:
    table = TextTable(result.columns, result.rows)
    notes = [f"Note: {one_line(note)}" for note in result.notes]
    return Lines("\n".join([*notes, *_quotes(result.citations), table.heading]), table)


@lines_of.register
def _finding(result: Finding) -> Lines:
    return Lines(f"{READING}{result.reading}.\n{result.statement}", [*result.entries, *_quotes(result.citations)])


@lines_of.register
def _answered(result: Answered) -> Lines:
    if not result.is_table:
        return _finding(result)
    table, said = TextTable(result.columns, result.rows), _finding(result)
    lines = [f"{READING}{result.reading}.", *said.entries, result.statement, table.header]
    return Lines("\n".join(lines), table)


@lines_of.register
def _lessons(result: Lessons) -> Lines:
    entries = [f"{term} means {meaning}" for term, meaning in result.terms.items()]
    entries += [f"{question} is answered by: {one_line(sql)}" for question, sql in result.questions.items()]
    return Lines(f"{counted(len(result.terms), 'term')} and {counted(len(result.questions), 'question')}.", entries)


def _place(found: Citation | PassageMatch) -> str:
    return one_line(found.document) + (f", page {found.page}" if found.page else "")


def _quotes(citations: list[Citation]) -> list[str]:
    quotes = list(dict.fromkeys(f"{_place(each)}: “{shorten(each.quote, 80)}”" for each in citations))
    more = [f"({len(quotes) - _QUOTED:,} more quotes are not shown.)"] if len(quotes) > _QUOTED else []
    return [*quotes[:_QUOTED], *more]


@lines_of.register
def _duplicates(result: Duplicates) -> Lines:
    entries = [
        f"{each.score:.2f}  {each.keep_name} = {each.other_name}\n      {one_line(' '.join(each.evidence))}"
        for each in result.duplicates
    ]
    more = [f"({counted(result.more, 'more pair')} not shown.)"] * bool(result.more)
    return Lines("Nodes that may be the same:" if entries else "No two nodes look the same.", entries + more)


@lines_of.register
def _embedding(result: Embedding) -> Lines:
    blank = (
        f" {result.without_text:,} have nothing to go by, and their vectors are zero." if result.without_text else ""
    )
    size = f"{counted(result.nodes, 'node')} in {result.dimensions} dimensions"
    return Lines(f"Embedded {size}, by {_space(result)}.{blank}{_written(result.step)}", [])


def _space(result: Embedding | Matches) -> str:
    text, weight = f"text ({result.model})", result.structure_weight
    return text if not weight else "structure" if weight == 1 else f"{text} and {weight:.0%} structure"


def _written(step: int | None) -> str:
    return f" They are written to the nodes, as step {step}." if step else ""


@lines_of.register
def _matches(result: Matches) -> Lines:
    several = len({match.query for match in result.matches}) > 1
    if passages := [match for match in result.matches if isinstance(match, PassageMatch)]:
        return Lines(
            "Best passages, by their words, their meaning and the names that they share:",
            [
                f"{f'[{each.query}] ' if several else ''}{each.score:.2f}  {_place(each)}: {one_line(each.name)}"
                f"\n      {one_line(each.text)}"
                for each in passages
            ],
        )
    entries = [
        f"{f'[{match.query}] ' if several else ''}{match.score:.2f}  {match.name}"
        + (match.text and f": {shorten(match.text, 20)}")
        + "".join(f"\n      {one_line(fact.text)}" for fact in match.evidence or [])
        for match in result.matches
    ]
    measure = "the aligner's chance" if result.aligned and not result.like else f"the cosine of {_space(result)}"
    measure = measure if result.aligned or result.like else f"their words and {measure}"
    among = f" among the kind {one_line(result.kind)}" if result.kind else ""
    heading = f"{f'Nodes most like {result.like}' if result.like else 'Best matches'}{among}, by {measure}:"
    return Lines(heading if entries else f"No node{among} matches.", entries)


@lines_of.register
def _alignment(result: Alignment) -> Lines:
    text = f"{result.fine_tuned}, fine-tuned" if result.fine_tuned else f"a head on {result.embedding_model}"
    heading, figures = f"Aligned a GNN and {text}, in {counted(len(result.rounds), 'round')}.", result.figures
    if not figures:
        return Lines(f"{heading} The graph is too small to hold nodes out, so there are no figures.", [])
    if result.method == "latent":
        return Lines(
            f"{heading}\nMean reciprocal rank of {result.held_out:,} held-out nodes:",
            [
                f"{side.replace('_', ' ')}: {figures[side]:.3f}, unaligned {figures[f'plain_{side}']:.3f}"
                for side in ("without_text", "with_text")
            ],
        )
    rows = [
        f"{number:>5}  {each['text']:.3f}  {each['gnn']:.3f}  {each['together']:.3f}"
        + "  kept" * (number == result.best_round)
        for number, each in enumerate(result.rounds)
    ]
    about = f"Accuracy on {result.held_out:,} held-out labels. In round 0 each learns alone."
    return Lines(f"{heading}\n{about}\nround   text    GNN   both", rows)


@lines_of.register
def _classification(result: Classification) -> Lines:
    counts = listed([f"{name} ({count:,})" for name, count in result.counts.items()])
    parts = [
        f"Labelled {counted(len(result.predictions), 'node')}{counts and f': {counts}'}.{_written(result.step)}",
        result.accuracy is not None and f"Held-out examples are labelled rightly {result.accuracy:.0%} of the time.",
        result.note,
    ]
    entries = [one_line(f"{each.confidence:.2f} {each.name}: {as_text(each.label)}") for each in result.predictions]
    return Lines("\n".join(part for part in parts if part), entries)


@lines_of.register
def _suggestions(result: Suggestions) -> Lines:
    several = len({link.query for link in result.links}) > 1
    entries = [
        (f"[{link.query}] " if several else "")
        + f"{link.score if link.confidence is None else link.confidence:.2f}  {arrow(link)}"
        + "".join(f"\n      {one_line(fact.text)}" for fact in link.evidence or [])
        for link in result.links
    ]
    if not entries:
        return Lines(
            "No link was found to suggest. Those that exist, or do not fit the kinds of node, are left out.", []
        )
    heading = (
        "Pairs that share most, with their score:"
        if result.ranker == "shared"
        else "Likeliest missing links, with their confidence:"
    )
    return Lines("\n".join(filter(None, [result.note, heading])), entries)


@lines_of.register
def _link(result: NamedLink) -> Lines:
    return Lines(f"Added {arrow(result)}.", [])


@lines_of.register
def _step(result: StepMade) -> Lines:
    counts = ", ".join(f"{what}: {count:,}" for what, count in result.counts.items())
    about = (
        f"undoes step {result.undoes}"
        if result.undoes
        else one_line(f"by {result.origin}" + (result.reason and f", {result.reason}"))
    )
    about += " (undone)" if result.undone else ""
    heading = f"Step {result.step}, {result.time.astimezone():%Y-%m-%d %H:%M}, {about}{counts and f'; {counts}'}"
    more = [f"  and {len(result.changes) - _LISTED:,} more"] if len(result.changes) > _LISTED else []
    rejected = [
        "  rejected " + one_line(f"{result.names[each.source]} {_joint(each.relation)} {result.names[each.target]}")
        for each in result.decisions
        if not each.accepted
    ]
    return Lines(heading, [*(_change(each, result.names) for each in result.changes[:_LISTED]), *more, *rejected])


@lines_of.register
def _edited(result: Edited) -> Lines:
    return Lines(one_line(f"Done, as step {result.step}: {result.summary}."), _step(result).entries)


def _change(change: ChangeMade, names: dict[Any, str]) -> str:
    ends = names[change.source], _joint(change.relation), names[change.target]
    what = names[change.node] if change.what == "node" else " ".join(ends)
    before, after = (
        {name: shorten(as_text(value), 15) for name, value in (side or {}).items()}
        for side in (change.before, change.after)
    )
    differing = [name for name in before | after if change.action == "change" and before.get(name) != after.get(name)]
    details = listed([f"{name}: {before.get(name, 'none')} => {after.get(name, 'none')}" for name in differing])
    return f"  {_SIGNS[change.action]} " + one_line(f"{what} {details and f'({details})'}")


@lines_of.register
def _history(result: History) -> Lines:
    entries = ["\n".join([heading, *changes]) for heading, changes in map(_step, result.steps)]
    earlier = [f"({counted(result.earlier, 'earlier step')} not shown.)"] if result.earlier else []
    return Lines("Edits, newest first:" if entries else "There are no edits.", entries + earlier)


@lines_of.register
def _update(result: Update) -> Lines:
    heading, changes = _step(result.step) if result.step else Lines("Nothing has changed.", [])
    return Lines(heading, [*changes, *(f"Kept: {one_line(conflict)}" for conflict in result.conflicts)])
