import csv
import logging
import re
import runpy

import numpy as np
import pytest
import scipy.stats

from experiments.studies import (
    aspect_study,
    comparison,
    kernel_runs,
    kernel_study,
    saved_results,
    statistics,
)
from experiments.studies.saved_results import Results
from sentiment import SentimentError
from sentiment.data.reading import read_reviews
from sentiment.kernels.catalogue import KERNELS
from sentiment.models import targets
from sentiment.models.kernel import training
from sentiment.models.kernel.similarity import Similarity
from sentiment.settings import Data
from tests.files import write
from tests.test_commands import output
from tests.test_models import configured


def results(folder):
    with (folder / "results.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_aspect_study_in_quick_mode_resumes(tmp_path, caplog):
    printed = output(tmp_path, "reproduce", "--paper=aspects", "--quick", "--out=out")
    out = tmp_path / "out"
    rows = {row["model"]: row for row in results(out)}
    assert len(rows) == 18
    assert rows["BRNN + entropy batches"]["paper_macro_f1"] == "0.46"
    neutral = rows["Always neutral"]
    share = float(neutral["micro_f1"])
    assert float(neutral["macro_f1"]) == pytest.approx(2 * share / (1 + share) / 3, abs=1e-4)
    assert "Always neutral" in printed
    page = (out / "report.html").read_text("utf-8")
    assert page.count("<img") == len(list(out.glob("*.png"))) == len(list(out.glob("*.svg"))) == 6
    assert "model-labelled" in page

    min((out / "runs").iterdir()).unlink()
    caplog.set_level(logging.INFO, "sentiment")
    aspect_study.reproduce(Data(), str(out), 3, quick=True)
    assert len(re.findall(r": \d+ s\n", caplog.text)) == 1
    assert list(rows.values()) == results(out)
    with pytest.raises(SentimentError, match="another study"):
        kernel_study.reproduce(Data(), str(out), 3, True, "", "")


@pytest.fixture
def with_categories(tmp_path):
    """The sample, in two categories whose names are markup, a formula and TeX."""
    names = ["<script>a</script>", r"=1+1 $\x$"]
    rows = [
        [
            x.text,
            x.stars,
            f"{x.helpful_yes}/{x.helpful_total}",
            names[x.row % 2],
            x.product,
            x.row % 3,
        ]
        for x in read_reviews(Data()).reviews
    ]
    header = ["text", "stars", "helpful", "category", "description", "fold"]
    return str(write(tmp_path / "a.csv", [header, *rows]))


def test_the_kernel_study_in_quick_mode_on_the_sample(tmp_path):
    kernel_study.reproduce(Data(), str(tmp_path), 1, True, "", "subjectivity")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(
        x in page for x in ("needs two categories", "downloads nothing", "Review length alone")
    )
    assert all(0 <= float(x["auc_low"]) <= float(x["auc_high"]) <= 1 for x in results(tmp_path))


def test_the_kernel_study_with_every_part_keeps_names_as_text(tmp_path, with_categories):
    rows = [["I love it", "subjective"], ["The box came", "objective"]]
    subjectivity = write(tmp_path / "s.csv", [["text", "label"], *rows])
    data = Data(with_categories, test_fraction=0.3)
    kernel_study.reproduce(data, str(tmp_path / "out"), 1, True, "", str(subjectivity))
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    found = results(tmp_path / "out")
    assert len({x["task"] for x in found if x["task"].startswith("unseen")}) == 2
    assert sum(bool(re.search("[Ss]ubjective|description", x["model"])) for x in found) == 3


def test_runs_that_weigh_the_orders_differently_share_kernel_values(tmp_path, monkeypatch):
    goal, splits = targets.divided(read_reviews(Data(), "stars"), Data(), 0)
    outputs, pairs = Similarity.of_words, []
    monkeypatch.setattr(
        Similarity, "of_words", lambda x, a, b: pairs.append(len(a) * len(b)) or outputs(x, a, b)
    )
    runner = kernel_runs.Runner(Results(tmp_path, 1, False), splits, goal)
    shared = runner.run({str(order): x for order, x in kernel_runs.ORDERS.items()})
    together = sum(pairs)

    train = [splits.train[i] for i in np.random.default_rng(0).permutation(len(splits.train))]
    for order, settings in kernel_runs.ORDERS.items():
        alone = training.prepare(settings, goal, train).fitted()
        np.testing.assert_allclose(
            shared[str(order)][0], alone.review_scores(splits.test), atol=1e-3
        )
    assert together < 0.4 * (sum(pairs) - together)


@pytest.mark.parametrize(("hold_out", "rounds"), [("test", 1), ("category", 3), ("fold", 4)])
def test_the_comparison_has_three_rows_for_each_round(tmp_path, with_categories, hold_out, rounds):
    settings = configured(
        "kernel_tuned", **{"data.path": with_categories, "data.test_fraction": 0.3}
    )
    table = comparison.compare(settings, "ours", hold_out, str(tmp_path / "out"))
    assert len(table.rows) == 3 * rounds
    ours, theirs, difference = (float(row[3].split()[0]) for row in table.rows[-3:])
    assert ours > 70
    assert difference == pytest.approx(ours - theirs, abs=0.011)


def test_bootstrap_intervals_have_the_width_of_theory_and_pair_up():
    values = np.random.default_rng(0).normal(size=400)
    first, second = (
        statistics.bootstrap(lambda _, rows, x=x: values[rows].mean() + x, 1, 0 * values)
        for x in (0, 0.01)
    )
    expected = scipy.stats.norm.interval(0.95, values.mean(), scipy.stats.sem(values))
    assert first.interval == pytest.approx(expected, abs=0.015)
    assert (first.sign, second.minus(first).sign, first.minus(second).sign) == (0, 1, -1)


def test_an_outlier_hides_a_difference_until_it_is_dropped():
    low, high = np.append(np.linspace(0, 1, 30), 100), np.linspace(1, 2, 30)
    assert (
        statistics.welch(low, high, drop_outliers=False) > 0.05 > statistics.welch(low, high, True)
    )
    assert statistics.welch(low[:1], high, drop_outliers=False) is None


def test_a_saved_result_is_not_used_after_code_settings_or_files_change(tmp_path, monkeypatch):
    computed, results = [], Results(tmp_path, 1, False)

    def ask(**changes):
        settings = configured("kernel", **changes)
        results.get("run", (settings,), lambda: computed.append(1) or {"x": np.ones(1)})
        return len(computed)

    assert [ask(), ask(), ask(seed=1)] == [1, 1, 2]
    monkeypatch.setattr(saved_results, "_code", lambda: "edited")
    assert ask() == 3
    for count, content in ((4, "a"), (4, "a"), (5, "b")):
        assert ask(**{"subjectivity.path": str(write(tmp_path / "s.csv", content))}) == count
    for count, content in ((6, "f = lambda _: 1"), (7, "f = lambda _: 2")):
        monkeypatch.setitem(KERNELS, "own", runpy.run_path(write(tmp_path / "k.py", content))["f"])
        assert ask(**{"kernel.name": "own"}) == count
