"""Which model a run's settings and data call for, and which code trains and restores it.

Networks are imported only when needed, since Flax and Optax would slow a kernel model's start.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.data.splits import Splits, folds
from sentiment.errors import SentimentError, look_up
from sentiment.kernels.catalogue import KERNELS
from sentiment.models import targets
from sentiment.models.base import Model, Training
from sentiment.models.kernel import training as kernel_training
from sentiment.models.kernel.model import KernelModel
from sentiment.models.linear import training as linear_training
from sentiment.models.linear.model import LinearModel
from sentiment.models.saved import Saved
from sentiment.models.scorer import Scorer
from sentiment.runtime.progress import log, quiet
from sentiment.settings import KernelSettings, RecurrentSettings, Settings

CALIBRATION_REVIEWS = 300  # are enough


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
    from sentiment.models.neural import aspects

    splits = aspects.divided(dataset, run.data, run.seed)
    return Job(splits, lambda: aspects.prepare(run, dataset.aspects, splits))


def prepare_scorer(run: Settings, goal: targets.Target, splits: Splits) -> Training[Scorer]:
    """Its scores are calibrated on the dev split, and for a kernel model also on folds."""
    if not isinstance(run, KernelSettings):
        from sentiment.models.neural import stars

        # One network's scores say nothing of where another's threshold lies.
        learner, finish = stars.prepare(run, goal, splits)
        return Training(learner, lambda x: (model := finish(x)).calibrated([(model, splits.dev)]))
    is_margin, (train, dev, _) = run.train.learner == "margin", splits
    prepare = linear_training.prepare if is_margin else kernel_training.prepare
    if is_margin and 0 < len(dev) < CALIBRATION_REVIEWS and not any(x.split == "dev" for x in dev):
        log.info("The dev split is too small to calibrate on, so it is trained on too.")
        train, dev = train + dev, []

    def held_out(model: Scorer) -> Iterator[tuple[Scorer, Sequence[Review]]]:
        yield model, dev
        for rest, fold in folds(train, goal.class_of, CALIBRATION_REVIEWS - len(dev)):
            # A fold of very few reviews may have no word that is common enough.
            with contextlib.suppress(SentimentError), quiet():
                yield prepare(run, goal, rest).fitted(), fold

    own = prepare(run, goal, train)
    return Training(own.learner, lambda x: (model := own.finish(x)).calibrated(held_out(model)))


def restored(kind: str, run: Any, saved: Saved) -> Model:
    kinds: list[Any] = [KernelModel, LinearModel]
    if not isinstance(run, KernelSettings):
        from sentiment.models.neural import aspects, stars

        kinds = [aspects.AspectModel, stars.StarModel]
    return {x.kind: x for x in kinds}[kind].restored(run, saved)


def named_parts(run: Settings) -> list[Any]:
    """The kernel, cell and so on that the settings name. An unknown name is an error."""
    return [look_up(*choice) for choice in _choices(run)]


def _choices(run: Settings) -> Iterator[tuple[Mapping[str, Any], str, str]]:
    if isinstance(run, KernelSettings):
        yield KERNELS, run.kernel.name, "kernel.name"
        return
    from sentiment.learners.gradient import SCHEDULES
    from sentiment.learners.samplers import SAMPLERS
    from sentiment.networks.cells import CELLS
    from sentiment.networks.pooling import POOLINGS

    yield SCHEDULES, run.train.schedule, "train.schedule"
    yield {**SAMPLERS, "auto": None}, run.imbalance.batches, "imbalance.batches"
    if isinstance(run, RecurrentSettings):
        yield CELLS, run.model.cell, "model.cell"
        yield POOLINGS, run.model.pooling, "model.pooling"


def can_take_more_epochs(run: Settings) -> bool:
    """Whether no step of training depends on the number of epochs."""
    return isinstance(run, KernelSettings) or run.train.schedule == "constant"
