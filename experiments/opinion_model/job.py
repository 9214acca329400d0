"""Fits the opinion model, resuming where it stopped, and scores it on corpora that it never saw."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from experiments.opinion_model import examples, hu_liu_scores, table_scores
from experiments.opinion_model.batches import Batcher
from experiments.opinion_model.training import OpinionLearner, Recipe, blended
from sentiment.data.reading import read_reviews
from sentiment.errors import SentimentError
from sentiment.runs import loop
from sentiment.runs.workdir import Workdir
from sentiment.runtime.progress import log
from sentiment.runtime.tables import aligned
from sentiment.settings import CHECKPOINT_SECONDS, Data
from sentiment.summary.opinion_model import FrozenEncoder, OpinionModel, Weights


def domains(without: Sequence[str]) -> list[examples.Domain]:
    """`without` may name domains, and the two sources: "written" and "labelled"."""
    sources = {"written": examples.written, "labelled": examples.labelled}
    found = [x for name, read in sources.items() if name not in without for x in read()]
    if unknown := set(without) - {*sources, *(x.name for x in found)}:
        raise SentimentError(f"--without names {min(unknown)}, which is no source or domain.")
    return [x for x in found if x.name not in without]


def fit(
    data: Sequence[examples.Domain], encoder: FrozenEncoder, recipe: Recipe, workdir: str
) -> Weights:
    sentences = sum(len(x.examples) for x in data)
    log.info("Fitting on %s sentences of %d domains.", f"{sentences:,}", len(data))
    batcher = Batcher(data, encoder)
    # A folder for each recipe and state of the data, so that only the same fit is resumed.
    content = hashlib.sha256(ascii((encoder.fingerprint, data, recipe)).encode())
    folder = Workdir(f"{workdir}/{content.hexdigest()[:12]}")
    with folder.locked():
        checkpoints = loop.Checkpoints(folder.last_step(), folder.save_step, CHECKPOINT_SECONDS)
        state, _ = loop.run(OpinionLearner(batcher, encoder, recipe), checkpoints)
    return Weights(blended(state) | {"centre": batcher.centre}, encoder.fingerprint)


def scores(model: OpinionModel, hu_liu: str, tables: Sequence[str]) -> Iterator[str]:
    if hu_liu:
        yield hu_liu_scores.lines(hu_liu, model)
    if not tables:
        return
    found: dict[str, list[Sequence[float]]] = {}
    for path in tables:
        dataset = read_reviews(Data(path), "aspects", every_row=True)
        reviews, names = dataset.reviews, dataset.aspects
        answers = (
            table_scores.by_summary(reviews, names, model),
            table_scores.by_keywords(reviews, names),
        )
        found[Path(path).name] = [
            table_scores.measure(table_scores.labelled(reviews), x) for x in answers
        ]
    found["Mean"] = list(np.mean([*found.values()], axis=0))
    rows = [
        [f"{name}: {method}", *(f"{x:.3f}" for x in figures)]
        for name, own in found.items()
        for method, figures in zip(("summary", "keywords"), own, strict=True)
    ]
    yield aligned([["From the names alone", *table_scores.MEASURES], *rows])
