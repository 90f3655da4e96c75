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

_PAGE_TOKENS = 32  # fixed by OpenVINO's CPU plugin


class Network(Protocol):
    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        """Read `tokens` as following the first `position` tokens already read, and forget any after those.

        Returns a row of logits for each of the `last` tokens.
        """


def load_network(folder: Path, window: int) -> Network:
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
    return OpenVinoNetwork(folder, window) if plain_llama else TorchNetwork(folder)


class OpenVinoNetwork:
    """A Llama-style model with 8-bit weights. Paged attention lets it read on from any earlier token at no cost."""

    def __init__(self, folder: Path, window: int) -> None:
        self._openvino = import_quietly("openvino")
        core = self._openvino.Core()
        model = core.read_model(_prepared(folder))
        import_quietly("openvino._offline_transformations").paged_attention_transformation(model)
        self._keep_last_logits_only(model)
        compiled = core.compile_model(model, "CPU", {"KV_CACHE_PRECISION": "f16"})
        self._request = compiled.create_infer_request()
        self._pages = []  # the request does not keep its arrays alive
        for port in compiled.inputs:
            if port.any_name.startswith(("key_cache.", "value_cache.")):
                page = [size.get_length() for size in list(port.partial_shape)[1:]]
                pages = np.zeros((-(-window // _PAGE_TOKENS), *page), dtype=np.float16)  # takes memory only once used
                self._pages.append(pages)
                self._request.set_tensor(port, self._openvino.Tensor(pages, pages.shape, port.element_type))

    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        end = position + len(tokens)
        pages = -(-end // _PAGE_TOKENS)
        layout = {
            "past_lens": [position],
            "subsequence_begins": [0, len(tokens)],
            "block_indices": range(pages),
            "block_indices_begins": [0, pages],
            "max_context_len": end,
        }
        inputs = {
            "input_ids": np.array(tokens, dtype=np.int64),
            "position_ids": np.arange(position, end, dtype=np.int64),
            "first_wanted": np.array([-last], dtype=np.int64),
        }
        outputs = self._request.infer(
            inputs | {name: np.array(value, dtype=np.int32) for name, value in layout.items()}
        )
        return np.asarray(outputs[0], dtype=np.float32).reshape(last, -1)

    def _keep_last_logits_only(self, model: Any) -> None:
        head = model.output(0).node
        while head.get_type_name() != "MatMul":
            head = head.input_value(0).node
        first = self._openvino.opset13.parameter([1], np.int64, name="first_wanted")
        first.output(0).set_names({"first_wanted"})
        model.add_parameters([first])
        last = self._openvino.opset13.slice(head.input_value(0), first, [2**31 - 1], [1], [0])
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

    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        if position < len(self._read):
            # Sliding-window and recurrent caches cannot be cut back, so the kept tokens are read again.
            tokens, self._past, self._read = self._read[:position] + tokens, None, []
        self._read += tokens
        with self._torch.inference_mode():
            inputs = self._torch.tensor([tokens], device=self._model.device)
            output = self._model(input_ids=inputs, cache=self._past, use_cache=True)
        self._past = output.cache
        return np.asarray(output.logits[0, -last:].float().cpu(), dtype=np.float32)
