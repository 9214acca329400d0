import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import sentiment
from sentiment.kernels import caching
from sentiment.learners import perceptron, voting
from sentiment.models import calibration
from sentiment.models.kernel import similarity
from sentiment.models.kernel.examples import Example, collect
from sentiment.runs import loop
from sentiment.settings import KernelSettings
from tests.conftest import compilations
from tests.oracles import perceptron_mistakes, voted_perceptron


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
    return loop.run(perceptron.Blocked(kernel, x, y, epochs)).state


@given(st.integers(0, 1000), st.integers(1, 200), st.integers(1, 4), st.sampled_from([1, 0.5]))
def test_both_rules_match_the_papers_algorithm(seed, count, epochs, weight):
    x, y = problem(seed, count)
    y[::2] *= weight
    state = trained(dot, x, y, epochs)
    kept, voters = voting.from_mistakes(state.mistakes, state.step, y)

    weights, survival = map(np.array, zip(*voted_perceptron(x, y, epochs), strict=True))
    queries, _ = problem(seed + 1, 20)
    scores, values = queries @ weights.T, dot(queries, x[kept])
    shares = survival / survival.sum()
    np.testing.assert_allclose(voting.averaged(values, voters), scores @ shares, atol=1e-9)
    np.testing.assert_allclose(voting.voted(values, voters), np.sign(scores) @ shares, atol=1e-9)


@given(st.integers(0, 1000), st.sampled_from([1, 70]), st.integers(1, 3), st.sampled_from([0, 0.1]))
def test_the_scan_is_the_plain_loop_and_the_blocked_learner(seed, count, epochs, noise):
    x, y = problem(seed, count, noise)
    state, blocked = sentiment.perceptron(dot(x, x), y, epochs), trained(dot, x, y, epochs)
    assert state.mistakes.tolist() == perceptron_mistakes(dot(x, x), y, epochs)
    assert state.mistakes.tolist() == np.bincount(blocked.mistakes % count, None, count).tolist()
    weights, survival = map(np.array, zip(*voted_perceptron(x, y, epochs), strict=True))
    np.testing.assert_allclose(
        state.coefficients @ x, survival @ weights / survival.sum(), atol=1e-4
    )


def test_a_sweep_over_the_decay_under_jit_and_vmap():
    rng, decays = np.random.default_rng(0), np.float32([0.25, 0.5, 1])
    x, y = rng.integers(1, 9, (40, 6)), rng.choice([-1, 1], 40)
    sweep = jax.jit(jax.vmap(lambda d: sentiment.perceptron(sentiment.gram(x, x, d), y, epochs=4)))
    wanted = [perceptron_mistakes(np.array(sentiment.gram(x, x, d), float), y, 4) for d in decays]
    assert sweep(decays).mistakes.tolist() == wanted
    assert wanted[0] != wanted[2]


@pytest.mark.parametrize(
    ("gram", "labels", "epochs", "cause"),
    [
        (np.eye(2), [0, 1], 1, "-1 or 1"),
        (np.eye(2), [1, 5], 1, "-1 or 1"),
        (np.eye(3), [1, -1], 1, "shape"),
        (np.eye(2) * np.nan, [1, -1], 1, "NaN"),
        (np.eye(2), [1, -1], 0, "epochs"),
    ],
)
def test_bad_arguments_are_named(gram, labels, epochs, cause):
    with pytest.raises(sentiment.SentimentError, match=cause):
        sentiment.perceptron(gram, labels, epochs)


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
    x = collect(Example(ids, np.ones(8), np.ones(0)) for ids in rng.integers(1, 50, (900, 8)))
    y, kernel = rng.choice([-1.0, 1.0], 900), similarity.of(KernelSettings())
    trained(kernel, x[:70], y[:70], 1)
    with compilations() as compiled:
        state = trained(kernel, x, y, 2)
    assert len(state.mistakes) > 500
    assert not compiled
    with compilations() as compiled:
        jax.jit(lambda x: x + 1)(1)
    assert compiled


@pytest.mark.parametrize(("budget", "computed"), [(10**6, 2 * 4), (0, 2 * 7)])
def test_remembered_values_are_not_computed_again(budget, computed):
    sizes = []

    def kernel(a, b):
        sizes.append(len(a) * len(b))
        return np.outer(a, b)

    remembered, rows = caching.by_example(kernel, budget), np.array([2, 3])
    for columns in ([1, 2, 3], [4, 3, 2, 1]):
        np.testing.assert_array_equal(remembered(rows, np.array(columns)), np.outer(rows, columns))
    assert sum(sizes) == computed


def test_survival_counts_past_int32():
    _, voters = voting.from_mistakes(np.array([0, 1]), 2**33, np.array([1.0, -1.0]))
    np.testing.assert_allclose(voting.averaged(np.array([[1.0, 3.0]]), voters), -2)


def test_calibration_is_logistic_regression_and_always_rises():
    rng = np.random.default_rng(0)
    targets = rng.choice([-1.0, 1.0], 20_000, p=[0.2, 0.8])
    scores = 50 * (targets + 2 * rng.normal(size=20_000))
    curve = calibration.fit(scores, targets, np.ones(20_000))
    tamed = np.arcsinh(scores / curve.scale)[:, None]
    expected = LogisticRegression().fit(tamed, targets).predict_proba(tamed)[:, 1]
    np.testing.assert_allclose(curve.chances(scores)[:, 2], expected, atol=3e-3)
    assert np.all(
        np.diff(calibration.fit(-scores, targets, targets**2).log_odds(np.arange(9.0))) > 0
    )
