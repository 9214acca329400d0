"""Whether two shares of reviews differ beyond chance, where many such pairs are compared."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import hypergeom

# The chance that a whole family of comparisons marks anything where nothing differs. A report has
# two families, changes and differences, which together stay under 1 in 20.
FALSE_ALARMS = 0.02
FEWEST_REVIEWS, FEWEST_CASES = 10, 5  # on each side, and on both together


class Shares(NamedTuple):
    cases: int
    total: int
    other_cases: int
    other_total: int

    @property
    def share(self) -> float:
        return self.cases / self.total

    @property
    def other_share(self) -> float:
        return self.other_cases / self.other_total


def are_clear(pairs: Sequence[Shares]) -> list[bool]:
    """Fisher's exact test, with Bonferroni's correction for the pairs that have enough to test."""
    count, total, other_count, other_total = np.reshape(np.array(pairs, int), (-1, 4)).T
    cases = count + other_count
    is_tested = (np.minimum(total, other_total) >= FEWEST_REVIEWS) & (cases >= FEWEST_CASES)
    count, *urn = (x[is_tested] for x in (count, total + other_total, cases, total))
    tail = np.minimum(hypergeom.cdf(count, *urn), hypergeom.sf(count - 1, *urn))
    result = np.zeros(len(pairs), bool)
    result[is_tested] = 2 * tail * is_tested.sum() < FALSE_ALARMS
    return result.tolist()
