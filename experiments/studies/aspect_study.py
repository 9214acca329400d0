"""Ahres and Volk's experiments again, and those that they left open."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from experiments.studies import aspect_figures as figures
from experiments.studies import page, saved_results, statistics
from experiments.studies.aspect_runs import (
    METHODS,
    NETWORKS,
    PAPER_WEIGHTS,
    SAMPLERS,
    TABLE,
    WEIGHTS,
    Outcome,
    Runner,
)
from experiments.studies.page import Part, Picture, Section, Table
from experiments.studies.statistics import Estimate, spread
from sentiment.data.labels import NEUTRAL
from sentiment.data.public import SAMPLE_NOTICE
from sentiment.data.reading import read_reviews
from sentiment.data.splits import fingerprint
from sentiment.learners import samplers
from sentiment.models import metrics
from sentiment.models.neural.aspects import divided
from sentiment.runtime import plots
from sentiment.runtime.tables import write_csv
from sentiment.settings import Data, RecurrentSettings

_MEASURES = ("precision", "recall", "macro_f1", "micro_f1")
_NEUTRAL, _TFIDF = "Always neutral", "TF-IDF + logistic regression"
_EXTRA_SAMPLING_SEEDS = 2  # the samplers differ by little more than the seeds do
_EFFECTS = {1: "helps", 0: "within the noise", -1: "hurts"}


def reproduce(data: Data, out: str, seeds: int, quick: bool) -> Table:
    """Write the report, and return its main table."""
    dataset = read_reviews(data, "aspects")
    splits = divided(dataset, data, seed=0)
    with (
        saved_results.opened(out, "aspects", fingerprint(splits), seeds, quick) as place,
        plots.style(),
    ):
        splits = place.sized(splits, lambda review: frozenset(review.aspects.values()))
        runner = Runner(place, splits, dataset.aspects)
        outcomes = {x.name: runner.run(x.network, METHODS[x.method], x.name) for x in TABLE}
        answers = {name: outcome.answers for name, outcome in outcomes.items()}
        answers[_NEUTRAL] = np.full((1, *runner.truth.shape), NEUTRAL)
        answers[_TFIDF] = runner.logistic()[None]
        best = max(outcomes, key=lambda name: outcomes[name].dev_f1.mean())

        table, main = _results(runner, answers, best)
        sections = [
            main,
            _by_aspect(runner, answers, best),
            _training(runner),
            _weights(runner),
            _sampling(runner),
        ]
        introduction = [
            f"{Path(data.path).name or 'The embedded sample'}: {len(splits.train):,} training, "
            f"{len(splits.dev):,} dev and {len(splits.test):,} test texts. Figures are in percent; "
            f"± is the standard deviation over {place.seeds} seeds, and a range in brackets is "
            "a 95% bootstrap interval over test texts and seeds. Not mentioned counts as neutral. "
            "The paper's figures are for its own camera data.",
            *[SAMPLE_NOTICE] * (not data.path),
            *[saved_results.QUICK_NOTICE] * quick,
        ]
        page.write(
            place.folder, "Sentiment for each aspect: the paper again", introduction, sections
        )
    return table


def _measures(truth: np.ndarray, answers: np.ndarray) -> tuple[float, ...]:
    """Precision and recall are averages weighted by class size, as in the paper."""
    matrix = metrics.confusion(truth, answers)
    precision = np.diag(matrix) / np.maximum(matrix.sum(axis=0), 1) @ matrix.sum(axis=1)
    accuracy = np.trace(matrix) / matrix.sum()
    return precision / matrix.sum(), accuracy, metrics.class_f1(matrix).mean(), accuracy


def _macro_f1(truth: np.ndarray, answers: np.ndarray) -> Estimate:
    def measure(seed: int, rows: np.ndarray) -> float:
        return metrics.class_f1(metrics.confusion(truth[rows], answers[seed, rows])).mean()

    return statistics.bootstrap(measure, len(answers), np.zeros(len(truth)))


def _results(runner: Runner, answers: Mapping[str, np.ndarray], best: str) -> tuple[Table, Section]:
    paper = {row.name: row.paper for row in TABLE}
    values = {
        name: np.array([_measures(runner.truth, x) for x in seeds]).T
        for name, seeds in answers.items()
    }
    records, rows = [], []
    for name, ours in values.items():
        record: dict[str, object] = {"model": name, "seeds": ours.shape[1]}
        cells = [name]
        for measure, found, theirs in zip(_MEASURES, ours, paper.get(name, [0] * 4), strict=True):
            record[measure], record[f"{measure}_std"] = found.mean(), statistics.deviation(found)
            record[f"paper_{measure}"] = theirs / 100 if theirs else None
            cells += [spread(found), f"{theirs:.1f}" if theirs else ""]
        records.append(record)
        rows.append(cells)
    write_csv(runner.results.folder / "results.csv", records)

    header = [
        "Model",
        "Precision",
        "Paper",
        "Recall",
        "Paper",
        "Macro-F1",
        "Paper",
        "Micro-F1",
        "Paper*",
    ]
    ours_best, rival = (_macro_f1(runner.truth, answers[x]) for x in (best, _TFIDF))
    lines = {name: values[name][2, 0] for name in (_NEUTRAL, _TFIDF)}
    figure = figures.results(
        list(paper), [values[x][2] for x in paper], [x[2] for x in paper.values()], lines
    )
    parts: list[Part] = [
        f"The best row on the dev split is {best}. Its test macro-F1 is {ours_best.text()}, which "
        f"differs from that of TF-IDF by {ours_best.minus(rival).text('+')}. The paper's best is "
        f"{max(x[2] for x in paper.values()):.1f}.",
        Table(header, rows),
        "Precision and recall are weighted by class size, so recall and micro-F1 both equal "
        "accuracy, and always answering neutral does well on them. *Not comparable: most of the "
        "paper's micro-F1 column cannot be accuracy, since it differs from its recall column.",
        Picture("results", "Macro-F1 of the 16 models, here and in the paper.", figure),
    ]
    brief = Table([header[0], *header[5:7]], [[row[0], *row[5:7]] for row in rows])
    return brief, Section("The results table", parts)


def _by_aspect(runner: Runner, answers: Mapping[str, np.ndarray], best: str) -> Section:
    truth = runner.truth
    rows = [
        [
            name,
            *(
                spread([_measures(truth[:, i], x[:, i])[2] for x in seeds])
                for i in range(truth.shape[1])
            ),
        ]
        for name, seeds in answers.items()
    ]
    matrix = np.mean([metrics.confusion(truth, x) for x in answers[best]], axis=0)
    caption = f"{best}: test labels pooled over aspects, mean over seeds, with shares of each row."
    parts: list[Part] = [
        Table(["Model", *runner.aspects], rows),
        Picture("confusion", caption, figures.confusion(matrix)),
    ]
    return Section("Macro-F1 for each aspect", parts)


def _training(runner: Runner) -> Section:
    outcomes = {
        x: runner.run(x, METHODS["entropy batches"], f"{x} + entropy batches") for x in NETWORKS
    }
    lowest = (
        f"{name} {x.history[..., 1].mean(axis=0).argmin() + 1}" for name, x in outcomes.items()
    )
    distribution = figures.label_distribution(runner.aspects, runner.taught)
    parts: list[Part] = [
        f"{np.mean(runner.taught == NEUTRAL):.1%} of the training labels are neutral.",
        Picture("labels", "The labels of each aspect (the paper's Figure 5).", distribution),
        f"The dev loss is lowest after these epochs: {', '.join(lowest)}. The paper saw "
        "overfitting from epoch 8.",
        Picture(
            "losses",
            "Loss with entropy batches (the paper's Figure 6): the mean and range over seeds. The "
            "training loss is that of the batches, which hold more opinions than the dev split.",
            figures.losses(outcomes),
        ),
    ]
    return Section("Labels and losses", parts)


def _weights(runner: Runner) -> Section:
    found = {
        x: runner.run("BRNN", replace(METHODS["duplicate"], class_weights=x), f"Weights {x}").dev_f1
        for x in WEIGHTS
    }
    best = max(found, key=lambda x: found[x].mean())
    figure = figures.weights([x[1] for x in found], list(found.values()), PAPER_WEIGHTS[1])
    parts: list[Part] = [
        f"With the BRNN and duplication, {best} does best on the dev split. The paper chose "
        f"{PAPER_WEIGHTS}, which the results table keeps.",
        Table(
            ["Negative, neutral, positive", "Dev macro-F1"],
            [[str(x), spread(y)] for x, y in found.items()],
        ),
        Picture("weights", "The search for class weights.", figure),
    ]
    return Section("Class weights", parts)


def _sampling(runner: Runner) -> Section:
    entropies, size = {}, RecurrentSettings().train.batch_size
    for name, sampler in SAMPLERS.items():
        epoch = samplers.Sampler(runner.taught, size, sampler, seed=0).epoch(0)
        counts = [samplers.class_counts(runner.taught[rows]).sum(axis=0) for rows in epoch]
        entropies[name] = samplers.entropy(np.array(counts))

    header, verdicts = ["Batches", "Entropy (bits)"], []
    rows = [[name, f"{x.mean():.2f}"] for name, x in entropies.items()]
    for network in ("BRNN", "BLSTM"):
        outcomes: dict[str, Outcome] = {
            name: runner.run(network, sampler, f"{network}, {name}", _EXTRA_SAMPLING_SEEDS)
            for name, sampler in SAMPLERS.items()
        }
        f1 = {name: _macro_f1(runner.truth, x.answers) for name, x in outcomes.items()}
        header += [f"{network} macro-F1", "Against uniform"]
        for row, (name, outcome) in zip(rows, outcomes.items(), strict=True):
            change = f1[name].minus(f1["uniform"]).text("+") if name != "uniform" else ""
            row += [spread([_measures(runner.truth, x)[2] for x in outcome.answers]), change]
        for rival in ("uniform", "class-balanced"):
            gain = f1["entropy, 5 with replacement"].minus(f1[rival])
            verdicts.append(
                f"{network} against {rival} batches: {_EFFECTS[gain.sign]}, {gain.text('+')}."
            )
    parts: list[Part] = [
        f"All rows make the same number of updates, with {len(outcome.answers)} seeds each. A "
        "class-balanced batch draws a class for each slot, and then a text that has it. Without "
        "replacement an epoch holds each text once, so only their order changes.",
        f"The paper's method, 5 candidates with replacement. {' '.join(verdicts)}",
        Table(header, rows),
        Picture(
            "entropy", "The entropy of each batch in one epoch.", figures.batch_entropy(entropies)
        ),
    ]
    return Section("Do entropy batches help?", parts)
