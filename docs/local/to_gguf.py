"""Download a SmolLM2 model from Hugging Face, and write it as a GGUF file for llama.cpp.

Usage: python to_gguf.py HuggingFaceTB/SmolLM2-1.7B-Instruct model.gguf
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (it teaches numpy the bfloat16 of the weights)
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors import safe_open

Weights = NDArray[np.float32]


def add_shape(writer: gguf.GGUFWriter, folder: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=lambda token: ids[token])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleaved(weights: Weights, heads: int) -> Weights:
    """Reorder each head's rows: llama.cpp rotates neighbours, where the source rotates halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer: gguf.GGUFWriter, folder: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    with safe_open(folder / "model.safetensors", "numpy") as source:
        for key in source.keys():  # noqa: SIM118 (it is no dict)
            weights: Weights = source.get_tensor(key).astype(np.float32)
            if key.endswith("q_proj.weight"):
                weights = interleaved(weights, config["num_attention_heads"])
            elif key.endswith("k_proj.weight"):
                weights = interleaved(weights, config["num_key_value_heads"])
            name = names[key.removesuffix(".weight")] + ".weight"
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            else:
                writer.add_tensor(name, gguf.quantize(weights, eight_bits), raw_dtype=eight_bits)


def main() -> None:
    if len(sys.argv) != 3 or "SmolLM2" not in sys.argv[1]:
        sys.exit(__doc__)
    folder = Path(snapshot_download(sys.argv[1], allow_patterns=["*.json", "model.safetensors"]))
    writer = gguf.GGUFWriter(sys.argv[2], "llama")
    add_shape(writer, folder)
    add_tokenizer(writer, folder)
    add_weights(writer, folder)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
