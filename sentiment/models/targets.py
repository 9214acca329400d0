"""Stars, a label or helpfulness as a number from -1 to 1, and back again."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.data.splits import Splits, divide
from sentiment.errors import SentimentError
from sentiment.models import label_order, metrics
from sentiment.runtime.progress import log
from sentiment.settings import Data

_OUTPUTS = {"stars": ("stars",), "label": ("label", "probability"), "helpful": ("helpful",)}
_FEWEST_AT_AN_END = 3  # one for each split


class Target(NamedTuple):
    name: str  # stars, label or helpful
    classes: tuple[str, ...]  # what -1 and 1 stand for, and between them any label for 0
    middle: float = 3.0  # the stars that 0 stands for
    reach: float = 2.0  # and how many more 1 does

    def of(self, review: Review) -> float:
        return max(-1.0, min(1.0, self.unbounded(review)))

    def unbounded(self, review: Review) -> float:
        if self.name == "stars" and review.stars is not None:
            return round((review.stars - self.middle) / self.reach, 9)  # so that the ends are exact
        if self.name == "helpful" and review.helpful_share is not None:
            return 2 * review.helpful_share - 1
        if self.name == "label" and review.label in self.classes:
            return 2 * self.classes.index(review.label) / (len(self.classes) - 1) - 1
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
        ends = self.classes[0], self.classes[-1]
        if absent := [
            x for end, x in zip((-1, 1), ends, strict=True) if not any(end * values >= 1)
        ]:
            raise SentimentError(
                f"{where} has no {' and no '.join(absent)} reviews. Both classes are needed: "
                f"{' and '.join(ends)}."
            )

    def answers(self, chances: Float[np.ndarray, "n 3"]) -> dict[str, list[Any]]:
        """By the name of each output."""
        if self.name == "helpful":
            return {"helpful": chances[:, 2].round(3).tolist()}
        if self.name == "stars":
            return {"stars": (self.middle + self.reach * expected(chances)).round(2).tolist()}
        labels = np.array(self.classes, object)[[0, 1, -1]][chances.argmax(axis=1)]
        return {"label": labels.tolist(), "probability": chances.max(axis=1).round(3).tolist()}

    def no_answer(self) -> dict[str, Any]:
        return dict.fromkeys(("score", *_OUTPUTS[self.name]))

    def measure(
        self,
        values: Float[np.ndarray, " n"],
        scores: Float[np.ndarray, " n"],
        said: Float[np.ndarray, " n"],
    ) -> dict[str, float]:
        """On the reviews at the ends of the scale. Accuracy counts a middle label too."""
        ends = np.abs(values) >= 1
        is_right = (said == np.sign(values))[ends | (self.name == "label")]
        ranking = metrics.two_class_metrics(values[ends] > 0, scores[ends])
        return ranking | {"accuracy": float(is_right.mean())}


def expected(chances: Float[np.ndarray, "n 3"]) -> Float[np.ndarray, " n"]:
    return chances[:, 2] - chances[:, 0]


def divided(dataset: Dataset, data: Data, seed: int) -> tuple[Target, Splits]:
    goal = target_of(str(dataset.target), dataset.reviews)
    goal.require_both(goal.values(dataset.reviews), "The data")
    splits = divide(dataset, goal.class_of, data, seed)
    goal.require_both(goal.values(splits.train), "The training split")
    goal.require_both(goal.values(splits.test), "The test split")
    return goal, splits


def target_of(name: str, reviews: Sequence[Review]) -> Target:
    if name == "helpful":
        return Target(name, ("unanimously unhelpful", "unanimously helpful"))
    if name == "label":
        classes = label_order.ordered(reviews)
        log.info("From low scores to high, the labels are %s.", ", ".join(map(repr, classes)))
        return Target(name, classes)
    stars = sorted(x.stars for x in reviews if x.stars is not None)
    low, high = max(stars[:_FEWEST_AT_AN_END]), min(stars[-_FEWEST_AT_AN_END:])
    if low >= high:
        raise SentimentError(
            f"Nearly all the reviews have {high:g} stars, so there is nothing to tell apart. "
            f"Use at least {_FEWEST_AT_AN_END} reviews each of a lower and a higher rating."
        )
    if (low, high) != (1, 5):
        log.info("The ends of the scale are %g and %g stars in these reviews.", low, high)
    return Target(name, (f"{low:g}-star", f"{high:g}-star"), (low + high) / 2, (high - low) / 2)
