"""Running a language model's network: tokens in, the next token's logits out."""

from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from graphwright.models.chat.families import Architecture, architecture_of
from graphwright.models.chat.quantise import can_quantise, quantised, releasing
from graphwright.models.chat.template import settings_in
from graphwright.models.runtimes import cores, gpu_memory, import_extra, is_x86

Logits = NDArray[np.float32]

# Products are taken in 8 bits, with a scale for each group of activations.
_X86_SETTINGS = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": 128, "KV_CACHE_PRECISION": "f16"}
# ARM's 8-bit kernels take only 32-bit activations, in one group. Otherwise the weights are widened to floats.
_ARM_SETTINGS = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": str(2**64 - 1), "INFERENCE_PRECISION_HINT": "f32"}
_TOKENS_A_PASS = 256  # more are no faster, and take more memory
_GPU_RESERVE = 2 << 30


class Network(Protocol):
    reads_ahead: bool  # whether a few more tokens in a step, and forgetting them again, cost next to nothing

    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        """Read `tokens` as following the first `position` tokens already read, and forget any after those.

        Returns a row of logits for each of the `last` tokens.
        """


def load_network(folder: Path, window: int) -> Network:
    if not (shards := list(folder.glob("model*.safetensors"))):
        raise ValueError("it has no weights in safetensors")
    # In 16 bits on a GPU, with room for the keys and values. A GPU that is too small is left alone.
    on_gpu = gpu_memory() > 1.2 * sum(shard.stat().st_size for shard in shards) + _GPU_RESERVE
    architecture = architecture_of(settings_in(folder / "config.json"))
    byte_level = (settings_in(folder / "tokenizer.json").get("decoder") or {}).get("type") == "ByteLevel"
    if architecture and can_quantise(architecture) and byte_level and not on_gpu:
        return OpenVinoNetwork(folder, architecture, window)
    return TorchNetwork(folder, on_gpu)


class OpenVinoNetwork:
    """A Llama-style model with 8-bit weights."""

    reads_ahead = True

    def __init__(self, folder: Path, architecture: Architecture, window: int) -> None:
        from graphwright.models.chat.attention import PagedAttention, PlainAttention, ov
        from graphwright.models.chat.llama import Llama

        attention, settings = (PagedAttention, _X86_SETTINGS) if is_x86() else (PlainAttention, _ARM_SETTINGS)
        self._weights, self._repacked = quantised(folder), False
        try:
            self._llama = Llama(architecture, self._weights, attention, window)
        except KeyError as error:
            raise ValueError(f"its weights lack {error}") from error
        with releasing(self._weights.values()):  # on ARM the weights are repacked here, and on x86 in the first pass
            compiled = ov.Core().compile_model(self._llama.model, "CPU", settings | {"INFERENCE_NUM_THREADS": cores()})
        self._request = compiled.create_infer_request()

    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        if not self._repacked:
            with releasing(self._weights.values()):
                self._pass(tokens[:1], position, 1)
            self._repacked = True
        rows = []
        for start in range(0, len(tokens), _TOKENS_A_PASS):
            part = tokens[start : start + _TOKENS_A_PASS]
            wanted = start + len(part) - max(start, len(tokens) - last)
            rows.append(self._pass(part, position + start, max(wanted, 1)))  # the graph gives a row at least
        return np.concatenate(rows)[-last:]

    def _pass(self, tokens: list[int], position: int, last: int) -> Logits:
        inputs = self._llama.inputs(tokens, position, last)
        self._llama.attention.run(self._request, inputs, position, position + len(tokens))
        return np.array(self._request.get_tensor("logits").data, np.float32).reshape(last, -1)


class TorchNetwork:
    """Any causal model, run by transformers at its own precision."""

    reads_ahead = False

    def __init__(self, folder: Path, on_gpu: bool = False) -> None:
        transformers = import_extra("transformers", "A chat model of this architecture")
        self._torch = import_extra("torch", "A chat model of this architecture")
        self._model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="auto", use_safetensors=True)
        self._model.to("cuda" if on_gpu else "cpu")
        self._past: Any = None
        self._read: list[int] = []

    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        past, self._past = self._past, None  # unknown, should this be interrupted
        wanted = self._read[:position] + tokens
        if past is not None and position and position < len(self._read) and self._forgets(past):
            past.crop(position - len(self._read))
        elif past is None or position < len(self._read):
            past, tokens = None, wanted
        with self._torch.inference_mode():
            inputs = self._torch.tensor([tokens], device=self._model.device)
            output = self._model(input_ids=inputs, cache=past, use_cache=True, logits_to_keep=last)
        self._past, self._read = output.cache, wanted
        return np.asarray(output.logits[0, -last:].float().cpu(), dtype=np.float32)

    @staticmethod
    def _forgets(past: Any) -> bool:
        """Sliding-window and recurrent caches cannot be cut back, so their kept tokens are read again."""
        return {type(layer).__name__ for layer in getattr(past, "layers", [None])} == {"DynamicLayer"}
