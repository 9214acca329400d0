"""A trained model as users hold it: it takes texts, files and data frames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sentiment.data import arguments
from sentiment.data.reading import read_reviews, stream_texts
from sentiment.errors import SentimentError
from sentiment.models import families
from sentiment.models.base import Metrics, Model, Prediction
from sentiment.models.saved import Arrays, Saved, under
from sentiment.runs.history import History
from sentiment.runs.workdir import Workdir
from sentiment.runtime import hosts
from sentiment.settings import Data, Settings, from_dict


@dataclass(frozen=True, repr=False, eq=False)
class TrainedModel:
    settings: Settings
    history: History  # a row for each epoch
    predictor: Model
    test: Arrays  # its own test split, encoded

    @cached_property
    def metrics(self) -> Metrics:
        """On the run's own test split."""
        return self.predictor.measure(self.test)

    def __repr__(self) -> str:
        return f"<TrainedModel: {self.settings.family}, for {self.predictor.target}>"

    def predict(
        self,
        data: Any,
        summaries: Iterable[str | None] | None = None,
        descriptions: Iterable[str | None] | None = None,
        explain: bool = False,
        **reading: str,
    ) -> list[Prediction]:
        """One prediction for each text or row, in order. A blank one has None for its values.

        Args:
            data: a list or series of texts, a path, or a pandas or polars frame.
            summaries: with a list of texts, their titles.
            descriptions: with a list of texts, their products' descriptions.
            explain: whether to add each word's share of a kernel model's score.
            reading: `columns`, as on the command line.
        """
        return list(self.stream(data, summaries, descriptions, explain, **reading))

    def stream(
        self,
        data: Any,
        summaries: Iterable[str | None] | None = None,
        descriptions: Iterable[str | None] | None = None,
        explain: bool = False,
        **reading: str,
    ) -> Iterator[Prediction]:
        """As `predict`, holding only a few rows of a file at a time."""
        if not arguments.is_table(data):
            reviews = arguments.as_reviews(data, summaries, descriptions)
            return self.predictor.stream(reviews, explain)
        if summaries is not None or descriptions is not None:
            raise SentimentError("A table's titles and descriptions are read from its columns.")
        arguments.check_is_no_text(data)
        source = arguments.as_data(data, Data(**reading))  # type: ignore[arg-type]
        return self.predictor.stream(stream_texts(source, self.settings.data.columns), explain)

    def evaluate(self, data: Any = None, **reading: str) -> Metrics:
        """The metrics on every labelled row of a path or a frame, or on the run's own test split.

        `reading` takes `columns`, `scale` and `aspect_table`, as on the command line.
        """
        if data is None:
            return self.metrics
        source = arguments.as_data(data, Data(**reading))  # type: ignore[arg-type]
        target, usual = self.predictor.target, self.settings.data.columns
        dataset = read_reviews(source, target, every_row=True, usual_columns=usual)
        hosts.check_same(dataset.reviews, "their data")
        return self.predictor.measure(self.predictor.encode(dataset.reviews, dataset.aspects))


def load(workdir: str | Path) -> TrainedModel:
    """The model of a finished run."""
    return restored(Workdir(workdir).finished_model())


def restored(saved: Saved) -> TrainedModel:
    metadata, arrays = saved
    settings = from_dict(metadata["settings"])
    own = Saved(metadata["model"], under("model", arrays))
    predictor = families.restored(metadata["kind"], settings, own)
    return TrainedModel(settings, metadata["history"], predictor, under("test", arrays))
