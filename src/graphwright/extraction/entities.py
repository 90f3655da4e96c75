"""Which node a name in a document stands for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from graphwright.extraction.reading import Fact
from graphwright.graph.data import NodeId
from graphwright.graph.names import fold, may_be_one
from graphwright.graph.sameness import name_key
from graphwright.models.embedding.embedder import Embedder
from graphwright.prompts.words import words_of

_SAME_PERSON = 0.3  # the cosine of what is said about two people, from which they may be one
_NAMESAKES_COMPARED = 20


@dataclass
class Profile:
    """What is known of a node, or what one document says of a name."""

    kind: str | None
    said: list[str] = field(default_factory=list)  # sentences in which it is the source of a fact
    company: set[str] = field(default_factory=set)  # the keys of the names that it is linked with
    births: dict[str, set[str]] = field(default_factory=dict)  # by the kind of the target

    def learn(self, relation: str, other: str, other_kind: str | None, quote: str | None) -> None:
        """A fact, with its quote if this is its source."""
        self.company.add(name_key(other))
        if quote and quote not in self.said and len(self.said) < 3:
            self.said.append(quote)
        if quote and {"born", "birth"} & set(words_of(relation).split()):
            self.births.setdefault(other_kind or "", set()).update(name_key(other).split())


def profiles_of(facts: Sequence[Fact]) -> dict[str, Profile]:
    found: dict[str, Profile] = {}
    for fact in facts:
        found.setdefault(fact.source, Profile(fact.source_kind)).learn(
            fact.relation, fact.target, fact.target_kind, fact.quote
        )
        found.setdefault(fact.target, Profile(fact.target_kind)).learn(
            fact.relation, fact.source, fact.source_kind, None
        )
    return found


def full_names(facts: Sequence[Fact]) -> dict[str, str]:
    """Within one document, Curie is Marie Curie if that is the only person whose name begins or ends so."""
    profiles, fuller = profiles_of(facts), defaultdict(list)
    for name in (name for name, profile in profiles.items() if profile.kind == "person" and " " in name):
        for part in {name.split()[0], name.split()[-1]}:
            fuller[part].append(name)
    return {
        name: fuller[name][0]
        for name, profile in profiles.items()
        if profile.kind == "person" and len(fuller[name]) == 1
    }


class Entities:
    """The graph's nodes by their names and aliases."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._by_key: dict[str, dict[NodeId, None]] = defaultdict(dict)
        self._spellings: dict[NodeId, set[str]] = defaultdict(set)
        self.profiles: dict[NodeId, Profile] = {}

    def know(self, node: NodeId, names: Iterable[str], kind: str | None) -> Profile:
        for name in names:
            self._by_key[name_key(name)][node] = None
            self._spellings[node].add(name)
        return self.profiles.setdefault(node, Profile(kind))

    def forget(self, node: NodeId) -> None:
        for name in self._spellings.pop(node, ()):
            self._by_key[name_key(name)].pop(node, None)
        self.profiles.pop(node, None)

    def goes_by(self, node: NodeId, name: str) -> bool:
        return any(fold(name) == fold(each) and may_be_one(name, each) for each in self._spellings[node])

    def find(self, name: str, profile: Profile) -> NodeId | None:
        """Of several, one that has this very spelling, and then the one with most in common."""
        namesakes = list(self._by_key.get(name_key(name), ()))[-_NAMESAKES_COMPARED:]
        namesakes = [node for node in namesakes if any(may_be_one(name, each) for each in self._spellings[node])]
        possible = [node for node in namesakes if not self._differ(name, self.profiles[node], profile)]
        return max(
            possible,
            key=lambda node: (self.goes_by(node, name), len(self.profiles[node].company & profile.company)),
            default=None,
        )

    def _differ(self, name: str, first: Profile, second: Profile) -> bool:
        """Two people with one name differ in their birth, or have nothing in common, neither links nor subject."""
        kinds = {fold(first.kind or ""), second.kind}
        if name_key(name) in second.company or (kinds == {"person", "place"} and " " not in name):
            return True  # a fact links the two spellings, or Jordan is a country here and a player there
        if "person" not in kinds:
            return False
        if any(not first.births[kind] & second.births[kind] for kind in first.births.keys() & second.births.keys()):
            return True
        if first.company & second.company or not first.said or not second.said:
            return False
        one, other = self._embedder.embed([" ".join(each.said).replace(name, "X") for each in (first, second)])
        return float(one @ other) < _SAME_PERSON
