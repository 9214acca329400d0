"""Whatever stops a run, the last good checkpoint stays whole and the same command finishes it."""

import errno
import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import fsspec
import numpy as np
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import sentiment
from sentiment import SentimentError
from sentiment.models.neural import training
from sentiment.models.saved import under
from sentiment.runs import checkpoint, stores
from sentiment.runs.workdir import Workdir
from sentiment.settings import flattened, from_dict
from tests.files import read, write
from tests.test_commands import ROOT
from tests.test_models import configured, trained_metrics

STORED = Path(__file__).with_name("stored_runs")
SETTINGS = configured("kernel_tuned", **{"train.epochs": 5})


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return trained_metrics(SETTINGS, tmp_path_factory.mktemp("unbroken"))


def stopped_after(saves, settings, workdir, monkeypatch):
    save_step, steps = Workdir.save_step, []

    def stopping(self, step, saved):
        save_step(self, step, saved)
        steps.append(step)
        if len(steps) == saves:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Workdir, "save_step", stopping)
        trained_metrics(settings, workdir, 0)


def test_signals_and_a_kill_inside_a_save(tmp_path, unbroken):
    command = [sys.executable, "-m", "experiments.train", "--config=kernel_tuned"]
    command += [f"--workdir={tmp_path}", "--checkpoint_seconds=0", "--config.train.epochs=5"]

    def ended_by(number):
        before = set(tmp_path.glob("checkpoints/*"))
        # A shell's background job ignores SIGINT, and so would its children.
        heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with subprocess.Popen(
            command, cwd=ROOT, stderr=subprocess.PIPE, text=True, preexec_fn=heeding
        ) as process:
            while process.poll() is None and not set(tmp_path.glob("checkpoints/*-tmp")) - before:
                time.sleep(0.001)
            process.send_signal(number)
            return process.communicate()[1], process.returncode

    for number in (signal.SIGTERM, signal.SIGINT):
        errors, status = ended_by(number)
        assert (status, "Traceback" in errors) == (128 + number, False)
        assert "Stopped, with a checkpoint at step" in errors
    assert ended_by(signal.SIGKILL)[1] == -signal.SIGKILL
    assert trained_metrics(SETTINGS, tmp_path) == unbroken
    assert len(list(tmp_path.glob("checkpoints/*"))) == 1


def test_a_damaged_checkpoint_gives_way_to_the_one_before(tmp_path, unbroken, monkeypatch, caplog):
    stopped_after(3, SETTINGS, tmp_path, monkeypatch)
    metadata = tmp_path / "checkpoints/step_3/_CHECKPOINT_METADATA"
    assert '"seed": 0' in metadata.read_text()
    metadata.write_text(metadata.read_text().replace('"seed": 0', '"seed": 1'))
    with caplog.at_level(logging.INFO, "sentiment"):
        assert trained_metrics(SETTINGS, tmp_path) == unbroken
    assert "step_3 is damaged" in caplog.text
    assert "Resuming from step 2" in caplog.text


def test_a_newer_checkpoint_is_left_alone(tmp_path, monkeypatch):
    stopped_after(1, SETTINGS, tmp_path, monkeypatch)
    newer = checkpoint.Saved({"format": 99}, {"x": np.ones(1)})
    checkpoint.save(tmp_path / "checkpoints/step_9", newer)
    with pytest.raises(SentimentError, match="format 99"):
        trained_metrics(SETTINGS, tmp_path)
    assert len(list(tmp_path.glob("checkpoints/*"))) == 2


def test_a_full_disk(tmp_path, unbroken, monkeypatch):
    def full(path, *_, **__):
        write(path.with_suffix(".orbax-checkpoint-tmp") / "half", "")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    stopped_after(1, SETTINGS, tmp_path, monkeypatch)
    with monkeypatch.context() as patch, pytest.raises(SentimentError, match="the disk is full"):
        patch.setattr(checkpoint.ocp, "save", full)
        trained_metrics(SETTINGS, tmp_path)
    assert checkpoint.load(tmp_path / "checkpoints/step_1").arrays["step"] == 1
    assert trained_metrics(SETTINGS, tmp_path) == unbroken


@pytest.mark.parametrize("seconds", [0, 999])
def test_a_loss_that_turns_nan_is_never_saved(tmp_path, monkeypatch, seconds):
    settings, update = configured("rnn", **{"text.max_words": 8}), training.update
    stopped_after(1, settings, tmp_path, monkeypatch)
    monkeypatch.setattr(training, "update", lambda *x: update(*x[:-2], np.nan * x[-2], x[-1]))
    with pytest.raises(SentimentError, match="stopped being a number"):
        trained_metrics(settings, tmp_path, seconds)
    assert [x.name for x in tmp_path.glob("checkpoints/*")] == ["step_1"]


def assert_answers_as_stored(model, folder, recalibrated=()):
    def numbers(x):
        return {key: pytest.approx(value, abs=2e-3) for key, value in flattened(x).items()}

    wanted = json.loads((folder / "answers.json").read_text())
    for answer, stored in zip(model.predict(list(wanted)), wanted.values(), strict=True):
        assert flattened(answer) == numbers(
            stored | {x: answer[x] for x in recalibrated if x in stored}
        )


@pytest.mark.parametrize("name", sorted(x.parent.name for x in STORED.glob("*/model")))
def test_stored_runs_still_open_and_answer_alike(name):
    model = sentiment.load(STORED / name)
    assert_answers_as_stored(model, STORED / name)
    metrics = json.loads((STORED / name / "metrics.json").read_text())
    if "auc" in metrics["test"] and name != "linear":  # format 1 counted the sign of the score
        scores, values = model.predictor.scores(under("inputs", model.test)), model.test["values"]
        assert np.mean((scores * values > 0)[abs(values) == 1]) == metrics["test"].pop("accuracy")
    assert {x: model.evaluate()["test"][x] for x in metrics["test"]} == pytest.approx(
        metrics["test"]
    )
    assert bool(model.history) == (name in ("blstm", "encoder", "linear"))


@pytest.mark.parametrize("name", ["blstm", "kernel"])
def test_stored_checkpoints_resume_to_the_model_that_they_led_to(name, tmp_path, caplog):
    folder = shutil.copytree(STORED / "unfinished" / name, tmp_path / "run")
    settings = from_dict(checkpoint.load(*folder.glob("checkpoints/*")).metadata["settings"])
    with caplog.at_level(logging.INFO, "sentiment"):
        model = sentiment.train(settings, workdir=folder)
    assert "Resuming" in caplog.text
    assert_answers_as_stored(model, folder, recalibrated=["stars"])


@pytest.mark.parametrize("name", ["kernel_budget", "kernel_tuned", "kernel_tuned_budget"])
def test_stored_checkpoints_of_a_replaced_learner_start_again(name, tmp_path, caplog):
    folder = shutil.copytree(STORED / "unfinished" / name, tmp_path / "run")
    settings = from_dict(checkpoint.load(*folder.glob("checkpoints/*")).metadata["settings"])
    with caplog.at_level(logging.INFO, "sentiment"):
        assert trained_metrics(settings, folder) == sentiment.train(settings).metrics
    assert "starts again" in caplog.text


def test_a_stored_run_takes_more_epochs(tmp_path):
    folder = shutil.copytree(STORED / "kernel", tmp_path / "run")
    settings = sentiment.load(folder).settings
    longer = replace(settings, train=replace(settings.train, epochs=settings.train.epochs + 1))
    assert trained_metrics(longer, folder) == sentiment.train(longer).metrics


@pytest.fixture
def bucket(monkeypatch):
    """A stand-in for Cloud Storage, in memory."""

    class StandIn(MemoryFileSystem):
        root_marker, cachable = "", False

        def __init__(self):
            super().__init__()
            self.store, self.pseudo_dirs = {}, [""]

        @classmethod
        def _strip_protocol(cls, path):
            return path.strip("/")

    system = StandIn()
    monkeypatch.setattr(fsspec, "filesystem", lambda *_, **__: system)
    monkeypatch.setattr(stores, "LEASE_SECONDS", 0.2)
    return system


def test_a_run_in_a_bucket_survives_a_cut_upload_and_a_stale_lock(bucket, unbroken, monkeypatch):
    stopped_after(2, SETTINGS, "gs://b/run", monkeypatch)
    put_file = bucket.put_file

    def failing(source, target):
        if target.endswith("manifest.ocdbt"):
            raise ConnectionError("reset")
        put_file(source, target)

    with (
        monkeypatch.context() as patch,
        pytest.raises(SentimentError, match="Cannot use gs://b/run"),
    ):
        patch.setattr(bucket, "put_file", failing)
        trained_metrics(SETTINGS, "gs://b/run", 0)
    assert stores.at("gs://b/run").checkpoints("checkpoints") == ["step_1", "step_2"]
    bucket.pipe_file("b/run/.lock", b"from a killed run")
    assert (
        trained_metrics(SETTINGS, "gs://b/run/", 0)
        == unbroken
        == sentiment.load("gs://b/run").evaluate()
    )
    assert {x.split("/")[2] for x in bucket.find("b")} == {
        "model",
        "metrics.json",
        "history.csv",
        "history.png",
        "tensorboard",
        "checkpoints",
    }


def test_a_run_in_a_bucket_takes_more_epochs(bucket):
    trained_metrics(configured("kernel", **{"train.epochs": 1}), "gs://b/run")
    longer = configured("kernel")
    assert trained_metrics(longer, "gs://b/run") == sentiment.train(longer).metrics


def test_two_runs_cannot_share_a_buckets_folder(bucket):
    with Workdir("gs://b/run").locked(), pytest.raises(SentimentError, match="Another run"):
        trained_metrics(SETTINGS, "gs://b/run")


def test_data_in_a_bucket(bucket):
    for name in ("b/data/1.csv", "b/data/2.csv"):
        bucket.pipe_file(name, f"text,stars\nSee {name},5".encode())
    assert [x.text for x in read("gs://b/data/2.csv").reviews] == ["See b/data/2.csv"]
    assert len(read("gs://b/data/").reviews) == 2
    with pytest.raises(SentimentError, match="no file gs://b/other"):
        read("gs://b/other")


def test_a_run_that_lost_its_lease_stops_and_leaves_the_buckets_files(bucket):
    store, saved = stores.at("gs://b/run"), checkpoint.Saved({}, {"x": np.ones(1)})
    bucket.pipe_file("b/run/model/mine.h5", b"weights")
    with store.locked():
        store.save("model", saved)
        bucket.pipe_file("b/run/.lock", b"another's")
        with pytest.raises(SentimentError, match="Another run"):
            store.save("checkpoints/step_1", saved)
    assert [bucket.cat_file(f"b/run/{x}") for x in (".lock", "model/mine.h5")] == [
        b"another's",
        b"weights",
    ]


def test_a_failed_read_is_not_taken_for_damage(tmp_path, monkeypatch):
    def failing(_):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    stopped_after(2, SETTINGS, tmp_path, monkeypatch)
    monkeypatch.setattr(checkpoint.ocp, "load", failing)
    with pytest.raises(SentimentError, match=r"Cannot read .*step_2"):
        trained_metrics(SETTINGS, tmp_path)
