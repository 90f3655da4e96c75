"""A Llama-style network as an OpenVINO graph, with 8-bit weights and paged attention."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphwright.models.chat.quantise import MIXING
from graphwright.models.runtimes import import_quietly

ov = import_quietly("openvino")
op = ov.opset13

_NO_INTEGERS, _NO_NUMBERS = np.zeros(0, np.int32), np.zeros(0, np.float32)
# The inputs of paged attention after `max_context_len`, all turned off: scores, rotation, sparsity, sinks and eviction.
_UNUSED = (
    *[_NO_INTEGERS] * 3,
    *[_NO_NUMBERS] * 2,
    *[np.int32(0)] * 2,
    np.zeros((0, 0, 0, 0), np.float32),
    np.int32(0),
    *[_NO_INTEGERS] * 4,
    np.zeros(0, np.uint8),
    _NO_INTEGERS,
)


class Llama:
    """`model` gives the logits of the tokens at the places `wanted`, and keeps keys and values in pages."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> None:
        self._config, self._weights, self._inputs = config, weights, list[Any]()
        width = config["hidden_size"]
        self._head = width // config["num_attention_heads"]
        tokens, wanted = (self._input(name, [-1], np.int32) for name in ("tokens", "wanted"))
        self._turn = [self._input(name, [-1, 1, 1, self._head], np.float32) for name in ("cosines", "sines")]
        pages = ("past_lens", "subsequence_begins", "block_indices", "block_indices_begins")
        self._pages = [self._input(name, [-1], np.int32) for name in pages]
        self._longest = self._input("max_context_len", [], np.int32)
        hidden = _mixed(op.unsqueeze(op.gather(self._matrix("model.embed_tokens"), tokens, 0), [1]), width)
        for layer in range(layers := config["num_hidden_layers"]):
            name = f"model.layers.{layer}"
            attended = self._attention(self._normed(hidden, f"{name}.input_layernorm"), f"{name}.self_attn", layer)
            if layer == layers - 1:  # the other tokens have left their keys and values, and are done
                hidden, attended = op.gather(hidden, wanted, 0), op.gather(attended, wanted, 0)
            hidden = op.add(hidden, self._times(_mixed(attended, width), f"{name}.self_attn.o_proj"))
            normed = self._normed(hidden, f"{name}.post_attention_layernorm")
            gate, up = (self._times(normed, f"{name}.mlp.{part}_proj") for part in ("gate", "up"))
            inner = _mixed(op.multiply(op.swish(gate), up), config["intermediate_size"])
            hidden = op.add(hidden, self._times(inner, f"{name}.mlp.down_proj"))
        head = "lm_head" if "lm_head.weight" in weights else "model.embed_tokens"
        self.model = ov.Model([self._times(self._normed(hidden, "model.norm"), head)], self._inputs)

    def turns(self, positions: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """The rotary embedding of these positions. In the graph, its angles would be rounded to 16 bits."""
        angles = np.outer(positions, float(self._config["rope_theta"]) ** (-np.arange(0, self._head, 2) / self._head))
        angles = np.tile(angles, 2)[:, None, None]
        return {"cosines": np.cos(angles).astype(np.float32), "sines": np.sin(angles).astype(np.float32)}

    def _input(self, name: str, shape: list[int], kind: Any) -> Any:
        self._inputs.append(parameter := op.parameter(shape, kind, name=name))
        parameter.output(0).set_names({name})
        return parameter

    def _matrix(self, name: str) -> Any:
        codes = op.constant(self._weights[f"{name}.weight"], shared_memory=True)
        return op.multiply(op.convert(codes, np.float32), op.constant(np.array(self._weights[f"{name}.weight.scale"])))

    def _times(self, hidden: Any, name: str) -> Any:
        return op.matmul(hidden, self._matrix(name), False, True)

    def _normed(self, hidden: Any, name: str) -> Any:
        mean = op.reduce_mean(op.power(hidden, np.float32(2)), [-1], True)
        scale = op.power(op.sqrt(op.add(mean, np.float32(self._config["rms_norm_eps"]))), np.float32(-1))
        gains = np.array(self._weights[f"{name}.weight"])
        return _mixed(op.multiply(gains[None, None], op.multiply(hidden, scale)), len(gains))

    def _rotated(self, hidden: Any) -> Any:
        heads = op.reshape(hidden, [0, -1, 1, self._head], True)
        first, second = op.split(heads, -1, 2).outputs()
        swapped = op.concat([op.multiply(second, np.float32(-1)), first], -1)
        return op.add(op.multiply(heads, self._turn[0]), op.multiply(swapped, self._turn[1]))

    def _attention(self, hidden: Any, name: str, layer: int) -> Any:
        query, key, value = (self._times(hidden, f"{name}.{part}_proj") for part in "qkv")
        inputs = [
            *(op.reshape(each, [0, -1], True) for each in (self._rotated(query), self._rotated(key), value)),
            *(self._input(f"{part}_cache.{layer}", [-1] * 4, ov.Type.dynamic) for part in ("key", "value")),
            *self._pages,
            *map(op.constant, (np.float32(self._head**-0.5), np.int32(0), _NO_NUMBERS)),  # scale, window and ALiBi
            self._longest,
            *map(op.constant, _UNUSED),
        ]
        attention = ov.op._PagedAttentionExtension([each.output(0) for each in inputs])
        for part in "kv":
            attention.get_rt_info()[f"num_{part}_heads"] = self._config["num_key_value_heads"]
            attention.get_rt_info()[f"{part}_head_size"] = self._head
        return op.reshape(attention.output(0), [0, 1, self._config["hidden_size"]], True)


def _mixed(hidden: Any, width: int) -> Any:
    return op.reshape(
        op.matmul(op.reshape(hidden, [-1, len(MIXING)], False), MIXING, False, True), [-1, 1, width], False
    )
