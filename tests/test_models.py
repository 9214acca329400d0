"""The contract that every shipped config keeps."""

import importlib
import json
import logging
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas
import pytest
from tensorboardX.proto.event_pb2 import Event

import sentiment
from sentiment import SentimentError, settings
from sentiment.data.reading import read_reviews
from sentiment.runs import checkpoint
from sentiment.runs.workdir import Workdir
from tests.files import write
from tests.pretrained import tiny_bert

VARIANTS = {
    **{
        name: (name, {})
        for name in ("rnn", "brnn", "lstm", "blstm", "kernel", "kernel_tuned", "utility")
    },
    "blstm_tuned": ("blstm_tuned", {"model.word_vectors": "tiny", "model.embedding_size": 8}),
    "gru for stars": ("blstm", {"model.cell": "gru", "target": "stars", "text.max_words": 16}),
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


def trained_metrics(settings, workdir, *seconds):
    return sentiment.train(settings, None, workdir, *seconds).metrics


@pytest.fixture(scope="module", params=VARIANTS)
def run(request, tmp_path_factory):
    """A function that gives the run's settings with changes, its work directory, its metrics."""
    name, changes = VARIANTS[request.param]
    folder = tmp_path_factory.mktemp(name)
    tiny = tiny_bert(folder / "tiny")
    settings_with = partial(
        configured, name, **{x: tiny if y == "tiny" else y for x, y in changes.items()}
    )
    metrics = trained_metrics(settings_with(), folder / "first")
    return settings_with, (folder / "first").rename(folder / "moved"), metrics


def test_a_moved_run_gives_the_metrics_that_training_wrote(run):
    _, workdir, metrics = run
    assert (
        sentiment.load(workdir).evaluate()
        == metrics
        == json.loads((workdir / "metrics.json").read_text())
    )
    assert all(0 <= value <= 1 for value in metrics["test"].values())


def test_a_run_keeps_its_curves_and_no_path(run):
    workdir, history = run[1], sentiment.load(run[1]).history
    assert [row["epoch"] for row in history] == [1, 2, 3][: len(history)] != []
    assert pandas.read_csv(workdir / "history.csv").to_dict("records") == history
    assert (workdir / "history.png").read_bytes().startswith(b"\x89PNG")
    wanted = [(x["epoch"], k, pytest.approx(v)) for x in history for k, v in list(x.items())[1:]]
    assert list(scalars(*workdir.glob("tensorboard/*tfevents*"))) == wanted
    files = filter(Path.is_file, workdir.rglob("*"))
    assert not [x for x in files if workdir.parent.name.encode() in x.read_bytes()]


def scalars(path):
    """Each record is its length, a checksum, an event and a checksum."""
    rest = path.read_bytes()
    while rest:
        size = int.from_bytes(rest[:8], "little")
        event, rest = Event.FromString(rest[12 : 12 + size]), rest[16 + size :]
        yield from ((event.step, x.tag, x.simple_value) for x in event.summary.value)


def test_more_epochs_end_as_one_long_run_where_the_schedule_allows(run, tmp_path, caplog):
    settings_with, long_run, metrics = run
    short = trained_metrics(settings_with(**{"train.epochs": 2}), tmp_path)
    train = settings_with().train
    if getattr(train, "schedule", "") == "linear":
        with pytest.raises(SentimentError, match="2 epochs, whose schedule"):
            trained_metrics(settings_with(), tmp_path)
        assert sentiment.load(tmp_path).metrics == short
        return
    with caplog.at_level(logging.INFO, "sentiment"):
        assert trained_metrics(settings_with(), tmp_path) == metrics
    assert "Epoch 2 of 3" not in caplog.text
    assert_same_run(tmp_path, long_run)
    with pytest.raises(SentimentError, match="epochs is 3, not 2"):
        trained_metrics(settings_with(**{"train.epochs": 2}), tmp_path)


def assert_same_run(*workdirs):
    np.testing.assert_equal(*(checkpoint.load(x / "model").arrays for x in workdirs))
    np.testing.assert_equal(*((x / "history.csv").read_text() for x in workdirs))


def test_order_and_company_change_no_prediction(run):
    model = sentiment.load(run[1])
    alone = [model.predict([text])[0] for text in TEXTS]
    assert model.predict(TEXTS[::-1] + TEXTS[:1] * 140)[:5] == alone[::-1]
    is_answered = [None not in answer.values() for answer in alone]
    assert is_answered == [x not in ("qqq zzz", "😡") or "aspects" in alone[0] for x in TEXTS]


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
    assert trained_metrics(settings_with(), workdir) == metrics
    with pytest.raises(SentimentError, match="other settings: seed is 0, not 1"):
        trained_metrics(settings_with(seed=1), workdir)
    rows = [[f"text {i}", 1 + i % 2 * 4, f"{i % 2}/1", i % 2] for i in range(40)]
    other = write(tmp_path / "a.csv", [["text", "stars", "helpful", "aspect_a"], *rows])
    with pytest.raises(SentimentError, match="other data"):
        trained_metrics(settings_with(**{"data.path": str(other)}), workdir)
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
                trained_metrics(settings_with(), tmp_path, seconds)
    assert steps[0] < steps[1] < max(2 * steps[0], 3)  # an epoch may be a single step
    with pytest.raises(SentimentError, match="not finished"):
        sentiment.load(tmp_path)
    trained_metrics(settings_with(), tmp_path)
    assert_same_run(tmp_path, unbroken)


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
    metrics = trained_metrics(
        configured("kernel", **data, **{"kernel.name": kernel}), tmp_path / "run"
    )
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
        trained_metrics(configured("blstm", **data, **changes), tmp_path / "run")["test"][
            "joint_f1"
        ]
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
        ("kernel", "stars", [5], "nothing to tell apart"),
        ("kernel", "label", ["a"], "a single class"),
        ("kernel", "label", ["a", "b", "c"], "3 classes"),
        ("blstm", "aspect_zoom", [0, ""], "a single class"),
    ],
)
def test_data_without_two_classes_is_refused_before_anything_is_written(
    tmp_path, name, header, labels, cause
):
    with pytest.raises(SentimentError, match=cause):
        trained_metrics(configured(name, **planted(tmp_path, header, labels)), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_two_runs_cannot_share_a_work_directory(tmp_path):
    with Workdir(tmp_path).locked(), pytest.raises(SentimentError, match="Another run"):
        trained_metrics(configured("kernel"), tmp_path)


def test_a_recurrent_network_learns_stars_where_there_are_no_aspects(tmp_path):
    model = sentiment.train(configured("blstm", **planted(tmp_path, "stars", [1, 3, 5])))
    answers = model.predict([f"the clue{i} is here" for i in range(3)])
    assert [round(answer["stars"]) for answer in answers] == [1, 3, 5]


@pytest.mark.parametrize(
    ("name", "setting", "known"),
    [
        ("kernel", "kernel.name", "subsequence, polynomial, linear"),
        ("blstm", "model.cell", "rnn, lstm, gru"),
        ("blstm", "model.pooling", "final, attention"),
        ("blstm", "train.schedule", "constant, linear"),
        ("encoder", "imbalance.batches", "entropy, uniform, balanced, auto"),
    ],
)
def test_an_unknown_name_lists_the_known_ones(tmp_path, name, setting, known):
    with pytest.raises(SentimentError, match=f"{setting} must be one of {known}"):
        trained_metrics(configured(name, **{setting: "new"}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("name", "defaults"),
    [
        ("kernel", settings.KernelSettings()),
        ("kernel_tuned", settings.TUNED_KERNEL),
        ("blstm", settings.RecurrentSettings()),
        ("encoder", settings.EncoderSettings()),
    ],
)
def test_the_librarys_defaults_are_the_shipped_configs(name, defaults):
    assert settings.checked(importlib.import_module(f"configs.{name}").get_config()) == defaults
