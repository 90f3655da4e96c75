"""Running a language model's network: tokens in, the next token's logits out."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from graphwright.files import cache_folder
from graphwright.models.chat.template import settings_in
from graphwright.models.hub import version_of
from graphwright.models.runtimes import import_extra, import_quietly

Logits = NDArray[np.float32]


class Network(Protocol):
    def feed(self, tokens: list[int], position: int) -> Logits:
        """Read `tokens`, which follow the `position` tokens already read."""

    def rewind(self, length: int) -> None:
        """Forget all but the first `length` tokens."""


def load_network(folder: Path) -> Network:
    config = settings_in(folder / "config.json")
    if not any(folder.glob("model*.safetensors")):
        raise ValueError("it has no weights in safetensors")
    plain_llama = (
        config.get("model_type") == "llama"
        and config.keys() >= {"rope_theta", "num_key_value_heads"}
        and not any(
            config.get(extra) for extra in ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config")
        )
        and config.get("head_dim") in (None, config["hidden_size"] // config["num_attention_heads"])
        and (settings_in(folder / "tokenizer.json").get("decoder") or {}).get("type") == "ByteLevel"
    )
    return OpenVinoNetwork(folder) if plain_llama else TorchNetwork(folder)


class OpenVinoNetwork:
    """A Llama-style model with 8-bit weights."""

    def __init__(self, folder: Path) -> None:
        self._openvino = import_quietly("openvino")
        core = self._openvino.Core()
        model = core.read_model(_prepared(folder))
        self._keep_last_logits_only(model)
        self._request = core.compile_model(model, "CPU").create_infer_request()

    def feed(self, tokens: list[int], position: int) -> Logits:
        end = position + len(tokens)
        inputs = {
            "input_ids": np.array([tokens], dtype=np.int64),
            "attention_mask": np.ones((1, end), dtype=np.int64),
            "position_ids": np.arange(position, end, dtype=np.int64)[None],
            "beam_idx": np.zeros(1, dtype=np.int32),
        }
        return np.asarray(self._request.infer(inputs)[0][0, -1], dtype=np.float32)

    def rewind(self, length: int) -> None:
        if not length:
            self._request.reset_state()
            return
        for cache in self._request.query_state():
            cache.state = self._openvino.Tensor(np.ascontiguousarray(cache.state.data[:, :, :length]))

    def _keep_last_logits_only(self, model: Any) -> None:
        head = model.output(0).node
        while head.get_type_name() != "MatMul":
            head = head.input_value(0).node
        last = self._openvino.opset13.slice(head.input_value(0), [-1], [2**31 - 1], [1], [1])
        head.input(0).replace_source_output(last.output(0))
        model.validate_nodes_and_infer_types()


def _prepared(folder: Path) -> Path:
    """The model in OpenVINO's format, converted once."""
    ready = cache_folder("chat") / version_of(folder)
    with FileLock(ready.with_suffix(".lock")):
        if not ready.exists():
            scratch = ready.with_suffix(".partial")
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                # Each in a process of its own, because neither gives its gigabytes back.
                for stage in ("quantise", "convert"):
                    command = [sys.executable, "-P", "-m", f"{__package__}.prepare", stage, str(folder), str(scratch)]
                    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
                    if done.returncode:
                        cause = done.stdout.strip().rpartition("\n")[2] if done.returncode > 0 else "it was killed"
                        raise ValueError(f"preparing it failed, which takes memory and disk space: {cause}")
                scratch.rename(ready)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    return ready / "openvino_model.xml"


class TorchNetwork:
    """Any other causal model, run by transformers at its own precision."""

    def __init__(self, folder: Path) -> None:
        transformers = import_extra("transformers", "A chat model of this architecture")
        self._torch = import_extra("torch", "A chat model of this architecture")
        self._model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="auto", use_safetensors=True)
        self._model.to("cuda" if self._torch.cuda.is_available() else "cpu")
        self._past: Any = None
        self._read: list[int] = []

    def feed(self, tokens: list[int], position: int) -> Logits:
        unread = tokens if self._past is not None else self._read + tokens
        with self._torch.inference_mode():
            inputs = self._torch.tensor([unread], device=self._model.device)
            output = self._model(input_ids=inputs, cache=self._past, use_cache=True)
        self._past = output.past_key_values
        self._read += tokens
        return np.asarray(output.logits[0, -1].float().cpu(), dtype=np.float32)

    def rewind(self, length: int) -> None:
        # Sliding-window and recurrent caches cannot be cut back, so the kept tokens are read again.
        self._past, self._read = None, self._read[:length]
