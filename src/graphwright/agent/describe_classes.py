"""Having the language model say what belongs in each class, where the user has given only its name."""

import re
from collections.abc import Sequence

from graphwright.graph.names import fold
from graphwright.operations.classify import named_class
from graphwright.operations.workspace import Workspace
from graphwright.progress import note, progress
from graphwright.prompts.asking import Asker, Question
from graphwright.prompts.budget import shorten
from graphwright.prompts.replies import Subjects, subjects_schema

_SUBJECTS = 8
_OTHERS_SHOWN = 40
_NUMBERING = re.compile(r"^\W*\d+[.)](?!\d)")


def describe_classes(workspace: Workspace, classes: Sequence[str]) -> list[str]:
    """The same lines, each with a description."""
    asker, described = Asker(workspace.chat_model), dict(map(named_class, classes))
    names = {fold(name) for name in described}
    others = [shorten(name, 10) for name in list(described)[:_OTHERS_SHOWN]]
    with progress("Describing classes", len(described), "classes") as bar:
        for name, description in described.items():
            if not description:
                variables = {"category": shorten(name, 20), "classes": others, "count": _SUBJECTS}
                reply, _ = asker.ask(Question("subjects", variables, Subjects, subjects_schema(_SUBJECTS), _listed))
                described[name] = ", ".join(dict.fromkeys(each for each in reply.subjects if fold(each) not in names))
                note(f"Taking {name} to cover: {described[name]}.")
            bar.update()
    return [f"{name}\t{description}" for name, description in described.items()]


def _listed(text: str) -> Subjects:
    subjects = (_NUMBERING.sub("", each).strip().strip(" -*.") for each in re.split(r"[,\n]", text))
    return Subjects(subjects=list(filter(None, subjects)))
