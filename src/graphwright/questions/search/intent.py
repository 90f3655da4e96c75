"""What a question's wording says about its query, as learned from the examples."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from graphwright.array_cache import ArrayCache, Arrays
from graphwright.files import fingerprint
from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.learning import labelling
from graphwright.learning.matrices import Dense
from graphwright.models.embedding.embedder import Embedder
from graphwright.progress import note
from graphwright.prompts.examples import Example, Role, examples
from graphwright.prompts.words import DATE, NUMBER, WORD, words_of
from graphwright.questions.lexicon import Lexicon
from graphwright.questions.mentions import Mention
from graphwright.questions.search.traits import ANSWERS, INCOMING, SWAPPED, answer_of, traits_of

_ENDING = re.compile(r"\w+?([eo]rs?|ees?|ed|ing|est|s|)$")
_VERSION = "2"  # raise it whenever the features change
_TAGGED = 0.55  # the likeness from which a word is replaced by its term's role
_TERM_LIKE = 0.5
_UNSEEN_TRAIT = -6.0
_SHOWN = 8
_SAME_TRAITS = 2  # more examples of one query would show the model no other reading


class Form(NamedTuple):
    """A question with its names, values and numbers masked, and again with its terms masked too."""

    words: list[str]
    tags: list[str]

    def features(self) -> set[str]:
        words, tags = ["^", *self.words, "$"], ["^", *self.tags, "$"]
        runs = [*_runs(words, 1), *_runs(words, 2), *_runs(tags, 2), *_runs(tags, 3), *_runs(tags[:5], 4)]
        # The ending of a term's word tells its direction: follows, followed, followers.
        endings = [
            _ENDING.sub(r"*\1", word, count=1) if tag != word else word for word, tag in zip(words, tags, strict=True)
        ]
        runs += [*_runs(endings, 2), *_runs(endings, 3)]
        classes = Counter(tags) + Counter("term" for tag in tags if tag.isupper() and len(tag) > 1)
        return {*runs, *(f"{tag}#{number}" for tag, times in classes.items() for number in range(times))}


class Intent:
    """The log-odds that the query for one question has each trait."""

    def __init__(
        self,
        odds: Mapping[str, float],
        roles: Mapping[str, Role],
        examples: list[Example],
    ) -> None:
        self._odds = {trait: value for trait, value in odds.items() if trait not in (INCOMING, SWAPPED, *ANSWERS)}
        self._roles, self.odds, self.examples = roles, odds.__getitem__, examples
        self._lacking_all = sum(_trust(trait) * doubt_against(value) for trait, value in self._odds.items())
        self.doubts = cache(self._doubts)

    def answer_doubt(self, query: str) -> float:
        doubts = {answer: doubt_against(-self.odds(answer)) for answer in ANSWERS}
        if not any(role.of == "attributes" for role in self._roles.values()):  # then every fact is a node
            doubts["answer nodes"] = min(
                doubts["answer nodes"], doubts["answer text"], 1 + doubts["answer number"], doubts["answer date"]
            )
        return 0.85 * (
            doubts.get(answer_of(query, self._roles) or "", 0.5 + min(doubts.values())) - min(doubts.values())
        )

    def _doubts(self, query: str) -> tuple[float, float]:
        """For the traits that a query has, and for those that it lacks."""
        has, lacks = 0.0, self._lacking_all
        for trait in traits_of(query):
            has += _trust(trait) * doubt_against(-self._odds.get(trait, _UNSEEN_TRAIT))
            lacks -= _trust(trait) * doubt_against(self._odds.get(trait, -np.inf))
        return has, lacks


def _trust(trait: str) -> float:
    """How much the network's doubt counts. It is worst at counting steps."""
    return 0.6 if trait.startswith("step") else 0.75


@cache
def doubt_against(log_odds: float) -> float:
    """The doubt for saying no. It grows slowly where the network is very sure, since it is sometimes wrong there."""
    return float(4 * np.arcsinh(np.logaddexp(0, log_odds) / 4))


class IntentModel:
    def __init__(self, examples: Sequence[Example], embedder: Embedder, arrays: ArrayCache) -> None:
        self.lexicon, self._examples, self._embedder = Lexicon(examples, embedder), examples, embedder
        key = fingerprint(_VERSION, embedder.version, repr(examples))
        self._learned = arrays.remember("intent", key, self._learn)
        self._columns = {feature: column for column, feature in enumerate(self._learned["features"].tolist())}

    def using(self, embedder: Embedder) -> IntentModel:
        """The same model, sending a user's words to that user's own client and cache."""
        other = copy(self)
        other._embedder, other.lexicon = embedder, self.lexicon.using(embedder)
        return other

    def read(self, question: str, mentions: Sequence[Mention], roles: Mapping[str, Role], follows_up: bool) -> Intent:
        for mention in reversed(mentions):
            if mention.weight > 0.5 and (mention.number is None or (mention.rows and mention.is_id)):
                mask = "V" if mention.values and not mention.rows and mention.is_shared else "X"
                question = f"{question[: mention.start].lower()} {mask} {question[mention.end :]}"
        features = self._features(self._forms([question], roles), self._columns)
        odds = labelling.log_odds(self._learned, features)[0]
        near = self._learned["places"] @ _place(self._learned, features)[0]
        chosen: list[Example] = []
        seen: Counter[frozenset[str]] = Counter()
        for example in (self._examples[row] for row in np.argsort(-near, kind="stable")[: 20 * _SHOWN]):
            seen[traits := frozenset(traits_of(example.query))] += 1
            if seen[traits] <= _SAME_TRAITS and not example.query.startswith(
                ("sql",) if follows_up else ("sql", "those")
            ):
                chosen.append(example)
        return Intent(
            dict(zip(self._learned["traits"].tolist(), odds.tolist(), strict=True)),
            roles,
            chosen[:_SHOWN][::-1],
        )

    def _learn(self) -> Arrays:
        note("Learning from the example questions, once for this embedding model.")
        graphs: dict[int, list[Example]] = {}
        for example in self._examples:
            graphs.setdefault(id(example.roles), []).append(example)
        # The lexicon knows these very examples, so with its help they would look easier than new questions do.
        forms = [
            form
            for each in graphs.values()
            for form in self._forms(list(map(_masked, each)), each[0].roles, second_hand=False)
        ]
        uses = Counter(feature for form in forms for feature in form.features())
        columns = {feature: column for column, feature in enumerate(sorted(each for each in uses if uses[each] > 2))}
        features = self._features(forms, columns)
        found = [traits_of(each.query) for each in self._examples]
        traits = sorted(set().union(*found))
        rows = zip(self._examples, found, strict=True)
        labels = np.array(
            [
                [*(trait in own for trait in traits), _incoming(each), _swapped(each), *_answers(each)]
                for each, own in rows
            ],
            dtype=np.float32,
        )
        traits += [INCOMING, SWAPPED, *ANSWERS]
        weights = labelling.train(features, labels)
        return weights | {
            "features": np.array(list(columns)),
            "traits": np.array(traits),
            "places": _place(weights, features),
        }

    def _forms(self, questions: Sequence[str], roles: Mapping[str, Role], second_hand: bool = True) -> list[Form]:
        texts = [
            [
                word if word in ("X", "V", "N") else word.lower()
                for word in WORD.findall(NUMBER.sub(" N ", DATE.sub(" N ", question)))
            ]
            for question in questions
        ]
        for term in (each for each in map(words_of, roles) if " " in each):  # one term is one word
            texts = [
                f" {' '.join(text)} ".replace(f" {term} ", f" {term.replace(' ', '_')} ").split() for text in texts
            ]
        words = list({word: None for text in texts for word in text if word.islower() and word not in FUNCTION_WORDS})
        tags = {word: "WORD" for word in words if self.lexicon.weight(word) > _TERM_LIKE}
        terms, likenesses = list(roles), self.lexicon.likeness if second_hand else self.lexicon.cosines
        for word, likeness in zip(words, likenesses(list(map(words_of, words)), terms), strict=True):
            if likeness.max(initial=0) > (_TAGGED if word in tags else 0.85):
                role = roles[terms[likeness.argmax()]]
                tags[word] = f"{role.of.removeprefix('directed ')} {role.type}".upper().replace(" ", "_")
        return [Form(text, [tags.get(word, word) for word in text]) for text in texts]

    def _features(self, forms: Sequence[Form], columns: Mapping[str, int]) -> Dense:
        bags = np.zeros((len(forms), len(columns)), dtype=np.float32)
        for row, form in enumerate(forms):
            bags[row, [columns[feature] for feature in form.features() if feature in columns]] = 1
        return np.hstack([bags, 3 * self._embedder.embed([" ".join(form.words) for form in forms])])


_LEARNED: dict[str, IntentModel] = {}
_LEARNING = Lock()


def intent_model(embedder: Embedder, arrays: ArrayCache) -> IntentModel:
    """It holds nothing of any graph, so one for each embedding model serves the whole process."""
    with _LEARNING:
        if embedder.version not in _LEARNED:
            _LEARNED[embedder.version] = IntentModel(examples(), embedder, arrays)
        return _LEARNED[embedder.version].using(embedder)


def _place(weights: Arrays, features: Dense) -> Dense:
    """Where the network puts a question: near those that have a like query."""
    hidden = np.maximum(features @ weights["inner"], 0)
    return np.asarray(hidden / np.maximum(np.linalg.norm(hidden, axis=1, keepdims=True), 1e-9), dtype=np.float32)


def _runs(items: Sequence[str], size: int) -> list[str]:
    return [" ".join(items[start : start + size]) for start in range(len(items) - size + 1)]


def _masked(example: Example) -> str:
    question = example.question
    names = re.findall(r'(nodes\(|only\(|search\(|about\(|[=s] )?"([^"]*)"', example.query)
    for before, name in sorted(names, key=lambda each: -len(each[1])):
        if before in ("", "= "):
            question = re.sub(
                rf"(?i)(?<!\w){re.escape(name)}{'s?' * bool(before)}(?!\w)", "V" if before else "X", question
            )
    return question


def _incoming(example: Example) -> bool | None:
    terms = re.findall(r"\w+", re.sub(r'"[^"]*"', "", example.query))
    directed = "links" in terms or any(example.roles.get(term) == Role("directed relations") for term in terms)
    return INCOMING in terms if directed and terms[0] in ("node", "nodes", "those", "common") else None


def _answers(example: Example) -> list[bool | None]:
    answer = answer_of(example.query, example.roles)
    return [None if answer is None else answer == each for each in ANSWERS]


def _swapped(example: Example) -> bool | None:
    if not (pair := re.match(r'(?!node|common)\w+\("([^"]*)", "([^"]*)"', example.query)):
        return None
    return example.question.find(pair[1]) > example.question.find(pair[2])
