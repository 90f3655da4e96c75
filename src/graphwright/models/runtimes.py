"""What models can run on, and importing their libraries with usage reports turned off."""

import os
import platform
import shutil
import sys
import warnings
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from graphwright.errors import TorchMissingError


def cores() -> int:
    """The cores that this process may use. Ray, like many schedulers, states a task's share in OMP_NUM_THREADS."""
    present = os.process_cpu_count() or 1
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(present, int(share) or present) if share.isdecimal() else present


def is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def gpu_memory() -> int:
    """The free bytes of the NVIDIA GPU that torch would use, or 0. Without the driver, torch is not even imported."""
    if not (shutil.which("nvidia-smi") and find_spec("torch") and find_spec("sentence_transformers")):
        return 0
    cuda = import_module("torch").cuda
    return int(cuda.mem_get_info()[0]) if cuda.is_available() else 0


def import_quietly(name: str) -> Any:
    # Each library reads its switch once, when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    warnings.filterwarnings(
        "ignore", r"`torch\.jit\.script` is not supported", FutureWarning
    )  # torch-geometric calls it
    if name.startswith("openvino"):
        # OpenVINO has no such switch, but falls back to a silent stub if this import fails.
        sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    return import_module(name)


def import_extra(name: str, purpose: str) -> Any:
    try:
        return import_quietly(name)
    except ImportError as error:
        raise TorchMissingError(purpose) from error
