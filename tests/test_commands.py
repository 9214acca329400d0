"""The commands, each in a new process and away from the repository."""

import csv
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.files import csv_text, write

ROOT = Path(__file__).parents[1]


def command(folder, name, *arguments, code=ROOT, python=()):
    return subprocess.run(
        [sys.executable, *python, "-m", f"experiments.{name}", *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(code)},
        capture_output=True,
        text=True,
        timeout=600,
    )


def output(*arguments, **options):
    result = command(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    result = command(folder, "train", "--config.train.epochs", "2", "--config=configs/kernel.py")
    assert "Majority" in result.stdout
    assert "model-written and model-labelled" in result.stderr
    return folder


def test_the_wheel_runs_the_first_command(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    write(tmp_path / "configs/__init__.py", "")  # the user's own
    arguments = ("--config=configs/blstm.py", "--config.train.epochs=1")
    assert "macro_f1" in output(tmp_path, "train", *arguments, code=tmp_path / "site")


def test_evaluate_prints_what_train_wrote(folder):
    printed = output(folder, "evaluate", "--workdir=runs/kernel")
    assert printed == (folder / "runs/kernel/metrics.json").read_text()


def test_evaluate_measures_all_labelled_rows_of_a_file(folder):
    rows = [["Superb, I love it", 5, "train"], ["Broke. Returned it", 1, "test"]] * 2
    write(folder / "new.csv", [["text", "stars", "split"], *rows, ["No rating", "", "test"]])
    assert (
        json.loads(output(folder, "evaluate", "--workdir=runs/kernel", "--data=new.csv"))["reviews"]
        == 4
    )


def test_predict_answers_every_row_alike_in_any_format(folder):
    rows = [["I love it, it’s superb", "x"], ["", "y"], ["NA", "z"]]
    write(folder / "a.csv", csv_text([["Body", "id"], *rows], delimiter=";").encode("cp1252"))
    printed = output(folder, "predict", "--workdir=runs/kernel", "--data=a.csv")
    answers = list(map(json.loads, printed.splitlines()))
    assert [answer["row"] for answer in answers] == [0, 1, 2]
    assert answers[1] == {"row": 1, "score": None, "stars": None}
    assert 1 <= answers[0]["stars"] <= 5
    texts = [f"--text={text}" for text, _ in rows]
    assert output(folder, "predict", "--workdir=runs/kernel", *texts, "--out=new/a.jsonl") == ""
    assert (folder / "new/a.jsonl").read_text() == printed


def test_predict_writes_csv_under_that_name(folder):
    flags = "--workdir=runs/kernel", "--text=Superb", "--text=", "--explain"
    answers = list(map(json.loads, output(folder, "predict", *flags).splitlines()))
    output(folder, "predict", *flags, "--out=p.csv")
    with (folder / "p.csv").open(newline="") as file:
        first, blank = csv.DictReader(file)
    assert {name: json.loads(cell) for name, cell in first.items()} == answers[0]
    assert blank == {"row": "1", "score": "", "stars": "", "explanation": ""}


def test_a_failed_prediction_leaves_the_old_output(folder):
    write(folder / "old.jsonl", "old")
    write(folder / "long.txt", "Fine\n" * 600 + "a" * 1_000_001)
    result = command(
        folder, "predict", "--workdir=runs/kernel", "--data=long.txt", "--out=old.jsonl"
    )
    assert "data row 600" in result.stderr
    assert (folder / "old.jsonl").read_text() == "old"


@pytest.mark.parametrize(
    "name", ["train", "evaluate", "predict", "reproduce", "compare", "summarize", "benchmark"]
)
def test_help_does_not_wait_for_jax(tmp_path, name):
    result = command(tmp_path, name, "--help", python=["-X", "importtime"])
    assert result.returncode == 0
    assert "--columns" in result.stdout
    assert "absl" in result.stderr
    assert "jaxlib" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train", "--config is needed"),
        ("train --config=configs/blsm.py", "shipped configs are blstm"),
        ("train --config=broken.py", "ZeroDivisionError"),
        ("train --config=blstm --config.epochs=2", "Did you mean --config.train.epochs"),
        ("train --config=blstm --config.train.epochs=1.5", "config.train.epochs"),
        ("train --config=blstm --config.train.epochs=0", "from 1 to"),
        ("train --config=kernel --config.kernel.decay=nan", "config.kernel.decay"),
        ("train --config=kernel --config.kernel.weights=a,b", "config.kernel.weights"),
        ("train --config=kernel --wrkdir=x", "workdir"),
        ("train --config=kernel reviews.csv", "Unexpected argument"),
        ("train --config=kernel --config.data.path=nothing.csv", "no file nothing.csv"),
        ("train --config=blstm --config.model.cell=grew", "one of rnn, lstm, gru"),
        ("predict --workdir=x --text=a --out=a.xlsx", "cannot be a .xlsx"),
        ("evaluate --workdir=nothing", "nothing does not exist"),
        ("predict --workdir=x", "either --data"),
        ("predict --workdir=x --data=a.csv --out=./a.csv", "write over a.csv"),
    ],
)
def test_a_mistake_gets_two_lines_at_most(tmp_path, arguments, cause):
    write(tmp_path / "broken.py", "1 / 0")
    result = command(tmp_path, *arguments.split())
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) <= 2
    assert [x.name for x in tmp_path.iterdir()] == ["broken.py"]


def test_the_benchmark_runs_on_the_sample(tmp_path):
    printed = output(tmp_path, "benchmark", "--rounds=1")
    assert all(x in printed for x in ("pairs a second", "one epoch", "reviews a second"))
