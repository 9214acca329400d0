import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from sklearn import metrics as reference

from sentiment.data.labels import ABSENT, CONFLICT, NEGATIVE, NEUTRAL, POSITIVE
from sentiment.models import metrics

SEEDS = st.integers(0, 10_000)


@given(SEEDS)
def test_pooled_f1_and_loss_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, probabilities = rng.integers(3, size=(9, 2)), rng.dirichlet([1, 3, 1], (9, 2))
    flat = truth.ravel(), probabilities.argmax(axis=-1).ravel()
    expected = {
        f"{x}_f1": reference.f1_score(*flat, labels=range(3), average=x, zero_division=0)
        for x in ("macro", "micro")
    }
    assert metrics.aspect_metrics(truth, probabilities) == pytest.approx(expected)
    loss = reference.log_loss(flat[0], probabilities.reshape(-1, 3), labels=range(3))
    assert metrics.log_loss(np.eye(3, dtype=bool)[truth], np.log(probabilities)) == pytest.approx(
        loss
    )


def test_semevals_measures_on_a_worked_example():
    positive, negative = [0.1, 0.1, 0.7, 0.1], [0.7, 0.1, 0.1, 0.1]
    silent = [0.0, 0.0, 0.1, 0.9]  # but positive, if it is known to be mentioned
    truth = np.array([[POSITIVE, NEUTRAL, POSITIVE, CONFLICT, ABSENT, ABSENT, NEGATIVE]])
    answers = np.array([[positive, negative, silent, positive, negative, silent, negative]])
    results = metrics.aspect_metrics(truth, answers)
    assert results["detection_f1"] == pytest.approx(2 * 4 / (5 + 5))
    assert results["polarity_accuracy"] == pytest.approx(3 / 4)
    assert results["joint_f1"] == pytest.approx(2 * 2 / (4 + 4))


@given(SEEDS, st.integers(0, 2))
def test_auc_and_equal_error_rate_match_scikit_learn_with_ties(seed, decimals):
    rng = np.random.default_rng(seed)
    positive = np.append(rng.random(40) < 0.7, [True, False])
    scores = (positive + rng.normal(size=42)).round(decimals)
    false, true, _ = reference.roc_curve(positive, scores)
    along = np.arange(len(false))
    place = brentq(lambda x: np.interp(x, along, false + true) - 1, 0, along[-1])
    results = metrics.two_class_metrics(positive, scores)
    assert results["auc"] == pytest.approx(reference.roc_auc_score(positive, scores))
    assert results["eer_accuracy"] == pytest.approx(np.interp(place, along, true))
