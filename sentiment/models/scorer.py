"""What the models for stars, a label or helpfulness share: one calibrated score a review."""

import abc
import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from jaxtyping import Bool, Float

from sentiment.data.review import Review
from sentiment.data.text import Cleaned
from sentiment.models import calibration
from sentiment.models.base import Metrics, Model, Prediction
from sentiment.models.saved import Arrays, nested, under
from sentiment.models.targets import Target, expected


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
        goal = Target(**values["goal"] | {"classes": tuple(values["goal"]["classes"])})
        curve = calibration.Curve(**values["curve"])
        return cls(goal, values["commoner_end"], values["commonest"], curve)


@dataclass(frozen=True)
class Scorer(Model):
    head: Head

    @abc.abstractmethod
    def inputs(self, reviews: Sequence[Cleaned]) -> Arrays: ...

    @abc.abstractmethod
    def scores(self, inputs: Arrays) -> Float[np.ndarray, " n"]: ...

    @abc.abstractmethod
    def has_known_words(self, inputs: Arrays) -> Bool[np.ndarray, " n"]: ...

    @property
    def target(self) -> str:
        return self.head.goal.name

    def review_scores(self, reviews: Sequence[Review]) -> Float[np.ndarray, " n"]:
        return self.scores(self.inputs([review.cleaned for review in reviews]))

    def log_odds(self, reviews: Sequence[Review]) -> Float[np.ndarray, " n"]:
        return self.head.curve.log_odds(self.review_scores(reviews))

    def calibrated(self, held_out: Iterable[tuple["Scorer", Sequence[Review]]]) -> Self:
        """On reviews, each with a model like this one that did not learn from them."""
        scores, reviews = list[float](), list[Review]()
        for model, unseen in held_out:
            scores += model.review_scores(unseen).tolist() if unseen else []
            reviews += unseen
        if not reviews:
            return self
        goal, weights = self.head.goal, np.array([x.weight for x in reviews])
        curve = calibration.fit(
            np.array(scores), goal.values(reviews), weights, len(goal.classes) > 2
        )
        return dataclasses.replace(self, head=self.head._replace(curve=curve))

    def answer(self, reviews: Sequence[Cleaned]) -> list[Prediction]:
        """A text with no known word has a score, which is the model's bias, and no verdict."""
        scores = self.scores(inputs := self.inputs(reviews))
        outputs = self.head.goal.answers(self.head.curve.chances(scores))
        verdicts = (dict(zip(outputs, x, strict=True)) for x in zip(*outputs.values(), strict=True))
        return [
            {"score": float(f"{score:.7g}")} | (verdict if is_known else dict.fromkeys(verdict))
            for score, verdict, is_known in zip(
                scores.tolist(), verdicts, self.has_known_words(inputs), strict=True
            )
        ]

    def no_answer(self) -> Prediction:
        return self.head.goal.no_answer()

    def encode(self, reviews: Sequence[Review], aspects: Sequence[str] = ()) -> Arrays:
        values = np.array(list(map(self.head.goal.unbounded, reviews)))
        self.head.goal.require_both(values, "The data to evaluate on")
        return {"values": values, **nested("inputs", self.inputs([x.cleaned for x in reviews]))}

    def measure(self, encoded: Arrays) -> Metrics:
        goal, values, inputs = self.head.goal, encoded["values"], under("inputs", encoded)
        scores = self.scores(inputs)
        chances = self.head.curve.chances(scores)
        said = np.where(self.has_known_words(inputs), chances.argmax(axis=1) - 1, np.nan)
        usual = self.head.commonest if len(goal.classes) > 2 else self.head.commoner_end
        metrics: Metrics = {
            "test": goal.measure(values, scores, said),
            "majority": goal.measure(values, *np.full((2, len(values)), usual)),
            "reviews": len(values),
        }
        if goal.name == "stars":
            estimates = {"test": expected(chances), "majority": self.head.commonest}
            metrics["mean_star_error"] = {
                name: float(goal.reach * np.abs(x - values).mean()) for name, x in estimates.items()
            }
        return metrics
