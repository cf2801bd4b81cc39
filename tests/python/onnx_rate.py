"""Prints how many passages a second ONNX Runtime embeds, as the baseline for Kith's own rate.

usage: onnx_rate.py FILE, where FILE holds a JSON list of texts.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

# The same weights as Kith's default model, at full precision.
MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH = 16
MOST_TOKENS = 256


def embed(session: InferenceSession, tokenizer: Tokenizer, texts: list[str]) -> None:
    encodings = tokenizer.encode_batch(texts)
    ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
    mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    session.run(None, inputs)


def main(file: str) -> None:
    # Texts of like length share a batch, which spares the baseline most of its padding.
    texts: list[str] = sorted(json.loads(Path(file).read_text()), key=len)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_truncation(MOST_TOKENS)
    tokenizer.enable_padding()
    session = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    embed(session, tokenizer, texts[:BATCH])
    started = time.perf_counter()
    for first in range(0, len(texts), BATCH):
        embed(session, tokenizer, texts[first : first + BATCH])
    print(len(texts) / (time.perf_counter() - started))


if __name__ == "__main__":
    main(sys.argv[1])
