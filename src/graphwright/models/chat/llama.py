"""A Llama-style network as an OpenVINO graph, with 8-bit weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphwright.array_cache import Arrays
from graphwright.models.chat.attention import Attention, Ports, op, ov
from graphwright.models.chat.families import Architecture
from graphwright.models.chat.pages import Span
from graphwright.models.chat.quantise import MIXING


class Llama:
    """`model` gives the `logits` of the tokens at the places `wanted`."""

    def __init__(
        self, architecture: Architecture, weights: Mapping[str, NDArray[Any]], attention: type[Attention], pages: int
    ) -> None:
        self._architecture, self._weights, ports = architecture, weights, Ports()
        self.attention = attention(architecture, ports, pages)
        tokens, wanted = (ports.input(name, [-1], np.int32) for name in ("tokens", "wanted"))
        self._cosines, self._sines = (
            ports.input(name, [-1, 1, 1, architecture.head_width], np.float32) for name in ("cosines", "sines")
        )
        hidden = _mixed(op.gather(self._matrix("model.embed_tokens"), tokens, 0), architecture.width)
        for layer in range(architecture.layers):
            name = f"model.layers.{layer}"
            attended = self._attended(self._mixed_norm(hidden, f"{name}.input_layernorm"), f"{name}.self_attn", layer)
            if layer == architecture.layers - 1:  # the other tokens have left their keys and values, and are done
                hidden, attended = op.gather(hidden, wanted, 0), op.gather(attended, wanted, 0)
            attended = _mixed(attended, architecture.heads * architecture.head_width)
            hidden = op.add(hidden, self._times(attended, f"{name}.self_attn.o_proj"))
            normed = self._mixed_norm(hidden, f"{name}.post_attention_layernorm")
            gate, up = (self._times(normed, f"{name}.mlp.{part}_proj") for part in ("gate", "up"))
            inner = _mixed(op.multiply(op.swish(gate), up), architecture.inner_width)
            hidden = op.add(hidden, self._times(inner, f"{name}.mlp.down_proj"))
        head = "model.embed_tokens" if architecture.tied_embeddings and "lm_head.weight" not in weights else "lm_head"
        ports.output("logits", self._times(self._mixed_norm(hidden, "model.norm"), head))
        self.model = ov.Model(ports.outputs, ports.inputs)

    def inputs(self, spans: Sequence[Span]) -> Arrays:
        """With the rotary embedding of the tokens' places. In the graph, its angles would be rounded to 16 bits."""
        places = [span.position + place for span in spans for place in range(len(span.tokens))]
        ends = np.cumsum([len(span.tokens) for span in spans])
        wanted = [row for span, end in zip(spans, ends, strict=True) for row in range(end - span.last, end)]
        angles = np.outer(places, self._architecture.frequencies)
        angles = np.tile(angles, 2)[:, None, None]
        return {
            "tokens": np.array([token for span in spans for token in span.tokens], np.int32),
            "wanted": np.array(wanted, np.int32),
            "cosines": np.cos(angles).astype(np.float32),
            "sines": np.sin(angles).astype(np.float32),
        }

    def _attended(self, hidden: Any, name: str, layer: int) -> Any:
        query, key, value = (self._projected(hidden, f"{name}.{part}_proj") for part in "qkv")
        query, key = (op.reshape(each, [0, -1, 1, self._architecture.head_width], True) for each in (query, key))
        if self._architecture.head_norms:
            query, key = self._norm(query, f"{name}.q_norm"), self._norm(key, f"{name}.k_norm")
        if layer not in self._architecture.layers_without_rotation:
            query, key = self._rotated(query), self._rotated(key)
        return self.attention.attend(query, key, value, layer)

    def _projected(self, hidden: Any, name: str) -> Any:
        product = self._times(hidden, name)
        return op.add(product, self._vector(f"{name}.bias")) if self._architecture.attention_biases else product

    def _rotated(self, heads: Any) -> Any:
        first, second = op.split(heads, -1, 2).outputs()
        swapped = op.concat([op.multiply(second, np.float32(-1)), first], -1)
        return op.add(op.multiply(heads, self._cosines), op.multiply(swapped, self._sines))

    def _norm(self, hidden: Any, name: str) -> Any:
        mean = op.reduce_mean(op.power(hidden, np.float32(2)), [-1], True)
        scale = op.power(op.sqrt(op.add(mean, np.float32(self._architecture.norm_epsilon))), np.float32(-1))
        return op.multiply(self._vector(f"{name}.weight"), op.multiply(hidden, scale))

    def _mixed_norm(self, hidden: Any, name: str) -> Any:
        return _mixed(self._norm(hidden, name), self._architecture.width)

    def _times(self, hidden: Any, name: str) -> Any:
        return op.matmul(hidden, self._matrix(name), False, True)

    def _matrix(self, name: str) -> Any:
        codes = op.constant(self._weights[f"{name}.weight"], shared_memory=True)
        return op.multiply(op.convert(codes, np.float32), op.constant(np.array(self._weights[f"{name}.weight.scale"])))

    def _vector(self, name: str) -> Any:
        return op.constant(np.array(self._weights[name])[None, None])


def _mixed(hidden: Any, width: int) -> Any:
    return op.reshape(
        op.matmul(op.reshape(hidden, [-1, len(MIXING)], False), MIXING, False, True), [-1, 1, width], False
    )
