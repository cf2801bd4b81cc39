"""Downloads a small instruction-tuned model, and writes it in llama.cpp's format with 8-bit weights.

usage: local_model.py FILE

llama.cpp's own converter is not in its packages, and needs PyTorch.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (Importing it teaches NumPy the weights' bfloat16 type.)
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def read_json(name: str) -> Any:
    return json.loads(Path(hf_hub_download(MODEL, name)).read_text())


def add_shape(writer: gguf.GGUFWriter, config: Any) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, config: Any) -> None:
    tokenizer = read_json("tokenizer.json")
    vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = [gguf.TokenType.CONTROL if one in special else gguf.TokenType.NORMAL for one in tokens]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read_json("tokenizer_config.json")["chat_template"])


def add_weights(writer: gguf.GGUFWriter, config: Any) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    weights: Any = safe_open(hf_hub_download(MODEL, "model.safetensors"), "numpy")
    for name in weights.keys():  # noqa: SIM118  (It is no dictionary.)
        tensor = weights.get_tensor(name).astype(np.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring rows of a head, where these weights pair its two halves.
            halves = tensor.reshape(config["num_attention_heads"], 2, -1, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        renamed = str(names.get_name(name, try_suffixes=(".weight",)))
        if tensor.ndim == 1:
            writer.add_tensor(renamed, tensor)
        else:
            writer.add_tensor(renamed, gguf.quantize(tensor, eight_bits), raw_dtype=eight_bits)


def main(file: str) -> None:
    config = read_json("config.json")
    unfinished = Path(file + ".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, config)
    add_weights(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(file)


if __name__ == "__main__":
    main(sys.argv[1])
