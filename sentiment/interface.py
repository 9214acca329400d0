"""What every family of models offers: text in, predictions out, and training that can resume."""

import abc
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, Protocol

from sentiment import hosts
from sentiment.checkpoint import Arrays, Saved
from sentiment.data import limits
from sentiment.data.review import Review
from sentiment.data.text import Cleaned
from sentiment.errors import SentimentError

Prediction = dict[str, Any]
Metrics = dict[str, Any]
_TEXTS_AT_ONCE = 512


class Model(abc.ABC):
    """A trained model."""

    kind: ClassVar[str]  # its name in a checkpoint

    @property
    @abc.abstractmethod
    def target(self) -> str:
        """What `read_reviews` must find in a file for the model to be measured on it."""

    def predict(
        self,
        texts: Iterable[str | None],
        summaries: Iterable[str | None] | None = None,
        descriptions: Iterable[str | None] | None = None,
        explain: bool = False,
    ) -> list[Prediction]:
        """One prediction for each text, in order. That of a blank text has None for its values.

        Args:
            texts: the reviews. None and NaN count as blank.
            summaries: their titles, if they have any.
            descriptions: their products' descriptions, for a model that uses them.
            explain: whether to add each word's share of a kernel model's score.
        """
        return list(self.stream(as_reviews(texts, summaries, descriptions), explain))

    def stream(self, reviews: Iterable[Review], explain: bool = False) -> Iterator[Prediction]:
        """The same, holding only a few reviews at a time."""
        upcoming = iter(reviews)
        while some := [review.cleaned for review in islice(upcoming, _TEXTS_AT_ONCE)]:
            hosts.check_same(some, "their reviews")
            present = [review for review in some if review.body]
            answers = iter(self.answer(present) if present else ())
            for review in some:
                prediction = next(answers) if review.body else self.no_answer()
                if explain:
                    prediction["explanation"] = self.explanation(review) if review.body else None
                yield prediction

    def explanation(self, review: Cleaned) -> Prediction:
        raise SentimentError(
            "Only kernel models explain their scores. Try configs/kernel_tuned.py."
        )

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


class Fitting(Protocol):
    """The training of one model on given splits. Its state is a tree of arrays with a `step`."""

    def init(self) -> Any: ...

    def run(self, state: Any) -> Iterator[tuple[Any, bool]]:
        """Each following state, and whether it ends an epoch."""

    def finish(self, state: Any) -> Model: ...


def fit(fitting: Fitting) -> Model:
    """Train without checkpoints."""
    state = fitting.init()
    for later, _ in fitting.run(state):
        state = later
    return fitting.finish(state)


def as_reviews(
    texts: Iterable[str | None],
    summaries: Iterable[str | None] | None = None,
    descriptions: Iterable[str | None] | None = None,
) -> list[Review]:
    """Reviews from a caller's lists, which are checked."""
    bodies = _strings(texts, "texts")

    def beside(values: Iterable[str | None] | None, name: str) -> list[str]:
        strings = [""] * len(bodies) if values is None else _strings(values, name)
        if len(strings) != len(bodies):
            raise SentimentError(f"There are {len(bodies)} texts and {len(strings)} {name}.")
        return strings

    titles, products = beside(summaries, "summaries"), beside(descriptions, "descriptions")
    return [Review(i, x, titles[i], description=products[i]) for i, x in enumerate(bodies)]


def _strings(values: Iterable[object], name: str) -> list[str]:
    # A table would be read as its column names, and a string as its letters.
    is_table = isinstance(values, dict) or getattr(values, "ndim", 1) != 1
    if isinstance(values, str | bytes) or is_table or not isinstance(values, Iterable):
        raise SentimentError(f'`{name}` must be a list of strings, as in ["A fine camera."].')
    strings = []
    for i, value in enumerate(values):
        if value is None or (isinstance(value, float) and math.isnan(value)):
            value = ""
        if not isinstance(value, str):
            raise SentimentError(f"{name}[{i}] is of type {type(value).__name__}, not a string.")
        limits.check(len(value), limits.REVIEW_CHARACTERS, f"{name}[{i}]", "characters")
        strings.append(value)
    return strings
