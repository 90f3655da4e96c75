"""Keeping a glossary and confirmed questions with a graph."""

from graphwright.errors import InputError
from graphwright.graph.lessons import Lesson, key_of
from graphwright.graph.text_safety import one_line
from graphwright.operations.base import Result
from graphwright.operations.query import query
from graphwright.operations.workspace import Workspace

LONGEST_LESSON = 4000  # characters


class Lessons(Result):
    terms: dict[str, str]
    questions: dict[str, str]


def teach(workspace: Workspace, new: list[Lesson], forgotten: list[str]) -> Lessons:
    """A lesson replaces one with the same text. Either all are kept or none is."""
    new = [_checked(workspace, each) for each in new]
    if new or forgotten:
        with workspace.graph.edit() as edit:  # which moves a file's graph into its store
            kept = {key_of(each.text): each for each in edit.storage.lessons()}
            for text in forgotten:
                if kept.pop(key_of(text), None) is None:
                    raise InputError(f"No term or question is {text!r}.")
            edit.storage.set_lessons([*(kept | {key_of(each.text): each for each in new}).values()])
    lessons = workspace.graph.storage.lessons()
    terms, questions = (
        {each.text: each.meaning for each in lessons if each.kind == kind} for kind in ("term", "question")
    )
    return Lessons(terms=terms, questions=questions)


def _checked(workspace: Workspace, lesson: Lesson) -> Lesson:
    if not all(isinstance(each, str) and key_of(each) for each in lesson):
        raise InputError(
            f"A {lesson.kind} and its {'meaning' if lesson.kind == 'term' else 'query'} must both be text."
        )
    if len(lesson.text) + len(lesson.meaning) > LONGEST_LESSON:
        raise InputError(f"The {lesson.kind} is longer than the limit of {LONGEST_LESSON:,} characters.")
    if lesson.kind == "term":
        return Lesson("term", one_line(lesson.text), one_line(lesson.meaning))
    query.run(workspace, sql=lesson.meaning)  # so that a fault shows now, and not in a later answer
    return lesson._replace(text=one_line(lesson.text))
