"""Stars, a two-class label or helpfulness as a number from -1 to 1, and back again."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.data.splits import Splits, divide
from sentiment.errors import SentimentError
from sentiment.models import metrics
from sentiment.settings import Data

_NEGATIVE_WORDS = {"negative", "neg", "bad", "no", "false", "dislike", "unhappy", "unhelpful"}
_POSITIVE_WORDS = {"positive", "pos", "good", "yes", "true", "like", "happy", "helpful"}
_OUTPUTS = {"stars": ("stars",), "label": ("label", "probability"), "helpful": ("helpful",)}


class Target(NamedTuple):
    name: str  # stars, label or helpful
    classes: tuple[str, ...]  # what -1 and 1 stand for

    def of(self, review: Review) -> float:
        if self.name == "stars" and review.stars is not None:
            return (review.stars - 3) / 2
        if self.name == "helpful" and review.helpful_share is not None:
            return 2 * review.helpful_share - 1
        if self.name == "label" and review.label in self.classes:
            return 2.0 * self.classes.index(review.label) - 1
        raise SentimentError(
            f"Data row {review.row} has the label {review.label!r}, and the model's labels are "
            f"{' and '.join(map(repr, self.classes))}. Use those."
        )

    def class_of(self, review: Review) -> int:
        """For stratifying. The ends of the scale are classes of their own."""
        return int(2 * self.of(review))

    def values(self, reviews: Sequence[Review]) -> Float[np.ndarray, " n"]:
        return np.array([self.of(review) for review in reviews], float)

    def require_both(self, values: Float[np.ndarray, " n"], where: str) -> None:
        absent = [
            name for end, name in zip((-1, 1), self.classes, strict=True) if end not in values
        ]
        if absent:
            raise SentimentError(
                f"{where} has no {' and no '.join(absent)} reviews. Both classes are needed: "
                f"{' and '.join(self.classes)}."
            )

    def prediction(self, score: float | None, expected: float = 0.0) -> dict[str, Any]:
        """From the raw score and the calibrated estimate of the target."""
        if score is None:
            return dict.fromkeys(("score", *_OUTPUTS[self.name]))
        share = (1 + expected) / 2
        outputs = {
            "stars": round(3 + 2 * expected, 2),
            "label": self.classes[expected > 0],
            "probability": round(max(share, 1 - share), 3),
            "helpful": round(share, 3),
        }
        return {"score": float(f"{score:.7g}"), **{x: outputs[x] for x in _OUTPUTS[self.name]}}

    def measure(
        self, values: Float[np.ndarray, " n"], scores: Float[np.ndarray, " n"]
    ) -> dict[str, float]:
        """The two-class measures, on the reviews at the ends of the scale."""
        ends = np.abs(values) == 1
        return metrics.two_class_metrics(values[ends] > 0, scores[ends])


def divided(dataset: Dataset, data: Data, seed: int) -> tuple[Target, Splits]:
    goal = target_of(str(dataset.target), dataset.reviews)
    goal.require_both(goal.values(dataset.reviews), "The data")
    splits = divide(dataset, goal.class_of, data, seed)
    goal.require_both(goal.values(splits.train), "The training split")
    goal.require_both(goal.values(splits.test), "The test split")
    return goal, splits


def target_of(name: str, reviews: Sequence[Review]) -> Target:
    if name == "stars":
        return Target(name, ("1-star", "5-star"))
    if name == "helpful":
        return Target(name, ("unanimously unhelpful", "unanimously helpful"))
    counts = Counter(str(review.label) for review in reviews)
    if len(counts) != 2:
        shown = ", ".join(f"{label[:20]!r} ({count})" for label, count in counts.most_common(5))
        found = "a single class" if len(counts) == 1 else f"{len(counts)} classes"
        raise SentimentError(
            f"The label column has {found}: {shown}. It needs exactly two.\n"
            'If it holds ratings from 1 to 5, add --columns="stars=NAME".'
        )
    return Target(name, tuple(sorted(counts, key=_rank)))


def _rank(label: str) -> tuple[float, str]:
    try:
        return float(label), label
    except ValueError:
        return (label in _POSITIVE_WORDS) - (label in _NEGATIVE_WORDS), label
