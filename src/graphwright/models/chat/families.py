"""The families of Llama-style networks that run on OpenVINO, and how each differs from Llama."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Config = Mapping[str, Any]  # a model's config.json

_SHAPE = "num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads", "num_key_value_heads"


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    inner_width: int
    heads: int
    key_value_heads: int
    head_width: int
    norm_epsilon: float
    frequencies: NDArray[np.float64]  # of the rotary embedding, in radians a token
    tied_embeddings: bool
    attention_biases: bool = False  # of the queries, keys and values
    head_norms: bool = False  # of the queries and keys
    layers_without_rotation: frozenset[int] = frozenset()


def _llama(config: Config) -> Architecture:
    layers, width, inner_width, heads, key_value_heads = (config[key] for key in _SHAPE)
    head_width = config.get("head_dim") or width // heads
    return Architecture(
        layers=layers,
        width=width,
        inner_width=inner_width,
        heads=heads,
        key_value_heads=key_value_heads,
        head_width=head_width,
        norm_epsilon=config["rms_norm_eps"],
        frequencies=_frequencies(_rotary_settings(config), head_width),
        tied_embeddings=config.get("tie_word_embeddings", False),
    )


def _qwen2(config: Config) -> Architecture:
    return replace(_llama(config), attention_biases=True)


def _qwen3(config: Config) -> Architecture:
    return replace(_llama({"head_dim": 128, **config}), head_norms=True)


def _smollm3(config: Config) -> Architecture:
    unrotated = frozenset(layer for layer, rotates in enumerate(config["no_rope_layers"]) if not rotates)
    return replace(_llama({"tie_word_embeddings": True, **config}), layers_without_rotation=unrotated)


# By `model_type`. SmolLM2 is a "llama", and Qwen 2.5 a "qwen2".
FAMILIES: dict[str, Callable[[Config], Architecture]] = {
    "llama": _llama,
    "qwen2": _qwen2,
    "qwen3": _qwen3,
    "smollm3": _smollm3,
}


def architecture_of(config: Config) -> Architecture | None:
    """None for another family, and for a model that uses a feature which `Architecture` cannot state."""
    rotary = _rotary_settings(config)
    if (
        config.get("hidden_act") != "silu"
        or rotary["rope_type"] not in ("default", "llama3")
        or rotary.get("partial_rotary_factor", 1) != 1
        or any(config.get(key) for key in ("attention_bias", "mlp_bias", "use_sliding_window", "quantization_config"))
    ):
        return None
    try:
        return FAMILIES[config["model_type"]](config)
    except KeyError:  # a setting that is left out has a default that only transformers knows
        return None


def _rotary_settings(config: Config) -> Config:
    """Since version 5, transformers writes as `rope_parameters` what it used to spread over several keys."""
    older = {key: config[key] for key in ("rope_theta", "partial_rotary_factor") if key in config}
    stated = config.get("rope_scaling") or config.get("rope_parameters") or {}
    return {"rope_type": stated.get("type", "default"), **older, **stated}


def _frequencies(rotary: Config, head_width: int) -> NDArray[np.float64]:
    frequencies: NDArray[np.float64] = float(rotary["rope_theta"]) ** (-np.arange(0, head_width, 2) / head_width)
    if rotary["rope_type"] == "llama3":
        # Llama 3.1 slows the waves that turned few times within the window that it was first trained on.
        turns = rotary["original_max_position_embeddings"] * frequencies / (2 * np.pi)
        frequencies *= np.interp(
            turns, [rotary["low_freq_factor"], rotary["high_freq_factor"]], [1 / rotary["factor"], 1]
        )
    return frequencies
