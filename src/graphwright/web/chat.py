"""Each tab's conversation, as a stream of JSON lines."""

import json
import threading
from collections import OrderedDict
from collections.abc import Iterator
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from pydantic import Field

from graphwright.errors import GraphwrightError, first_line
from graphwright.graph.graph import Graph
from graphwright.operations.base import Arguments
from graphwright.progress import logger

if TYPE_CHECKING:
    from graphwright.agent.conversation import Conversation

_MOST_CONVERSATIONS = 32


class Said(Arguments):
    tab: str = Field(max_length=64)
    question: str = Field("", max_length=10_000)
    approved: list[bool] | None = None  # in answer to edits that wait


class Chats:
    def __init__(self, graph: Graph, settings: dict[str, Any]) -> None:
        self._graph, self._settings = graph, settings
        self._open: OrderedDict[str, Conversation] = OrderedDict()
        self._opening = threading.Lock()

    def stream(self, said: Said) -> Iterator[str]:
        """The work has a thread of its own, so an approved edit is finished even if the tab closes."""
        lines: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        threading.Thread(target=self._answer, args=(said, lines), daemon=True).start()
        return (json.dumps(line) + "\n" for line in iter(lines.get, None))

    def _answer(self, said: Said, lines: SimpleQueue[dict[str, Any] | None]) -> None:
        try:
            with self._opening:
                if not self._open:
                    lines.put({"type": "status", "text": "Loading the model. The first time, it has to be downloaded."})
                conversation = self._conversation(said.tab)
            for event in (
                conversation.say(said.question) if said.approved is None else conversation.decide(said.approved)
            ):
                lines.put({"type": type(event).__name__.lower(), **event.model_dump(mode="json")})
        except GraphwrightError as error:
            lines.put({"type": "error", "text": str(error)})
        except Exception as error:  # the page must hear of it, or it would wait for ever
            logger.exception("The question failed.")
            lines.put({"type": "error", "text": f"The question failed: {first_line(error)}"})
        finally:
            lines.put(None)

    def _conversation(self, tab: str) -> Conversation:
        from graphwright.agent.conversation import Conversation

        if tab not in self._open:
            self._open[tab] = Conversation(self._graph, **self._settings)
        self._open.move_to_end(tab)
        if len(self._open) > _MOST_CONVERSATIONS:
            self._open.popitem(last=False)
        return self._open[tab]
