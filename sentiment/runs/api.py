"""Train, evaluate and load."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from sentiment import checkpoint
from sentiment.checkpoint import Arrays, Saved, nested, under
from sentiment.data.public import SAMPLE_NOTICE
from sentiment.data.reading import read_reviews
from sentiment.data.splits import fingerprint
from sentiment.interface import Fitting, Metrics, Model
from sentiment.progress import log
from sentiment.runs import families
from sentiment.runs.workdir import Workdir, identity
from sentiment.settings import Data, Settings, from_dict

CHECKPOINT_SECONDS = 60.0


class Run(NamedTuple):
    settings: Settings
    model: Model
    test: Arrays  # its own test split, encoded


def train(
    settings: Settings, workdir: str | Path, checkpoint_seconds: float = CHECKPOINT_SECONDS
) -> Metrics:
    """Train to the end, from the last checkpoint if there is one, and measure the test split."""
    folder = Workdir(workdir)
    job = families.job(settings, families.read(settings))
    run_identity = identity(settings, fingerprint(job.splits))
    with folder.locked():
        folder.check_holds_only(run_identity)
        if folder.model.exists():
            log.info("The run in %s is already finished.", folder.path)
        else:
            model = _fit(job.fitting(), folder, run_identity, checkpoint_seconds)
            metadata, arrays = model.saved()
            test = model.encode(job.splits.test, job.aspects)
            metadata = {**run_identity, "kind": model.kind, "model": metadata}
            arrays = nested("model", arrays) | nested("test", test)
            checkpoint.save(folder.model, Saved(metadata, arrays))
        # From what was saved, so that these are the figures that evaluation will give.
        run = open_run(folder.path)
        metrics = run.model.measure(run.test)
        folder.write_metrics(metrics)
        folder.remove_steps()
    return metrics


def evaluate(workdir: str | Path, data: Data | None = None) -> Metrics:
    """The metrics on the run's own test split, or on all the labelled rows of `data`."""
    run = open_run(workdir)
    if data is None:
        if not run.settings.data.path:
            log.info(SAMPLE_NOTICE)
        return run.model.measure(run.test)
    usual = run.settings.data
    dataset = read_reviews(data, run.model.target, every_row=True, usual_columns=usual.columns)
    return run.model.measure(run.model.encode(dataset.reviews, dataset.aspects))


def load(workdir: str | Path) -> Model:
    """The model of a finished run."""
    return open_run(workdir).model


def open_run(workdir: str | Path) -> Run:
    metadata, arrays = checkpoint.load(Workdir(workdir).finished_model())
    settings = from_dict(metadata["settings"])
    saved = Saved(metadata["model"], under("model", arrays))
    return Run(
        settings, families.restored(metadata["kind"], settings, saved), under("test", arrays)
    )


def _fit(fitting: Fitting, folder: Workdir, metadata: Mapping[str, Any], seconds: float) -> Model:
    state = fitting.init()
    if steps := folder.steps():
        state = _with_arrays(state, checkpoint.load(steps[-1]).arrays)
        log.info("Resuming from step %d.", state.step)
    saved_at = time.monotonic()
    for state, ends_epoch in fitting.run(state):  # noqa: B020 (the argument is read once)
        if ends_epoch or time.monotonic() - saved_at >= seconds:
            folder.save_step(state.step, Saved(metadata, _arrays(state)))
            saved_at = time.monotonic()
    return fitting.finish(state)


def _name(path: tuple) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=":")


def _arrays(state: Any) -> Arrays:
    return {_name(path): np.array(leaf) for path, leaf in jax.tree.leaves_with_path(state)}


def _with_arrays(state: Any, arrays: Arrays) -> Any:
    def restored(path: tuple, like: Any) -> Any:
        array = arrays[_name(path)]
        if isinstance(like, jax.Array):
            return jax.numpy.array(array)
        return array if isinstance(like, np.ndarray) else array.item()

    return jax.tree.map_with_path(restored, state)
