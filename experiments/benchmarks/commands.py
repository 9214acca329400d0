"""Whole commands, each in a new process, beside the same jobs done with other libraries."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sentiment
from experiments.benchmarks.timing import in_turns
from sentiment.data.reading import read_reviews
from sentiment.data.review import Review
from sentiment.data.splits import Splits
from sentiment.models import targets
from sentiment.models.neural import aspects
from sentiment.runtime.tables import aligned
from sentiment.settings import DEFAULT_ENCODER, TUNED_KERNEL, Data, RecurrentSettings

_PEERS = Path(__file__).with_name("peers")
_ROOT = Path(__file__).parents[2]


class Run(NamedTuple):
    wall: float
    cpu: float
    gigabytes: float  # never less than this process has
    figures: Mapping[str, float]


def lines(data: Data, aspect_data: Data, rounds: int, peer_python: str) -> Iterator[str]:
    """Ours is a second use: the first, which fills the cache of compiled code, is not timed."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, rows, notes = Path(temporary), list[list[str]](), list[str]()
        peer = partial(_peer, peer_python)
        rows += _for_ratings(data, folder, rounds, peer, notes)
        rows += _for_aspects(aspect_data, folder, rounds, peer)
    yield aligned([["Whole command", "Wall s", "CPU s", "Score", "CPU, times ours"], *rows])
    yield from notes


def _for_ratings(
    data: Data, folder: Path, rounds: int, peer: Callable[..., Run | None], notes: list[str]
) -> Iterator[list[str]]:
    goal, splits = targets.divided(read_reviews(data, "auto"), TUNED_KERNEL.data, 0)
    splits = Splits(*([x for x in part if abs(goal.of(x)) == 1] for part in splits))
    table = _written(folder / "ratings.csv", splits, lambda x: {"label": int(goal.of(x))})
    train = partial(_train, "kernel_tuned", table, "accuracy")
    train(folder / "linear")
    peers = {x: partial(peer, "bag_of_words.py", x, table) for x in ("scikit-learn", "fastText")}
    runs = _medians({"train kernel_tuned.py": train, **peers}, rounds)
    yield from _rows(runs)

    predict = partial(_ours, "predict", f"--workdir={folder / 'linear'}")
    for name, flag in (("--text", "--text=Not worth it."), ("--data", f"--data={table}")):
        predict(flag)
        yield from _rows(_medians({f"predict {name}": partial(predict, flag)}, rounds))

    model, texts = sentiment.load(folder / "linear"), [x.whole for x in splits.test]
    model.predict(texts)
    calls = {x: partial(model.predict, texts, explain=bool(x)) for x in ("", "explained")}
    ours, explained = (len(texts) / x.cpu for x in in_turns(calls, rounds).values())
    notes.append(f"Predictions a CPU second: {ours:,.0f}, and {explained:,.0f} with explanations")
    for name in filter(runs.get, peers):
        rate = runs[name].figures["rate"]
        notes.append(f"  against {name} ({rate:,.0f}): {ours / rate:.1f} times as fast")

    larger = _written(folder / "larger.csv", splits, lambda x: {"label": int(goal.of(x))}, 10)
    many, few = _train("kernel_tuned", larger, "accuracy"), runs["train kernel_tuned.py"]
    growth = f"{many.cpu / few.cpu:.1f} times as long, in {many.gigabytes:.2f} GB"
    notes.append(f"With each review ten times: {growth}")


def _for_aspects(
    data: Data, folder: Path, rounds: int, peer: Callable[..., Run | None]
) -> Iterator[list[str]]:
    dataset = read_reviews(data, "aspects")

    def cells(review: Review) -> dict[str, Any]:
        return {f"aspect_{x}": review.aspects.get(x, "") for x in dataset.aspects}

    table = _written(folder / "aspects.csv", aspects.divided(dataset, data, 0), cells)
    blstm, epochs = partial(_train, "blstm", table, "macro_f1"), RecurrentSettings().train.epochs
    blstm()
    theirs = partial(peer, "networks.py", "blstm", epochs, table)
    yield from _rows(_medians({"train blstm.py": blstm, "PyTorch": theirs}, rounds))
    # These take minutes, so they run once, and ours compiles.
    encoder = partial(_train, "encoder", table, "macro_f1", None, "--config.train.epochs=1")
    theirs = partial(peer, "networks.py", DEFAULT_ENCODER, 1, table)
    yield from _rows(_medians({"train encoder.py, one epoch": encoder, "PyTorch": theirs}, 1))


def _written(
    path: Path, splits: Splits, cells: Callable[[Review], dict[str, Any]], copies: int = 1
) -> Path:
    """One plain table for all rivals. Copies are numbered, so that none is a repeat."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "split", *cells(splits.train[0])])
        for copy in range(copies):
            for name, part in splits._asdict().items():
                mark = f" {copy}" * bool(copy)
                writer.writerows([x.whole + mark, name, *cells(x).values()] for x in part)
    return path


def _medians(rivals: Mapping[str, Callable[[], Run | None]], rounds: int) -> dict[str, Run]:
    """Of those that are installed."""
    turns = [[run() for run in rivals.values()] for _ in range(rounds)]
    found = {name: list(filter(None, x)) for name, *x in zip(rivals, *turns, strict=True)}
    return {
        name: Run._make([*np.median([x[:3] for x in runs], axis=0), runs[0].figures])
        for name, runs in found.items()
        if runs
    }


def _rows(runs: Mapping[str, Run]) -> Iterator[list[str]]:
    ours = next(iter(runs.values()))
    for name, run in runs.items():
        score = f"{run.figures['score']:.3f}" if run.figures else ""
        figures = f"{run.wall:.1f}", f"{run.cpu:.1f}", score
        yield (
            [name, *figures, ""]
            if run is ours
            else [f"  {name}", *figures, f"{run.cpu / ours.cpu:.2f}"]
        )


def _train(config: str, table: Path, metric: str, workdir: Path | None = None, *flags: str) -> Run:
    with tempfile.TemporaryDirectory() as temporary:
        folder = workdir or Path(temporary)
        run = _ours("train", f"--config={config}", f"--data={table}", f"--workdir={folder}", *flags)
        metrics = json.loads((folder / "metrics.json").read_text())
    return run._replace(figures={"score": metrics["test"][metric]})


def _ours(command: str, *flags: str) -> Run:
    return _timed([sys.executable, "-m", f"experiments.{command}", *flags])[0]


def _peer(python: str, script: str, *arguments: object) -> Run | None:
    try:
        run, printed = _timed([python, _PEERS / script, *map(str, arguments)])
    except ChildProcessError as error:
        if "ModuleNotFoundError" not in str(error):
            raise
        return None
    return run._replace(figures=json.loads(printed))


def _timed(command: Sequence[str | Path]) -> tuple[Run, bytes]:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=_ROOT, stdout=out, stderr=errors) as process:
            _, status, used = os.wait4(process.pid, 0)
        wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
        out.seek(0), errors.seek(0)
        if status:
            raise ChildProcessError(errors.read().decode(errors="replace")[-500:])
        gigabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
        return Run(wall, cpu, gigabytes, {}), out.read()
