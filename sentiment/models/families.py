"""Which model a run's settings and data call for, and which code trains and restores it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from sentiment.data.reading import Dataset
from sentiment.data.splits import Splits
from sentiment.errors import look_up
from sentiment.kernels.catalogue import KERNELS
from sentiment.learners.gradient import SCHEDULES
from sentiment.learners.samplers import SAMPLERS
from sentiment.models import targets
from sentiment.models.base import Model, Training
from sentiment.models.kernel import training as kernel_training
from sentiment.models.kernel.model import KernelModel
from sentiment.models.neural import aspects, stars
from sentiment.models.saved import Saved
from sentiment.models.scorer import Scorer
from sentiment.networks.cells import CELLS
from sentiment.networks.pooling import POOLINGS
from sentiment.settings import KernelSettings, RecurrentSettings, Settings

RESTORERS: dict[str, Callable[[Any, Saved], Model]] = {
    KernelModel.kind: KernelModel.restored,
    aspects.AspectModel.kind: aspects.AspectModel.restored,
    stars.StarModel.kind: stars.StarModel.restored,
}


class Job(NamedTuple):
    splits: Splits
    prepare: Callable[[], Training[Model]]  # not yet called, since a finished run needs none


def wanted_labels(run: Settings) -> str:
    """The target to give `read_reviews`. A network takes aspects where the data has them."""
    return "any" if run.target == "auto" and not isinstance(run, KernelSettings) else run.target


def job(run: Settings, dataset: Dataset) -> Job:
    if isinstance(run, KernelSettings) or dataset.target != "aspects":
        goal, splits = targets.divided(dataset, run.data, run.seed)
        return Job(splits, lambda: prepare_scorer(run, goal, splits))
    splits = aspects.divided(dataset, run.data, run.seed)
    return Job(splits, lambda: aspects.prepare(run, dataset.aspects, splits))


def prepare_scorer(run: Settings, goal: targets.Target, splits: Splits) -> Training[Scorer]:
    if isinstance(run, KernelSettings):
        return kernel_training.prepare(run, goal, splits)
    return stars.prepare(run, goal, splits)


def named_parts(run: Settings) -> list[Any]:
    """The kernel, cell and so on that the settings name. An unknown name is an error."""
    return [look_up(*choice) for choice in _choices(run)]


def _choices(run: Settings) -> Iterator[tuple[Mapping[str, Any], str, str]]:
    if isinstance(run, KernelSettings):
        yield KERNELS, run.kernel.name, "kernel.name"
        return
    yield SCHEDULES, run.train.schedule, "train.schedule"
    yield {**SAMPLERS, "auto": None}, run.imbalance.batches, "imbalance.batches"
    if isinstance(run, RecurrentSettings):
        yield CELLS, run.model.cell, "model.cell"
        yield POOLINGS, run.model.pooling, "model.pooling"


def can_take_more_epochs(run: Settings) -> bool:
    """Whether no step of training depends on the number of epochs."""
    if isinstance(run, KernelSettings):
        return run.train.learner == "perceptron" and not run.train.budget
    return run.train.schedule == "constant"
