"""Trains a model from settings and data: in memory, or in a work directory where it can resume."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sentiment import settings
from sentiment.data import arguments
from sentiment.data.reading import read_reviews
from sentiment.data.splits import fingerprint
from sentiment.models import families
from sentiment.models.saved import Saved, nested
from sentiment.runs import identity, loop, trained
from sentiment.runs.history import warm_up
from sentiment.runs.trained import TrainedModel
from sentiment.runs.workdir import Workdir
from sentiment.runtime import hosts
from sentiment.runtime.progress import log


def train(
    config: Any,
    data: Any = None,
    workdir: str | Path | None = None,
    checkpoint_seconds: float = settings.CHECKPOINT_SECONDS,
) -> TrainedModel:
    """Train to the end, and return the model.

    Args:
        config: what a config file's `get_config()` returns, or the same as a nested dictionary.
        data: a path, or a pandas or polars frame. Default: `config.data.path`.
        workdir: where the run is kept, and resumed from. With none, nothing is written.
        checkpoint_seconds: the time between checkpoints within an epoch.
    """
    run = settings.checked(config)
    families.named_parts(run)
    source = run.data if data is None else arguments.as_data(data, run.data)
    run = replace(run, data=replace(run.data, path=source.path))
    dataset = read_reviews(source, families.wanted_labels(run))
    job = families.job(run, dataset)
    mark = identity.of(run, fingerprint(job.splits))
    hosts.check_same(mark, "their settings or data")

    def fitted(checkpoints: loop.Checkpoints | None) -> Saved:
        learner, finish = job.prepare()
        if checkpoints:
            warm_up()
        state, history = loop.run(learner, checkpoints)
        model = finish(state)
        metadata, arrays = model.saved()
        test = model.encode(job.splits.test, dataset.aspects)
        metadata = {**mark, "kind": model.kind, "model": metadata, "history": history}
        return Saved(metadata, nested("model", arrays) | nested("test", test))

    if workdir is None:
        return trained.restored(fitted(None))
    folder = Workdir(workdir)
    with folder.locked():
        is_finished, last = folder.progress(mark)
        if is_finished:
            log.info("The run in %s is already finished.", folder)
        else:
            save = partial(_save_step, folder, mark)
            folder.save_model(fitted(loop.Checkpoints(last, save, checkpoint_seconds)))
        # From what was saved, so that these are the figures that evaluation will give.
        model = trained.load(workdir)
        folder.close(model.metrics, model.history, families.can_take_more_epochs(run))
    return model


def _save_step(folder: Workdir, mark: Mapping[str, Any], step: int, saved: Saved) -> None:
    folder.save_step(step, Saved({**mark, **saved.metadata}, saved.arrays))
