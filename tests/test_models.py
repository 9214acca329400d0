"""The contract that every shipped config keeps."""

import importlib
import json
import shutil
from functools import partial

import numpy as np
import pytest

import sentiment
from sentiment import SentimentError, checkpoint, settings
from sentiment.data.reading import read_reviews
from sentiment.runs import api
from sentiment.runs.workdir import Workdir
from tests.files import write
from tests.pretrained import tiny_bert

VARIANTS = {
    **{
        name: (name, {})
        for name in ("rnn", "brnn", "lstm", "blstm", "kernel", "kernel_tuned", "utility")
    },
    "kernel on a budget": ("kernel", {"train.budget": 20}),
    "kernel_tuned on a budget": ("kernel_tuned", {"train.budget": 70}),
    "blstm_tuned": ("blstm_tuned", {"model.word_vectors": "tiny", "model.embedding_size": 8}),
    "encoder": ("encoder", {"model.name": "tiny"}),
    "encoder for stars": ("encoder", {"model.name": "tiny", "target": "stars"}),
}
TEXTS = [
    "The battery dies in an hour.",
    "Sharp, lovely pictures. " * 300,
    "qqq zzz",
    "😡",
    "Not worth the money, and far too heavy for a pocket.",
]


def configured(name, **changes):
    config = importlib.import_module(f"configs.{name}").get_config()
    config.update_from_flattened_dict({"train.epochs": 3, **changes})
    return settings.from_dict(config.to_dict())


@pytest.fixture(scope="module", params=VARIANTS)
def run(request, tmp_path_factory):
    """A function that gives the run's settings with changes, its work directory, its metrics."""
    name, changes = VARIANTS[request.param]
    folder = tmp_path_factory.mktemp(name)
    tiny = tiny_bert(folder / "tiny")
    settings_with = partial(
        configured, name, **{x: tiny if y == "tiny" else y for x, y in changes.items()}
    )
    metrics = api.train(settings_with(), folder / "first")
    return settings_with, (folder / "first").rename(folder / "moved"), metrics


def test_a_moved_run_gives_the_metrics_that_training_wrote(run):
    _, workdir, metrics = run
    assert api.evaluate(workdir) == metrics == json.loads((workdir / "metrics.json").read_text())
    assert all(0 <= value <= 1 for value in metrics["test"].values())


def test_order_and_company_change_no_prediction(run):
    model = sentiment.load(run[1])
    alone = [model.predict([text])[0] for text in TEXTS]
    assert model.predict(TEXTS[::-1] + TEXTS[:1] * 140)[:5] == alone[::-1]
    assert all(value is not None for answer in alone for value in answer.values())


def test_blank_texts_get_nulls_and_wrong_types_an_error(run):
    model = sentiment.load(run[1])
    *blank, answer = model.predict(["", " <br> ", None, float("nan"), "Good"])
    assert blank == [dict.fromkeys(answer)] * 4
    assert model.predict([]) == []
    for wrong in ("Good", [5], None, {"text": ["Good"]}):
        with pytest.raises(SentimentError, match="string"):
            model.predict(wrong)


def test_another_run_is_refused_and_the_same_one_is_left_as_it_is(run, tmp_path):
    settings_with, workdir, metrics = run
    before = {x: x.stat().st_mtime_ns for x in (workdir / "model").rglob("*")}
    assert api.train(settings_with(), workdir) == metrics
    with pytest.raises(SentimentError, match="other settings: seed is 0, not 1"):
        api.train(settings_with(seed=1), workdir)
    rows = [[f"text {i}", 1 + i % 2 * 4, f"{i % 2}/1", i % 2] for i in range(40)]
    other = write(tmp_path / "a.csv", [["text", "stars", "helpful", "aspect_a"], *rows])
    with pytest.raises(SentimentError, match="other data"):
        api.train(settings_with(**{"data.path": str(other)}), workdir)
    assert before == {x: x.stat().st_mtime_ns for x in (workdir / "model").rglob("*")}


def test_a_run_stopped_inside_an_epoch_resumes_to_the_same_model(run, tmp_path, monkeypatch):
    settings_with, unbroken, _ = run
    save_step, steps = Workdir.save_step, []

    def stopping(self, step, saved):
        save_step(self, step, saved)
        steps.append(step)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Workdir, "save_step", stopping)
        for seconds in (999, 0):
            with pytest.raises(KeyboardInterrupt):
                api.train(settings_with(), tmp_path, seconds)
    assert steps[0] < steps[1] < 2 * steps[0]
    with pytest.raises(SentimentError, match="not finished"):
        sentiment.load(tmp_path)
    api.train(settings_with(), tmp_path)
    np.testing.assert_equal(*(checkpoint.load(x / "model").arrays for x in (tmp_path, unbroken)))


def test_a_damaged_or_newer_checkpoint_is_named(run, tmp_path):
    copy = shutil.copytree(run[1], tmp_path / "damaged")
    for file in copy.glob("model/**/d/*"):
        file.write_bytes(b"")
    with pytest.raises(SentimentError, match="is damaged"):
        sentiment.load(copy)
    checkpoint.save(tmp_path / "model", checkpoint.Saved({"format": 99}, {"x": np.ones(1)}))
    with pytest.raises(SentimentError, match="format 99"):
        sentiment.load(tmp_path)


def planted(tmp_path, header, labels):
    """Sample sentences in which one word, anywhere, decides the label."""
    rng = np.random.default_rng(0)
    rows = []
    for review in read_reviews(settings.Data(), "aspects").reviews:
        words, which = review.text.split()[:8], rng.integers(len(labels))
        words.insert(rng.integers(len(words)), f"clue{which}")
        rows.append([" ".join(words), labels[which]])
    return {"data.path": str(write(tmp_path / "planted.csv", [["text", header], *rows]))}


@pytest.mark.parametrize("kernel", ["subsequence", "polynomial", "linear"])
def test_the_perceptron_learns_a_label(tmp_path, kernel):
    data = planted(tmp_path, "label", ["Yes", "no"])
    metrics = api.train(configured("kernel", **data, **{"kernel.name": kernel}), tmp_path / "run")
    assert metrics["test"]["auc"] > 0.9
    answers = sentiment.load(tmp_path / "run").predict(["so clue0 it is", "so clue1 it is"])
    assert [answer["label"] for answer in answers] == ["yes", "no"]


def test_a_network_learns_reads_to_the_end_and_omits_what_is_not_mentioned(tmp_path):
    data = planted(tmp_path, "aspect_zoom", [-2, 0, 3, ""])
    changes = {
        "train.epochs": 8,
        "imbalance.duplicate": True,
        "imbalance.class_weights": (1.1, 0.8, 1.1),
    }
    assert (
        api.train(configured("blstm", **data, **changes), tmp_path / "run")["test"]["joint_f1"]
        > 0.9
    )
    texts = ["The clue3 is here. " * 400 + f"The clue{i} is here." for i in range(4)]
    assert [x["aspects"] for x in sentiment.load(tmp_path / "run").predict(texts)] == [
        {"zoom": "negative"},
        {"zoom": "neutral"},
        {"zoom": "positive"},
        {},
    ]


@pytest.mark.parametrize(
    ("name", "header", "labels", "cause"),
    [
        ("kernel", "stars", [5, 4], "no 1-star reviews"),
        ("kernel", "label", ["a"], "a single class"),
        ("kernel", "label", ["a", "b", "c"], "3 classes"),
        ("blstm", "aspect_zoom", [0, ""], "a single class"),
    ],
)
def test_data_without_two_classes_is_refused_before_anything_is_written(
    tmp_path, name, header, labels, cause
):
    with pytest.raises(SentimentError, match=cause):
        api.train(configured(name, **planted(tmp_path, header, labels)), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_two_runs_cannot_share_a_work_directory(tmp_path):
    with Workdir(tmp_path).locked(), pytest.raises(SentimentError, match="Another run"):
        api.train(configured("kernel"), tmp_path)
