"""What every kind of model offers: reviews in, predictions out, and a way to train it."""

import abc
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from sentiment.data.review import Review
from sentiment.data.text import Cleaned
from sentiment.errors import SentimentError
from sentiment.learners.base import Learner
from sentiment.learners.epochs import to_the_end
from sentiment.models.saved import Arrays, Saved
from sentiment.runtime import hosts

Prediction = dict[str, Any]
Metrics = dict[str, Any]
_TEXTS_AT_ONCE = 2048


class Model(abc.ABC):
    """A trained model."""

    kind: ClassVar[str]  # its name in a checkpoint

    @property
    @abc.abstractmethod
    def target(self) -> str:
        """What `read_reviews` must find in a file for the model to be measured on it."""

    def stream(self, reviews: Iterable[Review], explain: bool = False) -> Iterator[Prediction]:
        """One prediction for each review, in order, holding only a few reviews at a time."""
        upcoming = iter(reviews)
        while some := [review.cleaned for review in islice(upcoming, _TEXTS_AT_ONCE)]:
            hosts.check_same(some, "their reviews")
            present = [review for review in some if review.body]
            answers, blank = self.answer(present) if present else [], self.no_answer()
            if explain:
                blank["explanation"], reasons = None, self.explanations(present) if present else []
                answers = [x | {"explanation": y} for x, y in zip(answers, reasons, strict=True)]
            given = iter(answers)
            yield from (next(given) if review.body else dict(blank) for review in some)

    def explanations(self, reviews: Sequence[Cleaned]) -> list[Prediction]:
        raise SentimentError(
            "Only kernel models explain their scores. Try configs/kernel_tuned.py."
        )

    def as_row(self, prediction: Prediction) -> dict[str, Any]:
        """A prediction as the cells of a table. Every row has the same columns."""
        return {name: prediction[name] for name in self.no_answer()}

    @abc.abstractmethod
    def answer(self, reviews: Sequence[Cleaned]) -> list[Prediction]:
        """The predictions for reviews that are not blank."""

    @abc.abstractmethod
    def no_answer(self) -> Prediction: ...

    @abc.abstractmethod
    def encode(self, reviews: Sequence[Review], aspects: Sequence[str] = ()) -> Arrays:
        """Labelled reviews as arrays. `aspects` are those that their file has columns for."""

    @abc.abstractmethod
    def measure(self, encoded: Arrays) -> Metrics:
        """The model's figures under "test", and the majority baseline's under "majority"."""

    @abc.abstractmethod
    def saved(self) -> Saved: ...


_Model = TypeVar("_Model", bound=Model, covariant=True)


class Training(NamedTuple, Generic[_Model]):
    """A learner that holds its data, and how its last state becomes a model."""

    learner: Learner
    finish: Callable[[Any], _Model]

    def fitted(self) -> _Model:
        """Trained in memory."""
        return self.finish(to_the_end(self.learner).state)
