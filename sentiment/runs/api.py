"""Train, evaluate and load."""

from pathlib import Path
from typing import NamedTuple

from sentiment import hosts
from sentiment.checkpoint import Arrays, Saved, nested, under
from sentiment.data.public import SAMPLE_NOTICE
from sentiment.data.reading import read_reviews
from sentiment.data.splits import fingerprint
from sentiment.interface import Metrics, Model
from sentiment.progress import log
from sentiment.runs import families, stepping
from sentiment.runs.workdir import Workdir, identity
from sentiment.settings import CHECKPOINT_SECONDS, Data, Settings, from_dict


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
    hosts.check_same(run_identity, "their settings or data")
    with folder.locked():
        last = folder.latest(run_identity)
        if folder.is_finished():
            log.info("The run in %s is already finished.", folder)
        else:
            model = stepping.fit(job.fitting(), last, folder, run_identity, checkpoint_seconds)
            metadata, arrays = model.saved()
            test = model.encode(job.splits.test, job.aspects)
            metadata = {**run_identity, "kind": model.kind, "model": metadata}
            folder.save_model(Saved(metadata, nested("model", arrays) | nested("test", test)))
        # From what was saved, so that these are the figures that evaluation will give.
        run = open_run(workdir)
        metrics = run.model.measure(run.test)
        folder.close(metrics)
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
    hosts.check_same(dataset.reviews, "their data")
    return run.model.measure(run.model.encode(dataset.reviews, dataset.aspects))


def load(workdir: str | Path) -> Model:
    """The model of a finished run."""
    return open_run(workdir).model


def open_run(workdir: str | Path) -> Run:
    metadata, arrays = Workdir(workdir).finished_model()
    settings = from_dict(metadata["settings"])
    saved = Saved(metadata["model"], under("model", arrays))
    return Run(
        settings, families.restored(metadata["kind"], settings, saved), under("test", arrays)
    )
