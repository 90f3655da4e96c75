"""Importing the inference libraries with their usage reports turned off."""

import os
import sys
from importlib import import_module
from typing import Any

from graphwright.errors import ModelError


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def import_quietly(name: str) -> Any:
    # Each library reads its switch once, when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if name.startswith("openvino"):
        # OpenVINO has no such switch, but falls back to a silent stub if this import fails.
        sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    return import_module(name)


def import_extra(name: str, purpose: str) -> Any:
    try:
        return import_quietly(name)
    except ImportError as error:
        raise ModelError(
            f"{purpose} needs graphwright's `torch` extra: run pip install '.[torch]' in a clone."
        ) from error
