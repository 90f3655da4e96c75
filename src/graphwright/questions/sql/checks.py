"""Whether a query accounts for the values, numbers and words of its question, and has none of its own."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sqlglot import exp

from graphwright.graph.names import fold
from graphwright.graph.terms import singular
from graphwright.prompts.words import MONTHS
from graphwright.queries.syntax import literal
from graphwright.questions import cues
from graphwright.questions.coverage import check_coverage
from graphwright.questions.linking import Linked, Term
from graphwright.questions.mentions import Mention
from graphwright.questions.problems import Problem, left_out
from graphwright.questions.schema import Field
from graphwright.questions.sql.operation_checks import check_operations
from graphwright.questions.sql.scopes import COMPARISONS, Scope, bound_of, number_of, reference_of, scopes_in, shown_in
from graphwright.questions.sql.units import unit_named

_CLEAR = 0.6  # the likeness from which a word plainly means a name or value
_MEASURE_WORDS = (
    *("link", "edge", "connection", "connected", "neighbour", "neighbor", "hop", "hub"),
    *("score", "central", "centrality", "important", "influential"),
)
_HARMLESS = (0, 1, 100)


def check(tree: exp.Query, linked: Linked) -> None:
    """Raises the first Problem that it finds."""
    constants = [each.name for each in tree.find_all(exp.Literal) if each.is_string]
    _check_values(linked, constants)
    _check_numbers(tree, linked)
    _check_no_figure_is_guessed(tree, linked)
    used = list(dict.fromkeys(term for scope in scopes_in(tree) for term in _terms_in(scope)))
    has_date = any(isinstance(each, Field) and (each.type == "date" or each.holds_years) for each in used)
    said = linked.says(r"^\W*(when|what (time|date|day|year))")
    if said and not has_date and not any(linked.support(each.name) > _CLEAR for each in shown_in(tree)):
        raise Problem(f"I found no date or time to answer {said[0].strip()!r} with.")
    placed = [*_placed_words(tree, linked), *(cues.DATE_WORDS if has_date else [])]
    check_coverage(linked, used, shown_in(tree), constants, placed)
    check_operations(tree, linked, used)


def _terms_in(scope: Scope) -> Iterator[Term]:
    for instance in scope.used_in(scope.select):
        way = scope.root.way_to(instance)
        yield from (each.entity for each in way)
        yield from (near.neighbours[far].reference for near, far in pairwise(way))
    for bound in filter(None, map(bound_of, scope.own(exp.Column))):
        yield from [bound.shown] if bound.shown else []
        if reference := reference_of(scope, bound):
            yield from (reference, reference.target)
    # A row without a name stands for what it links: the number of hirings is that of the people hired.
    for bound in filter(None, (bound_of(each.this) for each in scope.own(exp.Count))):
        if bound.instance.entity.label is None:
            yield from (each.target for each in scope.linked.schema.references_from(bound.instance.entity))


def _placed_words(tree: exp.Query, linked: Linked) -> Iterator[str]:
    yield from (singular(word) for scope in scopes_in(tree) for word in scope.placed_words)
    if any("said" in each.meta for each in tree.find_all(exp.Literal)):
        yield from (singular(word.text) for word in linked.content if unit_named(word.text))
    if any(each.is_key or each.name.lower().endswith("id") for each in shown_in(tree)):
        yield "id"
    bounds = filter(None, map(bound_of, tree.find_all(exp.Column)))
    if any(each.field and each.field.is_measure for each in bounds):
        yield from _MEASURE_WORDS


def _check_values(linked: Linked, constants: list[str]) -> None:
    written = {fold(each.strip("%")) for each in constants} - {""}
    for link in (each for each in linked.links if each.is_sure):
        text = link.mention.text
        spellings = {fold(text), *(fold(each.value) for each in link.places)}
        if any(_is_part(one, other) or _is_part(other, one) for one in spellings for other in written):
            continue
        if not link.mention.exact and text.islower() and re.search(r"\b(an?|any) $", linked.text[: link.mention.start]):
            continue  # "a prize" is any, although one has the word in its name
        if link.places:
            raise left_out(text, f"Use {link.places[0].field!r} = {literal(link.places[0].value)}.")
        is_date = text.lower() in MONTHS or re.fullmatch(r"[QH]\d", text)
        if text[:1].isupper() and not is_date and not any(linked.support(each) > _CLEAR for each in constants):
            raise Problem(f"Nothing in the graph is called {text!r}.")


def _is_part(part: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text))


def _check_numbers(tree: exp.Query, linked: Linked) -> None:
    literals = list(tree.find_all(exp.Literal))
    written = {abs(value) for each in literals if (value := number_of(each)) is not None}
    texts = " ".join(each.name for each in literals if each.is_string)
    figures = written | set(map(float, re.findall(r"\d+", texts)))
    converted = [each.meta["said"].start for each in literals if "said" in each.meta]
    for mention in (each for each in linked.numbers if each.start not in converted and each.text not in texts):
        if isinstance(mention.number, str):
            year, *rest = map(float, mention.number.split("-"))
            is_used = {year, *rest[:1]} <= figures
        else:
            is_used = _is_written(mention, figures, linked, counts=bool(tree.find(exp.Count)))
        if not is_used:
            raise left_out(mention.text, f"Use {mention.text}.")
    said = linked.says(rf"(?:in|during|since|before|after|from) ({'|'.join(MONTHS)})")
    if said and MONTHS.index(said[1]) + 1 not in figures:
        raise left_out(said[1], "Use month().")


def _is_written(mention: Mention, written: set[float], linked: Linked, counts: bool) -> bool:
    value, text = abs(float(mention.number or 0)), mention.text.lower()
    # "At least 2" of something is also "more than 1", and 5% is 0.05.
    forms = {value, value / 100, *([value - 1, value + 1] if counts else [])}
    is_decade = linked.says(rf"{re.escape(text)}'?s") and any(each % 100 == value % 100 for each in written)
    # A join already means "at least one", and "the two" only says how many were named.
    is_idle = (
        not linked.says(rf"(than|at most|exactly|only|just) {text}")
        if value <= 1
        else linked.says(rf"(the|these|those) {text}\W*$")
    )
    is_in_a_name = (text.isdigit() and any(text in name for name in linked.schema.names)) or linked.says(
        rf"{text}(nd|rd|th)"
    )
    return bool(written & forms or is_decade or is_idle or is_in_a_name)


def _check_no_figure_is_guessed(tree: exp.Query, linked: Linked) -> None:
    said = {abs(each.number) for each in linked.numbers if isinstance(each.number, int | float)}
    known = {*_HARMLESS, *map(float, re.findall(r"\d+(?:\.\d+)?", linked.known_text))}
    known |= {form for each in said for form in (each, each / 100, each - 1, each + 1)}
    if linked.says(r"twice|multiple|several|\d+'?s"):
        return
    for test in tree.find_all(*COMPARISONS, exp.Between):
        for constant in (each for each in test.iter_expressions() if isinstance(each, exp.Literal)):
            year = re.match(r"\d{4}(?=-\d\d)", constant.name)
            value = float(year[0]) if year else number_of(constant)
            is_derived = "said" in constant.meta or isinstance(test.this, exp.Month | exp.Quarter)
            if value is not None and value not in known and not is_derived:
                raise Problem(f"I would have had to guess a figure such as {value:g}.", f"Do not use {value:g}.")
