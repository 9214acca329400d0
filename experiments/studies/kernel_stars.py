"""The kernel study's sections on star ratings."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from experiments.studies import kernel_figures as figures
from experiments.studies import statistics
from experiments.studies.kernel_runs import (
    DECAYS,
    ORDERS,
    PAPER,
    POLYNOMIAL,
    SUBSEQUENCE,
    VARIANTS,
    Runner,
    Scores,
    by_category,
)
from experiments.studies.page import Part, Picture, Section, Table
from experiments.studies.statistics import Estimate
from sentiment.data.review import Review

COUNTS, TFIDF = "Linear SVM on counts", "TF-IDF SVM"
EXTREMES, REST = "1 against 5 stars", "1 star against the rest"
PAPERS_ACCURACY = {
    (SUBSEQUENCE, EXTREMES): 0.89,
    (SUBSEQUENCE, REST): 0.85,
    (COUNTS, EXTREMES): 0.61,
}
_DOMAIN_ROUNDS = 4
_SIGNIFICANT = 0.05


class Measured(NamedTuple):
    model: str
    task: str
    positive: np.ndarray
    scores: Scores
    eer_accuracy: Estimate
    auc: Estimate


def measured(model: str, task: str, truth: np.ndarray, scores: Scores) -> Measured:
    """On the texts at the ends of the scale, or for `REST` on all."""
    rows = (np.abs(truth) == 1) | (task == REST)
    positive, scores = truth[rows] > -1, scores[:, rows]
    estimates = (statistics.two_class(x, positive, scores) for x in ("eer_accuracy", "auc"))
    return Measured(model, task, positive, scores, *estimates)


def whole_stars(review: Review) -> int | None:
    return int(review.stars + 0.5) if review.stars else None


def data_table(reviews: Sequence[Review]) -> Section:
    counts: dict[str, Counter] = defaultdict(Counter)
    for review in sorted(reviews, key=lambda x: x.category):
        counts[review.category or "(none)"][whole_stars(review)] += 1
    rows = [*counts.items(), ("Total", sum(counts.values(), Counter()))]
    rows.append(("The paper's total", Counter({1: 7496, 2: 5399, 3: 8660, 4: 20805, 5: 63013})))
    cells = [[name, *(f"{x[i]:,}" for i in range(1, 6)), f"{x.total():,}"] for name, x in rows]
    return Section("The data (Table 1)", [Table(["Category", *"12345", "Total"], cells)])


def continuum(test: Sequence[Review], scores: np.ndarray) -> Section:
    stars = np.array([whole_stars(review) for review in test])
    groups = {int(x): scores[stars == x] for x in np.unique(stars)}
    rises = np.all(np.diff([np.median(x) for x in groups.values()]) > 0)
    parts: list[Part] = [
        "The model saw only 1 and 5 stars, and the paper's scores rise with each further star. "
        f"Here the median score {'does too' if rises else 'does not'}.",
        Picture(
            "distributions", "Test scores by stars, first seed.", figures.distributions(groups)
        ),
        "The tables give p-values of Welch's test, since the groups are different reviews. In the "
        "paper, three pairs differ at p < 0.05 only once outliers are removed.",
    ]
    for title, drop in (("All points", False), ("Without points beyond 3σ", True)):
        found = {
            x: statistics.welch(groups[x[0]], groups[x[1]], drop) for x in combinations(groups, 2)
        }
        rows = [
            [str(a), *(_p_value(found.get((a, b))) for b in list(groups)[1:])]
            for a in list(groups)[:-1]
        ]
        count = sum(p is not None and p < _SIGNIFICANT for p in found.values())
        parts.append(
            Table([f"{title}: {count} of {len(found)} differ", *map(str, list(groups)[1:])], rows)
        )
    return Section("Scores by stars (Figures 3 and 4)", parts)


def _p_value(p: float | None) -> str:
    return "" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def rivals(found: Mapping[tuple[str, str], Measured]) -> tuple[Table, Section]:
    models = (SUBSEQUENCE, POLYNOMIAL, COUNTS, TFIDF)
    rows = []
    for task in (EXTREMES, REST):
        for model in models:
            x, theirs = found[model, task], PAPERS_ACCURACY.get((model, task))
            change = x.auc.minus(found[SUBSEQUENCE, task].auc).text("+") * (model != SUBSEQUENCE)
            paper = f"{100 * theirs:.0f}" if theirs else ""
            rows.append([f"{task}: {model}", x.eer_accuracy.text(), paper, x.auc.text(), change])
    header = [
        "Task and model",
        "Accuracy at equal error rate",
        "Paper",
        "AUC",
        "AUC against subsequence",
    ]
    curves = {
        task: {x: (found[x, task].positive, found[x, task].scores) for x in models}
        for task in (EXTREMES, REST)
    }
    parts: list[Part] = [
        "All four are trained on the same 1- and 5-star reviews. The SVM on counts has the default "
        "cost. The TF-IDF SVM reads words and word pairs, with its cost chosen on the dev split.",
        Table(header, rows),
        Picture(
            "roc",
            "ROC curves. The dotted line marks equal error rates.",
            figures.roc_panels(curves),
        ),
    ]
    return Table(header[:4], [row[:4] for row in rows]), Section(
        "Telling ratings apart (Figures 5 and 6)", parts
    )


def changes(found: Mapping[tuple[str, str], Measured], names: Sequence[str]) -> Table:
    """Each variant beside the paper's settings."""
    rows, usual = [], found[SUBSEQUENCE, EXTREMES]
    for name in (SUBSEQUENCE, *names):
        x = found[name, EXTREMES]
        accuracy, auc = x.eer_accuracy.minus(usual.eer_accuracy), x.auc.minus(usual.auc)
        is_other = name != SUBSEQUENCE
        label = name if is_other else "The paper's settings"
        rows.append(
            [
                label,
                x.eer_accuracy.text(),
                accuracy.text("+") * is_other,
                x.auc.text(),
                auc.text("+") * is_other,
            ]
        )
    return Table([EXTREMES, "Accuracy at equal error rate", "Change", "AUC", "Change"], rows)


def kernel_settings(found: Mapping[tuple[str, str], Measured]) -> Section:
    accuracy = {x: found[name, EXTREMES].eer_accuracy for name, x in VARIANTS.items()}
    series: dict[str, Mapping[Any, Estimate]] = {
        "Highest order": {n: accuracy[x] for n, x in ORDERS.items()},
        "Decay": {decay: accuracy[x] for decay, x in DECAYS.items()},
    }
    names = [
        name
        for name, x in VARIANTS.items()
        if x != PAPER and name != POLYNOMIAL and x.train.ratings == "extremes"
    ]
    parts: list[Part] = [
        "The paper has orders 1 to 4, weighted 1, 2, 4, 8, and a decay of 0.8. Its formula can "
        "also be read as 1, 1/2, 1/4, 1/8.",
        changes(found, names),
        Picture(
            "settings",
            "The effect of order and decay, with 95% intervals.",
            figures.effects(series),
        ),
    ]
    return Section("Order, decay and weights", parts)


def across_categories(runner: Runner) -> tuple[list[Measured], Section]:
    title, found = "Across categories (Figure 7)", []
    for name, splits in by_category(runner.splits, runner.goal, _DOMAIN_ROUNDS):
        part = Runner(runner.results, splits, runner.goal, f"{name}: ")
        scores = {**part.run({SUBSEQUENCE: PAPER}), TFIDF: part.svm(tfidf=True)}
        categories = np.array([review.category for review in part.splits.test])
        for category in np.unique(categories):
            rows = categories == category
            found += [
                measured(x, f"unseen {category}", part.truth[rows], y[:, rows])
                for x, y in scores.items()
            ]
    if not found:
        return [], Section(
            title, ["Not run: it needs two categories with 1- and 5-star test reviews."]
        )

    pairs = list(zip(found[::2], found[1::2], strict=True))
    cells = [
        [
            a.task,
            f"{len(a.positive):,}",
            a.eer_accuracy.text(),
            a.auc.text(),
            b.eer_accuracy.text(),
            b.auc.text(),
        ]
        for a, b in pairs
    ]
    ours, theirs = (statistics.mean([x.auc for x in side]) for side in zip(*pairs, strict=True))
    curves = {
        model: {
            x.task.removeprefix("unseen "): (x.positive, x.scores)
            for x in found
            if x.model == model
        }
        for model in (SUBSEQUENCE, TFIDF)
    }
    parts: list[Part] = [
        "Each category's 1- and 5-star test reviews are scored by models that never saw that "
        f"category. The mean AUC is {ours.text()}, and that of the TF-IDF SVM is {theirs.text()}. "
        "The paper shows curves and gives no figure.",
        Table(
            [
                "Category",
                "Reviews",
                "Accuracy at equal error rate",
                "AUC",
                "TF-IDF accuracy",
                "TF-IDF AUC",
            ],
            cells,
        ),
        Picture("categories", "ROC curves on unseen categories.", figures.roc_panels(curves)),
    ]
    return found, Section(title, parts)
