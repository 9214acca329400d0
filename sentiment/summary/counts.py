"""Reviews by polarity, and the net score that they give."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE

FEWEST_OPINIONS = 10
_Z = 1.959964


class Counts(NamedTuple):
    positive: int
    negative: int
    neutral: int

    @classmethod
    def of(cls, polarities: Iterable[int]) -> "Counts":
        counts = Counter(polarities)
        return cls(counts[POSITIVE], counts[NEGATIVE], counts[NEUTRAL])

    @property
    def reviews(self) -> int:
        return sum(self)

    @property
    def opinions(self) -> int:
        return self.positive + self.negative

    @property
    def is_too_few(self) -> bool:
        return self.opinions < FEWEST_OPINIONS

    @property
    def score(self) -> float | None:
        return (self.positive - self.negative) / self.opinions if self.opinions else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the positive share, on the scale of the score."""
        if (score := self.score) is None:
            return -1.0, 1.0
        n = self.opinions
        centre, half = n * score, _Z * math.sqrt(n * (1 - score**2) + _Z**2)
        low, high = (centre - half) / (n + _Z**2), (centre + half) / (n + _Z**2)
        return max(-1.0, min(low, score)), min(1.0, max(high, score))
