"""Quantising SmolLM2 or SmolLM3 from safetensors into a GGUF file, for llama.cpp's server."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, in which the weights are stored)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from graphwright.models.chat.template import ChatTemplate
from graphwright.progress import progress

_QUANTISATION = gguf.GGMLQuantizationType.Q8_0
_SPLITTERS = {"llama": "smollm", "smollm3": "smaug-bpe"}  # llama.cpp's names for the pre-tokenizers


def export(folder: Path, path: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(path, config["model_type"], use_temp_file=False)
    _add_shape(writer, config)
    _add_vocabulary(writer, folder, config["vocab_size"], _SPLITTERS[config["model_type"]])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    shards = sorted(folder.glob("model*.safetensors"))
    with progress(
        "Quantising the model", sum(shard.stat().st_size for shard in shards) // 2_000_000, "M weights"
    ) as bar:
        for shard in shards:
            with safe_open(shard, "numpy") as tensors:
                keys = list(tensors.keys())
            for key in keys:
                # Opened anew each time, so that the pages already read leave memory.
                with safe_open(shard, "numpy") as tensors:
                    weights = _interleaved(key, tensors.get_tensor(key).astype(np.float32), config)
                if name := names.get_name(key, try_suffixes=(".weight",)):
                    if weights.ndim == 1:
                        writer.add_tensor(name, weights)
                    else:
                        writer.add_tensor(name, gguf.quantize(weights, _QUANTISATION), raw_dtype=_QUANTISATION)
                bar.update(weights.size // 1_000_000)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _interleaved(key: str, weights: NDArray[np.float32], config: dict[str, Any]) -> NDArray[np.float32]:
    """GGUF rotates neighbouring query and key dimensions together, where transformers pairs the two halves."""
    if "q_proj" not in key and "k_proj" not in key:
        return weights
    heads = config["num_attention_heads" if "q_proj" in key else "num_key_value_heads"]
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int, splitter: str) -> None:
    template = ChatTemplate(folder)
    added = {
        number: gguf.TokenType.CONTROL if token.special else gguf.TokenType.USER_DEFINED
        for number, token in template.tokenizer.get_added_tokens_decoder().items()
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list([template.tokenizer.id_to_token(token) or f"[PAD{token}]" for token in range(size)])
    writer.add_token_types([added.get(token, gguf.TokenType.NORMAL) for token in range(size)])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
