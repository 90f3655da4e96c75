"""A Hugging Face model's tokenizer and chat template."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from graphwright.errors import ModelError
from graphwright.models.chat.tool_calls import PROMPTED, format_asked_by

Tool = dict[str, Any]  # in OpenAI's layout


def settings_in(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


class _Generation(Extension):
    """`{% generation %}` marks the model's own text for training, and changes nothing in a prompt."""

    tags = {"generation"}  # noqa: RUF012  (Jinja declares it)

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _environment() -> ImmutableSandboxedEnvironment:
    """With what transformers gives to a chat template."""
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols", _Generation]
    )
    environment.filters["tojson"] = partial(json.dumps, ensure_ascii=False)  # Jinja's own escapes HTML and sorts keys
    environment.globals |= {"raise_exception": _refuse, "strftime_now": lambda form: datetime.now().strftime(form)}
    return environment


class ChatTemplate:
    def __init__(self, folder: Path) -> None:
        settings = settings_in(folder / "tokenizer_config.json")
        separate = folder / "chat_template.jinja"
        source = separate.read_text("utf-8") if separate.exists() else settings.get("chat_template")
        if not isinstance(source, str) or not (folder / "tokenizer.json").exists():
            raise ValueError("it has no chat template or no tokenizer.json, so it is not a chat model")
        self.tokenizer: Tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        names = {
            key: value["content"] if isinstance(value, dict) else value
            for key, value in settings.items()
            if key in ("bos_token", "eos_token")
        }
        stated = settings_in(folder / "generation_config.json").get("eos_token_id")
        ends = [
            self.tokenizer.token_to_id(names.get("eos_token") or ""),
            *(stated if isinstance(stated, list) else [stated]),
        ]
        self.end_tokens: list[int] = [token for token in dict.fromkeys(ends) if token is not None]
        if not self.end_tokens:
            raise ValueError("it names no token that ends a reply")
        try:
            self._template = _environment().from_string(source, names)
        except TemplateError as error:
            raise ValueError(f"its chat template cannot be read: {error}") from error
        self.call_format = format_asked_by(source)
        self.shows_tools = self.call_format is not PROMPTED
        special = [token.content for token in self.tokenizer.get_added_tokens_decoder().values() if token.special]
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")

    def tokens(self, messages: Sequence[tuple[str, str]], tools: Sequence[Tool] = ()) -> list[int]:
        """The prompt for these (role, text) messages. Text that spells a control token stays text."""
        defused = [{"role": role, "content": self._defused(text)} for role, text in messages]
        shown = json.loads(self._defused(json.dumps(tools, ensure_ascii=False))) or None
        try:
            prompt = self._template.render(
                messages=defused, tools=shown, add_generation_prompt=True, enable_thinking=False
            )
        except TemplateError as error:
            raise ModelError(f"The model's chat template refused the messages: {error}") from error
        return self._encoded(prompt)

    def plain_tokens(self, text: str) -> list[int]:
        return self._encoded(self._defused(text))

    def _defused(self, text: str) -> str:
        return self._special.sub(lambda match: f"{match[0][0]} {match[0][1:]}", text)

    def _encoded(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids)
