import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from sentiment.learners import samplers
from sentiment.settings import Imbalance

LABELS = np.random.default_rng(0).choice(3, (500, 5), p=[0.04, 0.9, 0.06])
METHODS = [
    Imbalance(),
    Imbalance(replacement=False, duplicate=True),
    Imbalance(batches="uniform", duplicate=True),
]


def epoch(settings, seed=0):
    return samplers.Sampler(LABELS, 32, settings, seed).epoch(0)


def mean_entropy(settings):
    return np.mean(
        [samplers.entropy(np.bincount(LABELS[x].ravel(), None, 3)) for x in epoch(settings)]
    )


@given(st.tuples(*[st.integers(0, 50)] * 3))
def test_entropy_is_shannons_and_zero_while_a_class_is_absent(counts):
    expected = scipy.stats.entropy(counts, base=2) if all(counts) else 0
    assert samplers.entropy(np.array(counts)) == pytest.approx(expected)


def test_duplication_adds_a_copy_for_each_opinion():
    labels = np.array([[1, 1, 1], [0, 1, 1], [0, 2, 2]])
    assert samplers.pool(labels, duplicate=True).tolist() == [0, 1, 1, 2, 2, 2, 2]


def test_more_candidates_give_more_entropy():
    values = [mean_entropy(Imbalance(candidates=x)) for x in (1, 3, 10)]
    assert values[0] == pytest.approx(mean_entropy(Imbalance(batches="uniform")), abs=0.05)
    assert values[0] + 0.1 < values[1] < values[2] - 0.1


def test_balanced_batches_draw_each_class_equally_often():
    labels = np.repeat([0, 1, 2], [30, 2900, 70])[:, None]
    found = samplers.Sampler(labels, 32, Imbalance(batches="balanced"), 0).epoch(0)
    assert len(found) == 94
    np.testing.assert_allclose(np.bincount(labels[np.concatenate(found), 0]), 1000, rtol=0.1)


def test_each_slot_takes_the_best_candidate():
    # With so many candidates every example is among them, so the choice is the greedy optimum.
    labels = np.array([[1, 1, 1], [0, 1, 2], [1, 1, 2]] * 4)
    found = samplers.Sampler(labels, 4, Imbalance(candidates=200), 0).epoch(0)
    assert set(np.concatenate(found) % 3) == {1}


@pytest.mark.parametrize("settings", METHODS[1:])
def test_without_replacement_an_epoch_holds_each_example_as_often_as_the_pool(settings):
    assert sorted(np.concatenate(epoch(settings))) == samplers.pool(LABELS, True).tolist()


@pytest.mark.parametrize("settings", METHODS)
def test_resumes_at_any_step_and_depends_on_the_seed(settings):
    def some(seed, step, count):
        sampler, found = samplers.Sampler(LABELS, 32, settings, seed), []
        state = sampler.init(step)
        for _ in range(count):
            state, rows = sampler.step(state)
            found.append(rows.tolist())
        return found

    whole = some(3, 0, 60)
    for step in (1, 16, 37):
        assert some(3, step, 60 - step) == whole[step:]
    assert some(4, 0, 60) != whole
