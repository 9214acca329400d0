"""The experiments of "If We Want Your Opinion" again, and its future work."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from experiments.studies import kernel_figures, kernel_stars, page, saved_results
from experiments.studies.kernel_runs import PAPER, POLYNOMIAL, SUBSEQUENCE, VARIANTS, Runner
from experiments.studies.kernel_stars import COUNTS, EXTREMES, REST, TFIDF, Measured, measured
from experiments.studies.page import Part, Picture, Section, Table
from sentiment.data import text
from sentiment.data.public import CORPORA, SAMPLE_NOTICE
from sentiment.data.reading import Dataset, read_reviews
from sentiment.data.splits import fingerprint
from sentiment.errors import SentimentError
from sentiment.models import targets
from sentiment.models.kernel import subjectivity
from sentiment.runtime import plots
from sentiment.runtime.progress import log
from sentiment.runtime.tables import write_csv
from sentiment.settings import Data, KernelSettings, Subjective

_SUBJECTIVE, _ALL_RATINGS = "Subjective sentences only", "Trained on all ratings"
_HELPFUL = "unanimously helpful against unhelpful"


def reproduce(
    data: Data, out: str, seeds: int, quick: bool, domain_data: str, subjectivity_path: str
) -> Table:
    """Write the report, and return its main table."""
    dataset = read_reviews(data, "stars")
    domains = read_reviews(Data(domain_data), "stars") if domain_data else dataset
    _, splits = targets.divided(dataset, data, 0)
    no_subjectivity = _why_no_subjectivity(subjectivity_path, quick)

    with (
        saved_results.opened(out, "kernel", fingerprint(splits), seeds, quick) as place,
        plots.style(),
    ):
        runner, variants = _runner(place, dataset, data), dict(VARIANTS)
        if not no_subjectivity:
            variants[_SUBJECTIVE] = KernelSettings(
                subjectivity=Subjective(True, False, subjectivity_path)
            )
        scores = runner.run(variants) | {
            COUNTS: runner.svm(tfidf=False),
            TFIDF: runner.svm(tfidf=True),
        }
        found = {(x, EXTREMES): measured(x, EXTREMES, runner.truth, y) for x, y in scores.items()}
        for name in (SUBSEQUENCE, POLYNOMIAL, COUNTS, TFIDF):
            found[name, REST] = measured(name, REST, runner.truth, scores[name])

        table, rivals = kernel_stars.rivals(found)
        unseen, categories = kernel_stars.across_categories(_runner(place, domains, data))
        stars = {review.row: kernel_stars.whole_stars(review) for review in dataset.reviews}
        votes, helpfulness = _helpfulness(
            place, data, stars, "" if no_subjectivity else subjectivity_path
        )
        future = kernel_stars.changes(
            found, [x for x in (_ALL_RATINGS, _SUBJECTIVE) if x in scores]
        )
        sections = [
            kernel_stars.data_table(dataset.reviews),
            kernel_stars.continuum(runner.splits.test, scores[SUBSEQUENCE][0]),
            rivals,
            categories,
            helpfulness,
            kernel_stars.kernel_settings(found),
            Section("The paper's future work", [future, *filter(None, [no_subjectivity])]),
        ]
        write_csv(place.folder / "results.csv", map(_record, [*found.values(), *unseen, *votes]))
        introduction = [
            f"{Path(data.path).name or 'The embedded sample'}: {len(runner.splits.train):,} "
            f"training and {len(runner.splits.test):,} test reviews"
            + (f"; across categories, {Path(domain_data).name}" if domain_data else "")
            + f". Figures are in percent, and means over {place.seeds} orders of training. A range "
            "in brackets is a 95% bootstrap interval over test reviews and orders, and a change is "
            "measured on the same reviews. The paper's figures are for its own book reviews.",
            *[SAMPLE_NOTICE] * (not data.path),
            *[saved_results.QUICK_NOTICE] * quick,
        ]
        page.write(
            place.folder, "Subsequence kernels for reviews: the paper again", introduction, sections
        )
    return table


def _runner(place: saved_results.Results, dataset: Dataset, data: Data, title: str = "") -> Runner:
    goal, splits = targets.divided(dataset, data, 0)
    return Runner(place, place.sized(splits, goal.of), goal, title)


def _why_no_subjectivity(path: str, quick: bool) -> str:
    """A corpus that cannot be downloaded costs two rows of the report, and not all of it."""
    skipped = "The runs with Pang and Lee's subjectivity data were left out"
    if not path or (quick and path in CORPORA):
        return f"{skipped}, since {'quick mode downloads nothing' if path else 'none was given'}."
    try:
        subjectivity.fit(path)
    except SentimentError as error:
        if path not in CORPORA:
            raise
        log.info("%s. %s", skipped, error)
        return f"{skipped}, since it could not be downloaded. Run the study again to add them."
    return ""


def _helpfulness(
    place: saved_results.Results,
    data: Data,
    stars: Mapping[int, int | None],
    subjectivity_path: str,
) -> tuple[list[Measured], Section]:
    title = "Helpfulness (Figure 8)"
    try:
        runner = _runner(place, read_reviews(data, "helpful"), data, "Helpfulness: ")
    except SentimentError:
        return [], Section(
            title, ["Not run: it needs unanimous votes of both kinds, with their totals."]
        )

    test, variants = runner.splits.test, {SUBSEQUENCE: PAPER}
    if subjectivity_path:
        option = Subjective(False, True, subjectivity_path)
        variants["With the share of subjective sentences"] = replace(PAPER, subjectivity=option)
    has_descriptions = any(review.cleaned.description for review in runner.splits.train)
    if has_descriptions:
        variants["With similarity to the description"] = replace(PAPER, description=True)
    scores = runner.run(variants)
    scores["Review length alone"] = np.array([[len(text.words(x.whole)) for x in test]], float)
    scores[TFIDF] = runner.svm(tfidf=True)
    found = [measured(name, _HELPFUL, runner.truth, x) for name, x in scores.items()]

    rows = [
        [x.model, x.auc.text(), x.auc.minus(found[0].auc).text("+") * (x is not found[0])]
        for x in found
    ]
    figure = kernel_figures.helpfulness(
        (runner.truth + 1) / 2, scores[SUBSEQUENCE][0], [stars.get(review.row) for review in test]
    )
    parts: list[Part] = [
        f"Trained on unanimous votes, and measured on the {len(found[0].positive):,} test "
        "reviews that have such votes. The paper found a faint trend, and gives no figure."
        + " This data has no product descriptions, so their effect is not measured."
        * (not has_descriptions),
        Table(["Model", "AUC", "Change"], rows),
        Picture(
            "helpfulness", "Every test review with votes, first seed; heights are jittered.", figure
        ),
    ]
    return found, Section(title, parts)


def _record(found: Measured) -> dict[str, object]:
    record: dict[str, object] = {
        "model": found.model,
        "task": found.task,
        "reviews": len(found.positive),
    }
    for name, estimate in (("eer_accuracy", found.eer_accuracy), ("auc", found.auc)):
        record[name], (record[f"{name}_low"], record[f"{name}_high"]) = (
            estimate.value,
            estimate.interval,
        )
    return record | {"paper_eer_accuracy": kernel_stars.PAPERS_ACCURACY.get(found[:2])}
