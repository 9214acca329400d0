"""The Python interface: paths and data frames, and the page on extending the models."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas
import polars
import pytest

import sentiment
from configs import kernel
from sentiment import SentimentError
from sentiment.data.reading import read_reviews
from sentiment.settings import Data
from tests.test_commands import ROOT
from tests.test_models import configured

FRAMES = {
    "pandas": pandas.read_csv,
    "pandas with nullable types": lambda path: pandas.read_csv(path).convert_dtypes(),
    "pandas with another index": lambda path: pandas.read_csv(path).rename(index=lambda x: -x),
    "polars": polars.read_csv,
    "lazy polars": polars.scan_csv,
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Some titles, texts and ratings are missing."""
    rows = [
        (
            x.summary if x.row % 3 else None,
            x.text if x.row % 11 else None,
            x.stars if x.row % 7 else None,
            x.row,
        )
        for x in read_reviews(Data()).reviews
    ]
    path = tmp_path_factory.mktemp("frames") / "reviews.csv"
    pandas.DataFrame(rows, columns=["Title", "Review", "Rating", "id"]).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def model(path):
    return sentiment.train(kernel.get_config(), path)


@pytest.mark.parametrize("read", FRAMES.values(), ids=FRAMES)
def test_a_frame_gives_what_its_file_gives(path, model, read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sentiment.train(kernel.get_config(), read(path)).metrics == model.metrics
    assert model.predict(read(path)) == model.predict(str(path))
    assert model.evaluate(read(path)) == model.evaluate(path)
    assert not list(tmp_path.iterdir())


def test_a_series_with_missing_values_is_a_list_of_texts(model):
    wanted = model.predict(["Superb", None])
    assert model.predict(pandas.Series(["Superb", pandas.NA], dtype="string")) == wanted
    assert model.predict(polars.Series(["Superb", None])) == wanted
    assert model.predict(pandas.DataFrame({"a": ["Superb", np.nan]}), columns="text=a") == wanted


def test_data_that_cannot_be_used_is_named(model):
    for data, cause in (
        (["Superb"], "not a list"),
        (pandas.DataFrame({"text": ["Superb"]}), "no stars column"),
        (pandas.DataFrame([["a", "b"]], columns=["text", "text"]), "Cannot read the data frame"),
        (pandas.DataFrame({"text": [], "stars": []}), "no usable reviews"),
    ):
        with pytest.raises(SentimentError, match=cause):
            model.evaluate(data)


def test_aspects_as_the_cells_of_a_table():
    model = sentiment.train(configured("rnn", **{"train.epochs": 1}))
    answer, blank = model.predict(["The battery is bad.", ""])
    row = model.predictor.as_row(answer)
    assert row["aspect_battery"] == answer["aspects"].get("battery")
    assert row["probability_price_negative"] == answer["probabilities"]["price"]["negative"]
    assert model.predictor.as_row(blank) == dict.fromkeys(row)


def python(script, folder):
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_importing_lists_the_public_names_and_installs_no_hook(tmp_path):
    script = """import sys, sentiment, experiments.train
assert sys.excepthook is sys.__excepthook__
print(*(x for x in dir(sentiment) if callable(getattr(sentiment, x))))"""
    assert python(script, tmp_path) == "SentimentError gram load perceptron summarize train\n"


def test_training_on_320_examples_compiles_a_handful_of_times(tmp_path):
    script = f"""import sys; sys.path.insert(0, {str(ROOT)!r})
import numpy as np, pandas, sentiment
from tests.conftest import compilations
from tests.test_models import configured
rng, counts = np.random.default_rng(0), []
texts = [" ".join(f"w{{x}}" for x in rng.integers(60, size=rng.integers(3, 9))) for _ in range(320)]
frame = pandas.DataFrame({{"text": texts, "stars": rng.choice([1, 5], 320)}})
with compilations() as compiled:
    tokens = rng.integers(1, 60, (320, 20))
    sentiment.perceptron(sentiment.gram(tokens, tokens), frame.stars // 2 - 1)
counts.append(len(compiled))
for name in ("kernel", "kernel_tuned", "blstm"):
    with compilations() as compiled:
        sentiment.train(configured(name), frame).metrics
    counts.append(len(compiled))
print(counts)"""
    counts = json.loads(python(script, tmp_path))
    assert all(1 <= count <= 6 for count in counts), counts


def test_the_page_on_extending_runs(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.DOTALL)
    assert len(blocks) == len(python("\n".join(blocks), tmp_path).splitlines()) == 4
