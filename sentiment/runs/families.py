"""Which code trains and restores each family of models."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sentiment.aspects import fitting as aspect_fitting
from sentiment.aspects.model import AspectModel
from sentiment.checkpoint import Saved
from sentiment.data.reading import Dataset, read_reviews
from sentiment.data.splits import Splits
from sentiment.interface import Fitting, Model
from sentiment.rating import targets
from sentiment.rating.fitting import KernelFitting
from sentiment.rating.model import KernelModel
from sentiment.rating.neural import NeuralRatingFitting, NeuralRatingModel
from sentiment.settings import EncoderSettings, KernelSettings, RecurrentSettings, Settings

_RESTORERS: dict[str, Callable[[Any, Saved], Model]] = {
    KernelModel.kind: KernelModel.restored,
    AspectModel.kind: AspectModel.restored,
    NeuralRatingModel.kind: NeuralRatingModel.restored,
}


class Job(NamedTuple):
    splits: Splits
    aspects: tuple[str, ...]
    fitting: Callable[[], Fitting]  # not built yet, since a finished run needs none


def read(settings: Settings) -> Dataset:
    if isinstance(settings, RecurrentSettings):
        return read_reviews(settings.data, "aspects")
    takes_any = isinstance(settings, EncoderSettings) and settings.target == "auto"
    return read_reviews(settings.data, "any" if takes_any else settings.target)


def job(settings: Settings, dataset: Dataset) -> Job:
    if isinstance(settings, KernelSettings) or (
        isinstance(settings, EncoderSettings) and dataset.target != "aspects"
    ):
        goal, splits = targets.divided(dataset, settings.data, settings.seed)
        return Job(splits, (), lambda: rating_fitting(settings, goal, splits))
    splits, aspects = aspect_fitting.divided(dataset, settings), dataset.aspects
    return Job(splits, aspects, lambda: aspect_fitting.AspectFitting(settings, aspects, splits))


def rating_fitting(
    settings: KernelSettings | EncoderSettings, goal: targets.Target, splits: Splits
) -> Fitting:
    if isinstance(settings, KernelSettings):
        return KernelFitting(settings, goal, splits)
    return NeuralRatingFitting(settings, goal, splits)


def restored(kind: str, settings: Settings, saved: Saved) -> Model:
    return _RESTORERS[kind](settings, saved)
