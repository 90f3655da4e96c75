"""The chat model for those who name none."""

from contextlib import suppress
from pathlib import Path

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
SMALLER_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_ENOUGH_MEMORY = 7e9  # a laptop that is sold with 8 GB has this much


def default_model() -> str:
    """It goes by the memory that there is, and not by what is free, so that one computer always has one model."""
    import psutil

    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # a container's limit, which is "max" where it has none
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return DEFAULT_MODEL if memory >= _ENOUGH_MEMORY else SMALLER_MODEL
