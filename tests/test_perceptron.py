import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from sentiment.kernels import memory
from sentiment.models import calibration, perceptron
from sentiment.rating.examples import Example, collect
from sentiment.rating.kernel import kernel_of
from sentiment.settings import KernelSettings, Online
from sentiment.training import online, online_budget, online_margin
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
    x = collect(Example(ids, np.ones(8), np.ones(0)) for ids in rng.integers(1, 50, (900, 8)))
    y, kernel = rng.choice([-1.0, 1.0], 900), kernel_of(KernelSettings())
    trained(kernel, x[:70], y[:70], 1)
    with compilations() as compiled:
        state = trained(kernel, x, y, 2)
    assert len(state.mistakes) > 500
    assert not compiled
    with compilations() as compiled:
        jax.jit(lambda x: x + 1)(1)
    assert compiled


def margin_weights(x, y, cost):
    *_, (state, _) = online_margin.run(online_margin.init(len(y)), dot, x, y, 300, cost)
    kept, voters = perceptron.single_voter(state.mean)
    return perceptron.averaged(x[kept].T, voters)


def test_the_margin_learner_finds_the_svm_for_two_classes():
    x, y = problem(0, 150)
    expected = LinearSVC(C=0.02, fit_intercept=False, tol=1e-9).fit(x, y).coef_[0]
    np.testing.assert_allclose(margin_weights(x, y, 0.02), expected, atol=1e-4)


def test_the_margin_model_is_the_mean_of_the_second_half():
    x, y = problem(0, 150)
    states = [state for state, _ in online_margin.run(online_margin.init(150), dot, x, y, 3, 1.0)]
    expected = np.mean([state.coefficients for state in states[4:]], axis=0)
    assert len(states) == 9
    np.testing.assert_allclose(states[-1].mean, expected, atol=1e-12)


def test_the_margin_learner_finds_ridge_regression_inside_the_scale():
    x, y = problem(0, 150)
    y *= np.arange(150) % 3 / 4
    expected = Ridge(1 / 0.04, fit_intercept=False).fit(x, y).coef_
    np.testing.assert_allclose(margin_weights(x, y, 0.02), expected, atol=1e-4)


@pytest.mark.parametrize(("budget", "computed"), [(10**6, 2 * 4), (0, 2 * 7)])
def test_remembered_values_are_not_computed_again(budget, computed):
    sizes = []

    def kernel(a, b):
        sizes.append(len(a) * len(b))
        return np.outer(a, b)

    remembered, rows = memory.remembering(kernel, budget), np.array([2, 3])
    for columns in ([1, 2, 3], [4, 3, 2, 1]):
        np.testing.assert_array_equal(remembered(rows, np.array(columns)), np.outer(rows, columns))
    assert sum(sizes) == computed


@pytest.mark.parametrize(("budget", "most"), [(10**6, 0.7), (4 * 128**2, 2.9), (0, 4)])
def test_a_kept_corner_of_the_gram_matrix_changes_only_the_work(budget, most):
    x, y = problem(0, 200)
    sizes = []

    def counting(a, b):
        sizes.append(len(a) * len(b))
        return dot(a, b)

    plain, kept = (
        list(online_margin.run(online_margin.init(200), *data, y, 3, 0.02))[-1][0].coefficients
        for data in ((dot, x), (memory.by_number(counting, x, budget), np.arange(200)))
    )
    np.testing.assert_allclose(kept, plain, atol=1e-7)
    assert sum(sizes) < most * 200**2


def test_survival_counts_past_int32():
    _, voters = perceptron.voters(np.array([0, 1]), 2**33, np.array([1.0, -1.0]))
    np.testing.assert_allclose(perceptron.averaged(np.array([[1.0, 3.0]]), voters), -2)


def test_calibration_is_logistic_regression_and_always_rises():
    rng = np.random.default_rng(0)
    targets = rng.choice([-1.0, 1.0], 20_000, p=[0.2, 0.8])
    scores = 50 * (targets + 2 * rng.normal(size=20_000))
    curve = calibration.fit(scores, targets)
    tamed = np.arcsinh(scores / curve.scale)[:, None]
    expected = LogisticRegression().fit(tamed, targets).predict_proba(tamed)[:, 1]
    np.testing.assert_allclose((1 + curve(scores)) / 2, expected, atol=2e-3)
    assert np.all(np.diff(calibration.fit(-scores, targets)(np.arange(9.0))) > 0)


@pytest.mark.parametrize("learner", ["perceptron", "margin"])
def test_a_budget_that_spans_the_features_changes_nothing(learner):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(150, 5))
    labels = np.sign(points @ rng.normal(size=5) + 0.3 * rng.normal(size=150))
    pairs = []

    def linear(a, b):
        pairs.append(len(a) * len(b))
        return a @ b.T

    if learner == "margin":
        *_, (state, _) = online_margin.run(online_margin.init(150), linear, points, labels, 3, 1.0)
        wanted = state.mean @ points
    else:
        *_, (state, _) = online.run(online.init(150), linear, points, labels, 3)
        kept, voters = perceptron.voters(state.mistakes, state.step, labels)
        wanted = perceptron.coefficients(voters) @ points[kept]
    pairs.clear()
    budgeted = online_budget.Learner(
        linear, points, labels, Online(learner, epochs=3, budget=70), 10**6
    )
    *_, (state, _) = budgeted.run(budgeted.init())
    np.testing.assert_allclose(budgeted.coefficients(state) @ points[:70], wanted, rtol=2e-3)
    assert sum(pairs) <= (70 + 150) * 70
