import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.isotonic import IsotonicRegression

import sentiment
from sentiment.kernels import tiles
from sentiment.models import calibration, perceptron
from sentiment.training import online
from tests.conftest import compilations
from tests.oracles import voted_perceptron


def dot(a, b):
    return a @ b.T


def problem(seed, count, noise=0.1):
    """Small integers, so that float32 is exact and scores of exactly 0 are common."""
    rng = np.random.default_rng(seed)
    x = rng.integers(-2, 3, (count, 6)).astype(np.float32)
    x[:, 0] = rng.choice([-3, 3], count)
    y = np.sign(x[:, 0] + x[:, 1]) * np.where(rng.random(count) < noise, -1, 1)
    return x, y.astype(float)


def trained(kernel, x, y, epochs):
    *_, (state, _) = online.run(online.init(len(y)), kernel, x, y, epochs)
    return state


@given(st.integers(0, 1000), st.integers(1, 200), st.integers(1, 4), st.sampled_from([1, 0.5]))
def test_both_rules_match_the_papers_algorithm(seed, count, epochs, weight):
    x, y = problem(seed, count)
    y[::2] *= weight
    state = trained(dot, x, y, epochs)
    kept, voters = perceptron.voters(state.mistakes, state.step, y)

    weights, survival = map(np.array, zip(*voted_perceptron(x, y, epochs), strict=True))
    queries, _ = problem(seed + 1, 20)
    scores, values = queries @ weights.T, dot(queries, x[kept])
    shares = survival / survival.sum()
    np.testing.assert_allclose(perceptron.averaged(values, voters), scores @ shares, atol=1e-9)
    np.testing.assert_allclose(
        perceptron.voted(values, voters), np.sign(scores) @ shares, atol=1e-9
    )


@pytest.mark.parametrize("seed", range(3))
def test_primal_and_dual_make_the_same_mistakes(seed):
    x, y = problem(seed, 150)
    weights, mistakes = np.zeros(6, np.float32), []
    for _ in range(3):
        weights, wrong = perceptron.primal_pass(weights, x, y)
        mistakes.extend(np.asarray(wrong))
    dual = trained(dot, x, y, 3).mistakes
    np.testing.assert_array_equal(dual, np.flatnonzero(mistakes))
    np.testing.assert_array_equal(weights, y[dual % 150] @ x[dual % 150])


def test_stops_after_an_epoch_without_a_mistake():
    x, y = problem(0, 100, noise=0)
    state = trained(dot, x, y, 1000)
    assert state.step == (state.mistakes[-1] // 100 + 2) * 100 < 2000


def test_computes_a_fraction_of_the_gram_matrix():
    x, y = problem(0, 3000, noise=0)
    pairs = []

    def counting(a, b):
        pairs.append(np.count_nonzero(a.any(axis=1)) * np.count_nonzero(b.any(axis=1)))
        return dot(a, b)

    trained(counting, x, y, 5)
    assert sum(pairs) < 0.05 * 3000**2


def test_does_not_recompile_as_the_supports_grow():
    rng = np.random.default_rng(0)
    tokens, y = rng.integers(1, 50, (900, 8), np.int32), rng.choice([-1.0, 1.0], 900)
    trained(sentiment.gram, tokens[:70], y[:70], 1)
    with compilations() as compiled:
        state = trained(sentiment.gram, tokens, y, 2)
    assert len(state.mistakes) > 2 * tiles.COLUMNS
    assert not compiled
    with compilations() as compiled:
        jax.jit(lambda x: x + 1)(1)
    assert compiled


def test_survival_counts_past_int32():
    _, voters = perceptron.voters(np.array([0, 1]), 2**33, np.array([1.0, -1.0]))
    np.testing.assert_allclose(perceptron.averaged(np.array([[1.0, 3.0]]), voters), -2)


@given(st.integers(0, 1000))
def test_calibration_has_the_levels_of_isotonic_regression(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=198).round(1)
    targets = np.clip(scores + rng.normal(size=198), -1, 1)
    curve = calibration.fit(scores, targets)
    levels = IsotonicRegression().fit_transform(scores, targets)
    np.testing.assert_allclose(
        np.unique(curve.targets.round(9)), 0.99 * np.unique(levels), atol=1e-8
    )
    assert np.all(np.diff(calibration.apply(curve, np.linspace(-9, 9, 99))) >= 0)
