"""The main themes of some documents: communities of passages that are alike or that share names."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from graphwright.documents.chunking import sentence_spans
from graphwright.graph.algorithms import Network
from graphwright.graph.data import Indices, Links, taken
from graphwright.graph.snapshot import Snapshot
from graphwright.graph.terms import FUNCTION_WORDS
from graphwright.learning.matrices import Dense, row_sums, transposed
from graphwright.learning.ranking import scan
from graphwright.learning.retrieval.corpus import Corpus
from graphwright.learning.retrieval.words import COMPOUND, words_of
from graphwright.operations.findings import Finding, counted
from graphwright.operations.passages import among_documents, retriever_of
from graphwright.operations.quoting import passage_citation
from graphwright.operations.workspace import Workspace

_MOST_PASSAGES, _MOST_THEMES, _KEYWORDS = 5000, 8, 5
_NEIGHBOURS, _RARE = 8, 6  # a name in more passages than this ties none of them
_THEMES = re.compile(
    r"(?i)\W*((what|which)('s| is| are)?|list|give me|tell me|show me|summari[sz]e)?( the| some)?"
    r"( ?(main|key|major|top|overall|common|recurring))? ?(themes?|topics?|subjects)"
    r"( (are|do|does|is|there|in|of|across|these|this|the|all|my|our|they|it|cover(ed)?|come up|discuss(ed)?|here"
    r"|documents?|files?|folder|notes|texts?|corpus|collection|manual))*\W*"
    r"|\W*what (is|are) (this|these|the|it|they|my)( (documents?|files?|folder|notes|all))* about\W*"
)


def asks_for_themes(question: str) -> bool:
    return bool(_THEMES.fullmatch(question))


def themes(workspace: Workspace, graph: Snapshot, documents: Sequence[str]) -> Finding:
    retriever = retriever_of(workspace, graph)
    corpus, every = retriever.corpus, np.flatnonzero(among_documents(retriever.corpus, documents))
    places = every[:: len(every) // _MOST_PASSAGES + 1]
    groups = _communities(corpus, places, retriever.vectors[places])
    words = [set(each) for each in words_of(taken(corpus.texts, places), COMPOUND).to_list()]
    overall = Counter(word for own in words for word in own)
    names, entries, citations = [], [], []
    for group in range(min(total := int(groups.max()) + 1, _MOST_THEMES)):
        members = np.flatnonzero(groups == group)
        names.append(", ".join(_keywords(Counter(word for each in members for word in words[each]), overall)))
        spread = counted(len(set(taken(corpus.documents, places[members]))), "document")
        entries.append(f"{names[-1]} ({len(members) / len(places):.0%} of the passages, in {spread})")
        vectors = retriever.vectors[places[members]]
        central = int(places[members[np.argmax(vectors @ vectors.sum(axis=0))]])
        text = corpus.texts[central]
        start, end = next(sentence_spans(text, 0, len(text)), (0, len(text)))
        citations.append(passage_citation(graph, int(corpus.rows[central]), text[start:end]))
    shown = f"The {_MOST_THEMES} largest of {total}" if total > _MOST_THEMES else "The"
    return Finding(
        reading="groups of passages that are alike or share names",
        statement=f"{shown} themes, each by its most telling words:",
        entries=entries,
        nodes=[],
        value=names,
        about=[each.source for each in citations],
        citations=citations,
    )


def _communities(corpus: Corpus, places: Indices, vectors: Dense) -> Indices:
    count = min(_NEIGHBOURS, len(places) // 4 + 1)
    nearest = scan(vectors, vectors, count + 1, vectors.any(axis=1)).lists()
    alike = np.array([(row, other) for row, found in enumerate(nearest) for other, _ in found], dtype=np.int64)
    mentions = corpus.mentions[places]
    rare = mentions[:, np.flatnonzero(row_sums(transposed(mentions)) <= _RARE)]
    sources, targets = np.hstack([alike.reshape(-1, 2).T, np.array((rare @ rare.T).nonzero(), dtype=np.int64)])
    apart = sources != targets
    return Network(len(places), Links(sources[apart], targets[apart]), directed=False).communities()


def _keywords(own: Counter[str], overall: Counter[str]) -> list[str]:
    """Those that many of a group's passages have, and few of the others."""
    words = [word for word in own if len(word) > 2 and word not in FUNCTION_WORDS and not word[0].isdigit()]
    return sorted(words, key=lambda word: (-(own[word] ** 2) / overall[word], word))[:_KEYWORDS]
