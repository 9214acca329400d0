"""Intervals and tests, and how they are written."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy.stats
from jaxtyping import Bool, Float

from sentiment.models import metrics

_RESAMPLES = 1000


class Estimate(NamedTuple):
    """A mean over seeds, with its bootstrap draws. Draws on the same test rows are paired."""

    value: float
    draws: Float[np.ndarray, " resamples"]

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.percentile(self.draws, [2.5, 97.5])
        return float(low), float(high)

    @property
    def sign(self) -> int:
        """1 or -1 if the 95% interval leaves out 0, and else 0."""
        low, high = self.interval
        return (low > 0) - (high < 0)

    def minus(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)

    def text(self, sign: str = "", digits: int = 1) -> str:
        value, low, high = (f"{100 * x:{sign}.{digits}f}" for x in (self.value, *self.interval))
        return f"{value} ({low} to {high})"


def mean(estimates: Sequence[Estimate]) -> Estimate:
    return Estimate(
        float(np.mean([x.value for x in estimates])), np.mean([x.draws for x in estimates], axis=0)
    )


def bootstrap(
    measure: Callable[[int, np.ndarray], float], seeds: int, strata: np.ndarray
) -> Estimate:
    """Resamples both the test rows, within their strata, and the seeds.

    `measure` takes a seed's number and row numbers.
    """
    groups = [np.flatnonzero(strata == x) for x in np.unique(strata)]
    values = [measure(seed, np.arange(len(strata))) for seed in range(seeds)]
    # Two models share their rows' draws, but not their seeds': those are independent runs.
    row_rng = np.random.default_rng(len(strata))
    seed_rng = np.random.default_rng(np.array(values).view(np.uint64))
    draws = []
    for _ in range(_RESAMPLES):
        rows = np.concatenate([row_rng.choice(group, len(group)) for group in groups])
        draws.append(np.mean([measure(int(x), rows) for x in seed_rng.integers(seeds, size=seeds)]))
    return Estimate(float(np.mean(values)), np.array(draws))


def two_class(
    name: str, positive: Bool[np.ndarray, " n"], scores: Float[np.ndarray, "seeds n"]
) -> Estimate:
    def measure(seed: int, rows: np.ndarray) -> float:
        return metrics.two_class_metrics(positive[rows], scores[seed, rows])[name]

    return bootstrap(measure, len(scores), positive)


def deviation(values: Sequence[float] | np.ndarray) -> float | None:
    return float(np.std(values, ddof=1)) if len(values) > 1 else None


def spread(values: Sequence[float] | np.ndarray) -> str:
    """Mean and standard deviation, in percent."""
    error = deviation(values)
    return f"{100 * np.mean(values):.1f}" + ("" if error is None else f" ± {100 * error:.1f}")


def welch(a: np.ndarray, b: np.ndarray, drop_outliers: bool) -> float | None:
    """The p-value of Welch's t-test, where there is one. Outliers lie beyond 3 deviations."""
    if drop_outliers:
        a, b = (x[np.abs(x - x.mean()) <= 3 * x.std()] for x in (a, b))
    if min(len(a), len(b)) < 2 or not (a.std() and b.std()):
        return None
    return float(scipy.stats.ttest_ind(a, b, equal_var=False).pvalue)
