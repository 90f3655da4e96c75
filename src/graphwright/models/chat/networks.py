"""Running a language model's network: tokens in, the next token's logits out."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from graphwright.array_cache import Arrays
from graphwright.models.chat.families import Architecture, architecture_of
from graphwright.models.chat.pages import PAGE_TOKENS, Pages, Span
from graphwright.models.chat.quantise import can_quantise, quantised, releasing
from graphwright.models.chat.template import settings_in
from graphwright.models.hub import version_of
from graphwright.models.runtimes import cores, gpu_memory, import_extra, is_x86

Logits = NDArray[np.float32]

# Products are taken in 8 bits, with a scale for each group of activations.
_X86_SETTINGS = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": 128, "KV_CACHE_PRECISION": "f16"}
# ARM's 8-bit kernels take only 32-bit activations, in one group. Otherwise the weights are widened to floats.
_ARM_SETTINGS = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": str(2**64 - 1), "INFERENCE_PRECISION_HINT": "f32"}
_TOKENS_A_PASS = 256  # more are no faster, and take more memory
_BRANCHES_A_PASS = 16
_GPU_RESERVE = 2 << 30


class Branch(NamedTuple):
    tokens: list[int]
    last: int  # how many of them give logits


class Network(Protocol):
    pages: Pages | None  # unless a library holds what was read in a form of its own
    reads_ahead: bool  # whether a few more tokens in a step, and forgetting them again, cost next to nothing

    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        """Read `tokens` as following the first `position` tokens already read, and forget any after those.

        Returns a row of logits for each of the `last` tokens.
        """

    def feed_branches(self, branches: Sequence[Branch], position: int) -> Iterator[Logits]:
        """The same for several continuations, none of which is kept."""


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
            self._llama = Llama(
                architecture, self._weights, attention, _pages_for(window + _TOKENS_A_PASS) + 2 * _BRANCHES_A_PASS
            )
        except KeyError as error:
            raise ValueError(f"its weights lack {error}") from error
        # Pinned threads start at the first core in every process, so two workers would share that one.
        threads = {"INFERENCE_NUM_THREADS": cores(), "ENABLE_CPU_PINNING": False}
        with releasing(self._weights.values()):  # on ARM the weights are repacked here, and on x86 in the first pass
            compiled = ov.Core().compile_model(self._llama.model, "CPU", settings | threads)
        self._request = compiled.create_infer_request()
        self.layout = f"{version_of(folder)} {ov.__version__} {compiled.inputs}"
        self.pages: Pages | None = self

    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        rows = []
        for start in range(0, len(tokens), _TOKENS_A_PASS):
            part = tokens[start : start + _TOKENS_A_PASS]
            wanted = max(start + len(part) - max(start, len(tokens) - last), 1)  # the graph gives a row at least
            pages = list(range(_pages_for(position + start + len(part))))
            rows += self._pass([Span(part, position + start, wanted, pages)])
        return np.concatenate(rows)[-last:]

    def feed_branches(self, branches: Sequence[Branch], position: int) -> Iterator[Logits]:
        for batch in _batches(branches):
            if len(batch) == 1:
                yield self.feed(batch[0].tokens, position, batch[0].last)
            else:
                yield from self._pass(self._forked(batch, position))

    def page(self, number: int) -> Arrays:
        return self._llama.attention.page(self._request, number)

    def _forked(self, branches: Sequence[Branch], position: int) -> list[Span]:
        """The branches share the pages that are full. Each gets its own copy of the one that they all go on in."""
        full, spans = position // PAGE_TOKENS, []
        free = full + 1
        for tokens, last in branches:
            own = range(free, free + _pages_for(position + len(tokens)) - full)
            copy = self.page(free)
            for name, view in self.page(full).items():
                copy[name][...] = view
            spans.append(Span(tokens, position, last, [*range(full), *own]))
            free = own.stop
        return spans

    def _pass(self, spans: Sequence[Span]) -> list[Logits]:
        with nullcontext() if self._repacked else releasing(self._weights.values()):
            self._llama.attention.run(self._request, self._llama.inputs(spans), spans)
        self._repacked = True
        logits = np.array(self._request.get_tensor("logits").data[:, 0], np.float32)
        return np.split(logits, np.cumsum([span.last for span in spans[:-1]], dtype=int))


def _pages_for(tokens: int) -> int:
    return -(-tokens // PAGE_TOKENS)


def _batches(branches: Sequence[Branch]) -> Iterator[list[Branch]]:
    batch: list[Branch] = []
    for branch in branches:
        if len(batch) == _BRANCHES_A_PASS or sum(len(each.tokens) for each in (*batch, branch)) > _TOKENS_A_PASS:
            yield from [batch] if batch else []
            batch = []
        batch.append(branch)
    yield batch


class TorchNetwork:
    """Any causal model, run by transformers at its own precision."""

    reads_ahead = False
    pages: Pages | None = None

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

    def feed_branches(self, branches: Sequence[Branch], position: int) -> Iterator[Logits]:
        return (self.feed(tokens, position, last) for tokens, last in branches)

    @staticmethod
    def _forgets(past: Any) -> bool:
        """Sliding-window and recurrent caches cannot be cut back, so their kept tokens are read again."""
        return {type(layer).__name__ for layer in getattr(past, "layers", [None])} == {"DynamicLayer"}
