"""Putting each document's facts into the graph, in place of those that it had before."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from graphwright.extraction.catalogue import ACTION
from graphwright.extraction.corrections import Corrections
from graphwright.extraction.entities import Entities, Profile, full_names, profiles_of
from graphwright.extraction.reading import Fact
from graphwright.extraction.wordings import Wordings
from graphwright.graph.citations import Source, sources_of, with_sources
from graphwright.graph.data import KIND, USUAL_KINDS, Link, NodeId, find_column, row_of
from graphwright.graph.editor import ALIASES, Editor
from graphwright.graph.journal import DocumentRead, LinkChange
from graphwright.graph.naming import USUAL_TEXTS
from graphwright.graph.origins import APART, EXTRACTED, ORIGIN, is_mark, mark_in
from graphwright.graph.passages import DOCUMENT, PASSAGE, has_passages
from graphwright.graph.standing import standing
from graphwright.graph.text_safety import one_line
from graphwright.graph.values import items_of
from graphwright.operations.workspace import Workspace
from graphwright.progress import note

_QUOTES_IN_A_DESCRIPTION = 3
_MOST_SOURCES = 50  # on one link, since the history holds all of them again for each that is added


class Stated(NamedTuple):
    link: Link
    quote: str


class Builder:
    """It reads the graph once, and then keeps its own indexes, so that a document costs the same in any graph."""

    def __init__(self, workspace: Workspace, open_relations: bool) -> None:
        self._workspace, graph = workspace, workspace.graph.snapshot()
        columns = graph.nodes.columns
        self._name, self._kind = next(iter(graph.texts.name_columns), "name"), find_column(columns, USUAL_KINDS) or KIND
        self._text = (None if has_passages(graph) else find_column(columns, USUAL_TEXTS)) or "description"
        self._entities = Entities(workspace.models.embedder)
        self._wordings = Wordings(graph.relation_counts, workspace.models.embedder) if open_relations else None
        self._pairs: dict[str, dict[tuple[NodeId, NodeId], None]] = defaultdict(dict)  # by document
        has_own_origins = any(cell is not None and not is_mark(cell) for cell in columns.get(ORIGIN, ()))
        self._origin = APART + ORIGIN if has_own_origins else ORIGIN
        steps = standing(workspace.graph.storage.steps())
        self._corrections = Corrections(
            each for each in steps if not each.step.origin.endswith(ACTION) and not each.step.is_update
        )
        self.steps: list[int] = []
        for row, node in enumerate(graph.nodes.ids):
            own = row_of(columns, row)
            if has_passages(graph) and own.get(KIND) in (DOCUMENT, PASSAGE):  # named as their subjects are
                continue
            names = [graph.texts.names[row], *items_of(own.get(ALIASES))]
            if mark_in(own) == EXTRACTED and node in self._corrections.edited_nodes:
                names.append(node)  # it may have been renamed, and its id is what the documents call it
            profile = self._entities.know(node, map(str, names), str(own.get(self._kind, "")))
            if mark_in(own) != EXTRACTED and graph.texts.descriptions[row]:
                profile.said.append(graph.texts.descriptions[row])
        for link in graph.each_link():
            self._index(link, *(graph.texts.names[graph.nodes.rows[end]] for end in link[:2]))

    def stated_in(self, document: DocumentRead) -> list[Stated]:
        links = (
            link for pair in self._pairs[document.key] for link in self._workspace.graph.storage.links_between(*pair)
        )
        return [
            Stated(link, each["quote"])
            for link in links
            for each in sources_of(link.attributes)
            if each["document_key"] == document.key
        ]

    def name_of(self, node: NodeId) -> str:
        return str((self._workspace.graph.storage.node(node) or {}).get(self._name, node))

    def add(self, document: DocumentRead, facts: Sequence[Fact]) -> None:
        """One step for the document, and one after it for each new spelling of a name, so that each can be undone."""
        fuller = full_names(facts)
        facts = [
            fact._replace(source=fuller.get(fact.source, fact.source), target=fuller.get(fact.target, fact.target))
            for fact in facts
        ]
        facts = [
            fact
            for fact in facts
            if not any(map(self._corrections.has_removed_a_node_called, (fact.source, fact.target)))
        ]
        nodes: dict[str, NodeId] = {}
        variants: list[tuple[str, NodeId, NodeId]] = []
        with self._workspace.edit(ACTION, one_line(document.name)) as edit:
            edit.document, cited = document, self.stated_in(document)
            touched = self._withdraw(edit, document)
            for name, profile in profiles_of(facts).items():
                known = self._entities.find(name, profile)
                nodes[name] = (
                    known
                    if known is not None and self._entities.goes_by(known, name)
                    else self._new(edit, name, profile)
                )
                if known is None:
                    self._entities.know(nodes[name], [name], profile.kind)
                elif nodes[name] != known:
                    variants.append((name, known, nodes[name]))
            self._unquote(edit, touched)
            merged = {other: keep for _, keep, other in variants}
            for fact in (fact for fact in facts if nodes[fact.source] != nodes[fact.target]):
                link = self._link_for(edit, fact, nodes[fact.source], nodes[fact.target])
                source, target = (merged.get(end, end) for end in link[:2])
                if not self._corrections.has_removed(Link(source, target, link.attributes)):
                    self._state(edit, document, fact, link)
            self._tidy(edit, [*touched, *(node for node in nodes.values() if not edit.storage.links_of(node))])
        self._tell_of_what_stays(document, cited)
        self.steps += [edit.step.number] if edit.step else []
        for name, keep, other in variants:
            if self._workspace.graph.storage.node(other) is not None:
                self._merge(document, name, keep, other)

    def _is_extracted_only(self, link: Link) -> bool:
        return mark_in(link.attributes) == EXTRACTED and not self._corrections.has_edited(link)

    def _tell_of_what_stays(self, document: DocumentRead, cited: list[Stated]) -> None:
        storage = self._workspace.graph.storage
        for link in (each.link for each in cited if self._corrections.has_edited(each.link)):
            if any(
                each.relation == link.relation and not sources_of(each.attributes)
                for each in storage.links_between(*link[:2])
            ):
                fact = f"{self.name_of(link.source)} {link.relation} {self.name_of(link.target)}"
                note(f"{document.name} does not say “{fact}”, which stays because it was edited.")

    def _withdraw(self, edit: Editor, document: DocumentRead) -> dict[NodeId, set[str]]:
        """The nodes that lose a mention, with its quotes. A link that the user made or edited loses only those."""
        touched: dict[NodeId, set[str]] = defaultdict(set)
        for link in {repr(each.link): each.link for each in self.stated_in(document)}.values():
            own = [each for each in sources_of(link.attributes) if each["document_key"] == document.key]
            others = [each for each in sources_of(link.attributes) if each not in own]
            stays = others or not self._is_extracted_only(link)
            edit.apply(LinkChange(*link, with_sources(link.attributes, others) if stays else None))
            for end in link[:2]:
                touched[end].update(one_line(source["quote"]) for source in own)
        self._pairs.pop(document.key, None)
        for node, quotes in touched.items():  # what the old version said is no evidence against the new one
            profile = self._entities.profiles[node]
            profile.said, profile.births = [quote for quote in profile.said if one_line(quote) not in quotes], {}
        return touched

    def _unquote(self, edit: Editor, withdrawn: dict[NodeId, set[str]]) -> None:
        for node, quotes in withdrawn.items():
            lines = str((edit.storage.node(node) or {}).get(self._text, "")).splitlines()
            if quotes.intersection(lines):
                edit.change_node(node, {self._text: "\n".join(line for line in lines if line not in quotes) or None})

    def _tidy(self, edit: Editor, touched: Iterable[NodeId]) -> None:
        """A node that no quote describes any more takes others from its links, or goes if it has none."""
        for node in touched:
            if self._text in (own := edit.storage.node(node) or {}):
                continue
            if links := edit.storage.links_of(node):
                quotes = [one_line(source["quote"]) for link in links for source in sources_of(link.attributes)]
                edit.change_node(node, {self._text: _description([], quotes)})
            elif mark_in(own) == EXTRACTED and node not in self._corrections.edited_nodes:
                edit.remove_node(node)
                self._entities.forget(node)

    def _new(self, edit: Editor, name: str, profile: Profile) -> NodeId:
        ids = (name if number == 1 else f"{name} ({number})" for number in count(1))
        node = next(each for each in ids if edit.storage.node(each) is None)
        edit.add_node(node, {self._name: name, self._kind: profile.kind, self._origin: EXTRACTED})
        return node

    def _link_for(self, edit: Editor, fact: Fact, source: NodeId, target: NodeId) -> Link:
        relation, layout = (
            self._wordings.name_for(fact.relation) if self._wordings else fact.relation,
            edit.storage.link_layout,
        )
        return Link(source, target, {layout.relation: relation, layout.name_for(ORIGIN): EXTRACTED})

    def _state(self, edit: Editor, document: DocumentRead, fact: Fact, link: Link) -> None:
        stated = Source(document=document.name, quote=fact.quote, document_key=document.key)
        self._cite(edit, link, [stated], fact.source, fact.target)
        for node in link[:2]:
            own = edit.storage.node(node) or {}
            if mark_in(own) == EXTRACTED or self._text not in own:
                edit.change_node(
                    node, {self._text: _description(str(own.get(self._text, "")).splitlines(), [one_line(fact.quote)])}
                )

    def _cite(self, edit: Editor, link: Link, sources: list[Source], *names: str) -> None:
        """Add the link, or its sources to the one that says the same."""
        same = (
            each
            for each in edit.storage.links_between(*link[:2])
            if (each.relation or "").casefold() == (link.relation or "").casefold()
        )
        old = next((each for each in same if len(sources_of(each.attributes)) < _MOST_SOURCES), None)
        known = sources_of(old.attributes) if old else []
        new = [each for each in sources if each["document_key"] not in {other["document_key"] for other in known}]
        after = Link(*(old or link)[:2], with_sources((old or link).attributes, known + new))
        edit.apply(LinkChange(*after[:2], old.attributes if old else None, after.attributes))
        self._index(Link(*link[:2], with_sources(link.attributes, sources)), *names)

    def _index(self, link: Link, source_name: str, target_name: str) -> None:
        sources, profiles = sources_of(link.attributes), self._entities.profiles
        for source in sources:
            self._pairs[source["document_key"]][link[:2]] = None
        kinds = [profiles[end].kind if end in profiles else None for end in link[:2]]
        if link.source in profiles:
            profiles[link.source].learn(
                link.relation or "", target_name, kinds[1], sources[0]["quote"] if sources else None
            )
        if link.target in profiles:
            profiles[link.target].learn(link.relation or "", source_name, kinds[0], None)

    def _merge(self, document: DocumentRead, name: str, keep: NodeId, other: NodeId) -> None:
        storage = self._workspace.graph.storage
        if storage.node(keep) is None:  # only the old version of this document spoke of it
            self._entities.know(other, [name], (storage.node(other) or {}).get(self._kind))
            return
        with self._workspace.edit(
            "merge_nodes", f"{name} in {one_line(document.name)} is {self.name_of(keep)}"
        ) as edit:
            for link in storage.links_of(other):
                edit.apply(LinkChange(*link, None))
                self._pairs[document.key].pop(link[:2], None)
                ends = [keep if end == other else end for end in link[:2]]
                if ends[0] != ends[1]:
                    self._cite(
                        edit,
                        Link(ends[0], ends[1], link.attributes),
                        sources_of(link.attributes),
                        *map(self.name_of, ends),
                    )
            edit.change_node(other, {self._origin: None})
            edit.merge_nodes(keep, other)
        self._entities.know(keep, [name], None)
        self.steps += [edit.step.number] if edit.step else []


def _description(lines: list[str], quotes: list[str]) -> str | None:
    """The lines that it has, which may be the user's, and new quotes while there is room."""
    new = [quote for quote in dict.fromkeys(quotes) if quote not in lines]
    return "\n".join(lines + new[: max(_QUOTES_IN_A_DESCRIPTION - len(lines), 0)]) or None
