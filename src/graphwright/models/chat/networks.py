"""Running a language model's network: tokens in, the next token's logits out."""

from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from graphwright.models.chat.template import settings_in
from graphwright.models.runtimes import cores, gpu_memory, import_extra

Logits = NDArray[np.float32]

_PAGE_TOKENS = 32  # fixed by OpenVINO's CPU plugin
_ACTIVATIONS_A_SCALE = 128  # products are taken in 8 bits
_GPU_RESERVE = 2 << 30


class Network(Protocol):
    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        """Read `tokens` as following the first `position` tokens already read, and forget any after those.

        Returns a row of logits for each of the `last` tokens.
        """


def load_network(folder: Path, window: int) -> Network:
    config = settings_in(folder / "config.json")
    if not (shards := list(folder.glob("model*.safetensors"))):
        raise ValueError("it has no weights in safetensors")
    plain_llama = (
        config.get("model_type") == "llama"
        and config.keys() >= {"rope_theta", "num_key_value_heads"}
        and config.get("hidden_act") == "silu"
        and config["hidden_size"] % 64 == config["intermediate_size"] % 64 == 0
        and not any(
            config.get(extra) for extra in ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config")
        )
        and config.get("head_dim") in (None, config["hidden_size"] // config["num_attention_heads"])
        and (settings_in(folder / "tokenizer.json").get("decoder") or {}).get("type") == "ByteLevel"
    )
    # In 16 bits on a GPU, with room for the keys and values. A GPU that is too small is left alone.
    on_gpu = gpu_memory() > 1.2 * sum(shard.stat().st_size for shard in shards) + _GPU_RESERVE
    return OpenVinoNetwork(folder, window) if plain_llama and not on_gpu else TorchNetwork(folder, on_gpu)


class OpenVinoNetwork:
    """A Llama-style model with 8-bit weights. Paged attention lets it read on from any earlier token at no cost."""

    def __init__(self, folder: Path, window: int) -> None:
        from graphwright.models.chat.llama import Llama, ov
        from graphwright.models.chat.quantise import quantised

        try:
            self._llama = Llama(settings_in(folder / "config.json"), quantised(folder))
        except KeyError as error:
            raise ValueError(f"its weights lack {error}") from error
        settings = {
            "KV_CACHE_PRECISION": "f16",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": _ACTIVATIONS_A_SCALE,
            "INFERENCE_NUM_THREADS": cores(),
        }
        compiled = ov.Core().compile_model(self._llama.model, "CPU", settings)
        self._request = compiled.create_infer_request()
        self._pages = []  # the request does not keep its arrays alive
        for port in compiled.inputs:
            if port.any_name.startswith(("key_cache.", "value_cache.")):
                page = [size.get_length() for size in list(port.partial_shape)[1:]]
                pages = np.zeros((-(-window // _PAGE_TOKENS), *page), dtype=np.float16)  # takes memory only once used
                self._pages.append(pages)
                self._request.set_tensor(port, ov.Tensor(pages, pages.shape, port.element_type))

    def feed(self, tokens: list[int], position: int, last: int) -> Logits:
        end = position + len(tokens)
        pages = -(-end // _PAGE_TOKENS)
        numbers = {
            "tokens": tokens,
            "wanted": range(len(tokens) - last, len(tokens)),
            "past_lens": [position],
            "subsequence_begins": [0, len(tokens)],
            "block_indices": range(pages),
            "block_indices_begins": [0, pages],
            "max_context_len": end,
        }
        inputs = {name: np.array(value, dtype=np.int32) for name, value in numbers.items()}
        outputs = self._request.infer(inputs | self._llama.turns(np.arange(position, end)))
        return np.asarray(outputs[0], dtype=np.float32).reshape(last, -1)


class TorchNetwork:
    """Any causal model, run by transformers at its own precision."""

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
