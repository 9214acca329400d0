"""What the models for stars, a label or helpfulness share: one calibrated score a review."""

import abc
import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from jaxtyping import Float

from sentiment.data.review import Review
from sentiment.data.text import Cleaned
from sentiment.models import calibration
from sentiment.models.base import Metrics, Model, Prediction
from sentiment.models.saved import Arrays, nested, under
from sentiment.models.targets import Target


class Head(NamedTuple):
    """What turns a score into an answer, and what the majority baseline would answer."""

    goal: Target
    commoner_end: float  # in training: -1 or 1
    commonest: float  # the commonest target in training
    curve: calibration.Curve = calibration.Curve()

    @classmethod
    def of(cls, goal: Target, training: Sequence[Review]) -> "Head":
        counts = Counter(goal.values(training).tolist())
        return cls(goal, 1.0 if counts[1] >= counts[-1] else -1.0, counts.most_common(1)[0][0])

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "goal": self.goal._asdict(), "curve": self.curve._asdict()}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Head":
        goal = Target(values["goal"]["name"], tuple(values["goal"]["classes"]))
        curve = calibration.Curve(**values["curve"])
        return cls(goal, values["commoner_end"], values["commonest"], curve)


@dataclass(frozen=True)
class Scorer(Model):
    head: Head

    @abc.abstractmethod
    def inputs(self, reviews: Sequence[Cleaned]) -> Arrays: ...

    @abc.abstractmethod
    def scores(self, inputs: Arrays) -> Float[np.ndarray, " n"]: ...

    @property
    def target(self) -> str:
        return self.head.goal.name

    def review_scores(self, reviews: Sequence[Review]) -> Float[np.ndarray, " n"]:
        return self.scores(self.inputs([review.cleaned for review in reviews]))

    def calibrated(self, dev: Sequence[Review]) -> Self:
        curve = calibration.fit(self.review_scores(dev), self.head.goal.values(dev))
        return dataclasses.replace(self, head=self.head._replace(curve=curve))

    def answer(self, reviews: Sequence[Cleaned]) -> list[Prediction]:
        scores = self.scores(self.inputs(reviews))
        return list(
            map(self.head.goal.prediction, scores.tolist(), self.head.curve(scores).tolist())
        )

    def no_answer(self) -> Prediction:
        return self.head.goal.prediction(None)

    def encode(self, reviews: Sequence[Review], aspects: Sequence[str] = ()) -> Arrays:
        values = self.head.goal.values(reviews)
        self.head.goal.require_both(values, "The data to evaluate on")
        return {"values": values, **nested("inputs", self.inputs([x.cleaned for x in reviews]))}

    def measure(self, encoded: Arrays) -> Metrics:
        goal, values = self.head.goal, encoded["values"]
        scores = self.scores(under("inputs", encoded))
        metrics: Metrics = {
            "test": goal.measure(values, scores),
            "majority": goal.measure(values, np.full(len(values), self.head.commoner_end)),
            "reviews": len(values),
        }
        if goal.name == "stars":
            estimates = {"test": self.head.curve(scores), "majority": self.head.commonest}
            errors = {name: float(2 * np.abs(x - values).mean()) for name, x in estimates.items()}
            metrics["mean_star_error"] = errors
        return metrics
