"""Reads BERT's and DistilBERT's weights into the parameters of `networks.encoder.Encoder`."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors

from sentiment.errors import SentimentError
from sentiment.networks.encoder import Architecture
from sentiment.networks.pretrained import hub
from sentiment.networks.pretrained.wordpieces import WordPieces


class _Names(NamedTuple):
    sizes: tuple[str, ...]  # in config.json: layers, heads, hidden size and inner size
    activation: str
    layer: str
    parts: tuple[str, ...]  # in the order of `_PARTS`


_PARTS = ("query", "key", "value", "attention_out", "attention_norm", "up", "down", "output_norm")
_NAMES = {
    "bert": _Names(
        ("num_hidden_layers", "num_attention_heads", "hidden_size", "intermediate_size"),
        "hidden_act",
        "encoder.layer",
        (
            *(f"attention.self.{x}" for x in ("query", "key", "value")),
            *("attention.output.dense", "attention.output.LayerNorm"),
            *("intermediate.dense", "output.dense", "output.LayerNorm"),
        ),
    ),
    "distilbert": _Names(
        ("n_layers", "n_heads", "dim", "hidden_dim"),
        "activation",
        "transformer.layer",
        (
            *(f"attention.{x}_lin" for x in ("q", "k", "v", "out")),
            *("sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
        ),
    ),
}


class Pretrained(NamedTuple):
    tokens: WordPieces
    shape: Architecture
    params: dict[str, Any]


def load(name: str) -> Pretrained:
    folder = hub.locate(name)
    try:
        config = json.loads((folder / hub.CONFIG).read_bytes())
        names = _NAMES.get(config.get("model_type"))
        kind = names and config.get(names.activation, "gelu"), config.get("position_embedding_type")
        if not names or kind not in (("gelu", "absolute"), ("gelu", None)):
            raise SentimentError(
                f"{name} is not a BERT or DistilBERT model with GELU and absolute positions; its "
                f"type is {config.get('model_type')}. Choose another."
            )
        tokens, (layers, *sizes) = WordPieces.read(folder), (config[x] for x in names.sizes)
        params = _params(_tensors(folder / hub.WEIGHTS), names, layers)
        counts = len(params["words"]), len(params["positions"]), layers
        shape = Architecture._make(
            (*counts, *sizes, config.get("layer_norm_eps", 1e-12), *tokens.marks)
        )
    except SentimentError:
        raise
    except (OSError, KeyError, ValueError, safetensors.SafetensorError) as error:
        raise SentimentError(
            f"The files of {name} are incomplete or damaged ({type(error).__name__}: {error}). "
            "Download them again."
        ) from None
    return Pretrained(tokens, shape, params)


def _tensors(path: Path) -> dict[str, np.ndarray]:
    """A leading "bert." is dropped, and gamma and beta become weight and bias."""

    def plain(name: str) -> str:
        name = re.sub(r"^(distil)?bert\.", "", name)
        return name.replace(".gamma", ".weight").replace(".beta", ".bias")

    with safetensors.safe_open(path, "np") as file:
        return {plain(x): file.get_tensor(x).astype(np.float32) for x in list(file.keys())}


def _params(tensors: dict[str, np.ndarray], names: _Names, layers: int) -> dict[str, Any]:
    def part(name: str) -> dict[str, np.ndarray]:
        weight = tensors[f"{name}.weight"]
        return {
            "scale" if weight.ndim == 1 else "kernel": weight.T,
            "bias": tensors[f"{name}.bias"],
        }

    # Every token is of the first type, so that type's vector is part of every position's.
    first_type = tensors.get("embeddings.token_type_embeddings.weight", np.zeros(1, np.float32))[0]
    params: dict[str, Any] = {
        "words": tensors["embeddings.word_embeddings.weight"],
        "positions": tensors["embeddings.position_embeddings.weight"] + first_type,
        "input_norm": part("embeddings.LayerNorm"),
    }
    for i in range(layers):
        theirs = (part(f"{names.layer}.{i}.{name}") for name in names.parts)
        params[f"layer_{i}"] = dict(zip(_PARTS, theirs, strict=True))
    return params
