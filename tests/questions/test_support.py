"""Matching a question's words to a graph's terms."""

import pytest
from support.asking import office
from support.fakes import WordCounts

import graphwright as gw
from graphwright.agent.conductor import LONGEST_QUESTION
from graphwright.models.embedding.embedder import Embedder
from graphwright.prompts.examples import examples
from graphwright.questions.lexicon import Lexicon
from graphwright.questions.search.support import Support
from graphwright.questions.vocabulary import Vocabulary


@pytest.mark.parametrize("filler", ["a ", "age ", "person "])
def test_the_longest_question_may_have_any_number_of_words(filler):
    lexicon = Lexicon(examples()[:20], Embedder(WordCounts(512), None, False))
    question = (filler * LONGEST_QUESTION)[: LONGEST_QUESTION - 10] + " budget"
    support = Support(question, [], Vocabulary(gw.Graph(office()).snapshot()), lexicon)
    assert support.explained(("age", "budget", "person")) > support.explained(("age", "person"))
