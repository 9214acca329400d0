"""Pretrained encoders for tests: a tiny one with random weights, and real ones from the hub."""

import json
from collections import Counter

import numpy as np
import pytest
from safetensors.numpy import save_file

from sentiment.data import public, text

HIDDEN, INNER = 16, 24


def tiny_bert(folder):
    words = Counter(text.words(public.SAMPLE.read_text("utf-8")))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ".", "clue", *(f"##{i}" for i in range(4))]
    pieces += [word for word, _ in words.most_common(500)]
    shapes = {
        "embeddings.word_embeddings": (len(pieces), HIDDEN),
        "embeddings.position_embeddings": (40, HIDDEN),
        "embeddings.token_type_embeddings": (2, HIDDEN),
        "embeddings.LayerNorm": (HIDDEN,),
    }
    for part in ("self.query", "self.key", "self.value", "output.dense"):
        shapes[f"encoder.layer.0.attention.{part}"] = (HIDDEN, HIDDEN)
    for part in ("attention.output", "output"):
        shapes[f"encoder.layer.0.{part}.LayerNorm"] = (HIDDEN,)
    shapes["encoder.layer.0.intermediate.dense"] = (INNER, HIDDEN)
    shapes["encoder.layer.0.output.dense"] = (HIDDEN, INNER)

    rng, tensors = np.random.default_rng(0), {}
    for name, shape in shapes.items():
        tensors[f"bert.{name}.weight"] = rng.normal(len(shape) == 1, 0.1, shape).astype(np.float32)
        tensors[f"bert.{name}.bias"] = np.zeros(shape[0], np.float32)
    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2}
    config |= {"hidden_size": HIDDEN, "intermediate_size": INNER}
    folder.mkdir()
    save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    return str(folder)


def from_hub(name, file):
    import huggingface_hub

    try:
        return huggingface_hub.hf_hub_download(name, file, etag_timeout=10)
    except Exception as error:
        pytest.skip(f"cannot fetch {name}: {type(error).__name__}")
