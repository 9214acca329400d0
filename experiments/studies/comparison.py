"""A model for stars or a label beside a TF-IDF SVM that is given the same rows."""

from collections.abc import Iterator

import numpy as np

from experiments.studies import baselines, saved_results, statistics
from experiments.studies.kernel_runs import by_category
from experiments.studies.page import Table
from experiments.studies.statistics import Estimate
from sentiment.data.reading import Dataset, read_reviews
from sentiment.data.splits import Splits, fingerprint, hold_out_dev
from sentiment.errors import SentimentError
from sentiment.models import families, targets
from sentiment.settings import KernelSettings, Settings

_MEASURES = ("accuracy", "eer_accuracy", "auc")
_TFIDF = "TF-IDF SVM"


def compare(settings: Settings, name: str, hold_out: str, out: str) -> Table:
    """`hold_out` is "test" for the test split, or "category" or "fold" for each in turn."""
    if settings.target == "aspects":
        raise SentimentError("The comparison is for stars, a label or helpfulness, not aspects.")
    families.named_parts(settings)
    # Published folds keep their repeats, as published splits do.
    dataset = read_reviews(settings.data, settings.target, every_row=hold_out == "fold")
    goal = targets.target_of(str(dataset.target), dataset.reviews)
    rounds = dict(_rounds(dataset, goal, settings, hold_out))
    if not rounds:
        raise SentimentError(
            f"The data needs a {hold_out} column with two values, each with both classes."
        )

    rows, found = [], []
    with saved_results.opened(out, "comparison", "", 1, quick=False) as place:
        for title, splits in rounds.items():
            scores = _scores(place, settings, goal, title, splits)
            truth = goal.values(splits.test)
            ends = np.abs(truth) == 1
            found.append(
                [
                    [
                        statistics.two_class(x, truth[ends] > 0, scores[y][None, ends])
                        for x in _MEASURES
                    ]
                    for y in scores
                ]
            )
            rows += _rows(title, (name, _TFIDF), found[-1])
    if len(found) > 1:
        means = [
            [statistics.mean([x[model][i] for x in found]) for i in range(len(_MEASURES))]
            for model in range(2)
        ]
        rows += _rows("Mean", (name, _TFIDF), means)
    return Table(["Percent, with 95% intervals", *_MEASURES], rows)


def _rounds(
    dataset: Dataset, goal: targets.Target, settings: Settings, hold_out: str
) -> Iterator[tuple[str, Splits]]:
    if hold_out != "fold":
        _, splits = targets.divided(dataset, settings.data, settings.seed)
        yield from [("Test split", splits)] if hold_out == "test" else by_category(splits, goal)
        return
    for fold in sorted({review.fold for review in dataset.reviews} - {""}):
        test, rest = ([x for x in dataset.reviews if (x.fold == fold) == y] for y in (True, False))
        if all({-1, 1} <= set(goal.values(part)) for part in (test, rest)):
            train, dev = hold_out_dev(rest, goal.class_of, settings.data, settings.seed)
            yield f"Fold {fold}", Splits(train, dev, test)


def _scores(
    place: saved_results.Results,
    settings: Settings,
    goal: targets.Target,
    title: str,
    splits: Splits,
) -> dict[str, np.ndarray]:
    def compute() -> dict[str, np.ndarray]:
        model = families.prepare_scorer(settings, goal, splits).fitted()
        all_ratings = not isinstance(settings, KernelSettings) or settings.train.ratings == "all"
        return {
            "ours": model.log_odds(splits.test),
            "theirs": baselines.svm_scores(splits, goal, tfidf=True, all_ratings=all_ratings),
        }

    return dict(place.get(title, (settings, fingerprint(splits)), compute))


def _rows(title: str, names: tuple[str, str], found: list[list[Estimate]]) -> list[list[str]]:
    rows = [
        [f"{title}: {name}", *(x.text(digits=2) for x in y)]
        for name, y in zip(names, found, strict=True)
    ]
    changes = (ours.minus(theirs).text("+", 2) for ours, theirs in zip(*found, strict=True))
    return [*rows, [f"{title}: difference", *changes]]
