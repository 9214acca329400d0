"""Which code trains and restores each family of models."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sentiment.aspects import fitting as aspect_fitting
from sentiment.aspects.model import AspectModel
from sentiment.checkpoint import Saved
from sentiment.data.reading import Dataset, read_reviews
from sentiment.data.splits import Splits
from sentiment.interface import Fitting, Model
from sentiment.rating import fitting as rating_fitting
from sentiment.rating import targets
from sentiment.rating.model import KernelModel
from sentiment.settings import KernelSettings, Settings

_RESTORERS: dict[str, Callable[[Any, Saved], Model]] = {
    model.kind: model.restored for model in (KernelModel, AspectModel)
}


class Job(NamedTuple):
    splits: Splits
    aspects: tuple[str, ...]
    fitting: Callable[[], Fitting]  # not built yet, since a finished run needs none


def read(settings: Settings) -> Dataset:
    target = settings.target if isinstance(settings, KernelSettings) else "aspects"
    return read_reviews(settings.data, target)


def job(settings: Settings, dataset: Dataset) -> Job:
    if isinstance(settings, KernelSettings):
        goal, splits = targets.divided(dataset, settings.data, settings.seed)
        return Job(splits, (), lambda: rating_fitting.KernelFitting(settings, goal, splits))
    splits, aspects = aspect_fitting.divided(dataset, settings), dataset.aspects
    return Job(splits, aspects, lambda: aspect_fitting.AspectFitting(settings, aspects, splits))


def restored(kind: str, settings: Settings, saved: Saved) -> Model:
    return _RESTORERS[kind](settings, saved)
