"""Noticing that a server has cut a reply, or the prompt that led to it."""

import re
from collections.abc import Iterable

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage

from graphwright.prompts.budget import estimate_tokens

_CUT_SHORT = "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"
_SMALLEST_WINDOW = 1024  # a lower count comes from a server that does not really count
_OLLAMA_CUTS = {2**power + kept for power in range(10, 19) for kept in (0, 2)}  # its window, or half and two more


def was_cut_short(reply: AIMessage) -> bool:
    """Such a reply is no answer: where the template opened the reasoning, nothing in the text shows that it is that."""
    told = reply.response_metadata
    reasons = [told.get(key) for key in ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")]
    return told.get("status") == "incomplete" or any(str(reason).lower() in _CUT_SHORT for reason in reasons)


def check_prompt_was_read(texts: Iterable[str], reply: AIMessage, tools: str = "") -> None:
    """Goes by the count of tokens that the server reports, since some drop what does not fit and answer anyway."""
    read = reply.usage_metadata["input_tokens"] if reply.usage_metadata else 0
    if read < _SMALLEST_WINDOW:
        return
    prompt = "\n".join(texts)
    fewest = len(re.findall(r"\w+", prompt))  # a word takes a token or more; a template may leave out the tools
    by_ollama = reply.response_metadata.get("system_fingerprint") == "fp_ollama" and read in _OLLAMA_CUTS
    if read < fewest or (by_ollama and read < estimate_tokens(prompt + tools)):
        raise ContextOverflowError(
            f"The server cut the prompt to {read:,} tokens. Raise its context length (OLLAMA_CONTEXT_LENGTH in Ollama)."
        )
