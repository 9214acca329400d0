import json
import shutil
from pathlib import Path

import jax
import numpy as np
import onnxruntime
import pytest
import tokenizers
from safetensors.numpy import load_file

import sentiment
from sentiment import SentimentError
from sentiment.networks.encoder import Encoder
from sentiment.networks.pretrained import bert
from sentiment.settings import DEFAULT_ENCODER
from tests.pretrained import from_hub, tiny_bert
from tests.test_models import configured, planted, trained_metrics

TEXTS = ["The zoom isn't good.", "Café-quality espresso, unbelievably!", "ok " * 150, "Bad", "?"]


def states_of(pretrained, texts):
    """Each text's states, computed with all the texts packed together."""
    batch = pretrained.shape.pack([pretrained.tokens.text_ids(text) for text in texts], len(texts))
    states = jax.jit(Encoder(pretrained.shape).apply)({"params": pretrained.params}, batch)
    return [states[x, y : z + 1] for x, y, z in zip(*batch[-3:], strict=True)]


def test_matches_the_onnx_build_of_the_same_model():
    from_hub(DEFAULT_ENCODER, "model.safetensors")
    session = onnxruntime.InferenceSession(from_hub("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    tokenizer = tokenizers.Tokenizer.from_file(
        from_hub(DEFAULT_ENCODER, "tokenizer.json")
    ).compile()
    for text, ours in zip(TEXTS, states_of(bert.load(DEFAULT_ENCODER), TEXTS), strict=True):
        ids = np.array([tokenizer.encode(text, padding=None, truncation=None).ids])
        inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        np.testing.assert_allclose(ours, session.run(None, inputs)[0][0], atol=5e-5)


def test_distilbert_still_works_with_its_own_classifier():
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    head = load_file(from_hub(name, "model.safetensors"))
    first = np.array(
        [x[0] for x in states_of(bert.load(name), ["It isn't bad at all.", "It isn't good."])]
    )
    inner = np.maximum(first @ head["pre_classifier.weight"].T + head["pre_classifier.bias"], 0)
    good, bad = (inner @ head["classifier.weight"].T + head["classifier.bias"]) @ [-1, 1]
    assert good > 5 > -5 > bad


def test_emoji_and_special_tokens_are_only_text(tmp_path):
    tokens = bert.load(tiny_bert(tmp_path / "tiny")).tokens
    assert tokens.text_ids("Zoom😡 👍🏽the").tolist() == [tokens.ids["zoom"], tokens.ids["the"]]
    assert tokens.ids["[SEP]"] not in tokens.text_ids("zoom [SEP] zoom")
    assert tokens.text_ids("😡").tolist() == [tokens.ids["[UNK]"]]


def test_a_unigram_tokenizer_is_read_and_saved(tmp_path):
    folder = Path(tiny_bert(tmp_path / "tiny"))
    (folder / "vocab.txt").unlink()
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", "▁zoom", *"abcdefghijklmnopqrstuvwxyz"]
    spaces = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
    model = {"type": "Unigram", "unk_id": 3, "vocab": [[x, -1.0] for x in pieces]}
    rules = {"version": "1.0", "added_tokens": [], "pre_tokenizer": spaces, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(rules))
    trained_metrics(
        configured("encoder", **{"model.name": str(folder), "target": "stars", "train.epochs": 1}),
        tmp_path / "run",
    )
    tokens = sentiment.load(tmp_path / "run").predictor.classifier.tokens
    assert (tokens.text_ids("zooms a").tolist(), tokens.marks) == ([5, 24, 4, 6], (0, 2))


def test_a_model_that_cannot_be_used_is_named(tmp_path):
    folder = Path(tiny_bert(tmp_path / "tiny"))
    (folder / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(SentimentError, match="incomplete or damaged"):
        bert.load(str(folder))
    (folder / "config.json").write_text(json.dumps({"model_type": "roberta"}))
    with pytest.raises(SentimentError, match="its type is roberta"):
        bert.load(str(folder))
    with pytest.raises(SentimentError, match="no folder"):
        bert.load(str(tmp_path / "nothing"))
    with pytest.raises(SentimentError, match="in a folder"):
        bert.load("not/a/valid name")


def test_learns_stars_and_then_needs_no_pretrained_files(tmp_path):
    changes = {
        "model.name": tiny_bert(tmp_path / "tiny"),
        "train.learning_rate": 0.01,
        "train.epochs": 8,
    }
    settings = configured("encoder", **planted(tmp_path, "stars", [1, 3, 5]), **changes)
    assert trained_metrics(settings, tmp_path / "run")["test"]["auc"] > 0.95
    shutil.rmtree(tmp_path / "tiny")
    answers = sentiment.load(tmp_path / "run").predict([f"the clue{i} is here" for i in range(3)])
    assert [round(answer["stars"]) for answer in answers] == [1, 3, 5]
