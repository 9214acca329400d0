"""What every family of models offers: text in, predictions out, and training that can resume."""

import abc
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, Protocol

from sentiment.checkpoint import Arrays, Saved
from sentiment.data import limits, text
from sentiment.data.review import Review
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
        self, texts: Iterable[str | None], summaries: Iterable[str | None] | None = None
    ) -> list[Prediction]:
        """One prediction for each text, in order. That of a blank text has None for its values.

        Args:
            texts: the reviews. None and NaN count as blank.
            summaries: their titles, if they have any.
        """
        return list(self.stream(paired(texts, summaries)))

    def stream(self, reviews: Iterable[tuple[str, str]]) -> Iterator[Prediction]:
        """The same for (summary, text) pairs, holding only a few at a time."""
        upcoming = iter(reviews)
        while some := [text.whole(*review) for review in islice(upcoming, _TEXTS_AT_ONCE)]:
            present = [x for x in some if x]
            answers = iter(self.answer(present) if present else ())
            yield from (next(answers) if x else self.no_answer() for x in some)

    @abc.abstractmethod
    def answer(self, texts: Sequence[str]) -> list[Prediction]:
        """The predictions for cleaned texts, none of them blank."""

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


def paired(
    texts: Iterable[str | None], summaries: Iterable[str | None] | None
) -> list[tuple[str, str]]:
    """Checked (summary, text) pairs from a caller's lists."""
    bodies = _strings(texts, "texts")
    titles = [""] * len(bodies) if summaries is None else _strings(summaries, "summaries")
    if len(titles) != len(bodies):
        raise SentimentError(f"There are {len(bodies)} texts and {len(titles)} summaries.")
    return list(zip(titles, bodies, strict=True))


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
