"""From reviews to findings: their aspects, each mention of one, and the counts."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from sentiment.data import column_names, dates
from sentiment.data.account import Account
from sentiment.data.reading import read_reviews
from sentiment.errors import SentimentError
from sentiment.models.neural.aspects import AspectModel
from sentiment.runs import trained
from sentiment.runtime.progress import log
from sentiment.settings import DEFAULT_ENCODER, SUMMARY_ASPECTS, Data
from sentiment.summary import corpus, discovery, mentions, reasons, tally, trend
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.corpus import Row
from sentiment.summary.findings import Findings
from sentiment.summary.mentions import Mention
from sentiment.summary.opinion_model import FrozenEncoder, OpinionModel, Weights
from sentiment.summary.opinions import Cache


class Request(NamedTuple):
    data: Data
    aspects: Sequence[Aspect] = ()  # with none, they are discovered
    top: int = SUMMARY_ASPECTS  # how many to discover
    encoder: str = DEFAULT_ENCODER
    workdir: str = ""  # of an aspect model that does the labelling instead
    caches: Sequence[Path] = ()  # files of earlier readings; the first is brought up to date


def analyse(request: Request) -> Findings:
    model = _aspect_model(request.workdir) if request.workdir else None
    names = _known_names(request.aspects, model) if model else []
    dataset = read_reviews(request.data, every_row=True, says_account=False)
    account, notes = dataset.account, list[str]()
    rows = corpus.prepare(dataset.reviews, account)
    days = _dates(rows, account, notes)
    for line in (account, *notes):
        log.info("%s", line)
    if not rows:
        raise SentimentError("None of the reviews is in English, the only language that is read.")

    if model:
        aspects, found = list(map(Aspect, names)), mentions.by_model(rows, names, model)
        rest: list[tuple[Mention, ...]] = [(), ()]
    else:
        aspects, found, rest = _without_labels(rows, request)
    lines = tally.lines(rows, found, [aspect.name for aspect in aspects], days)
    by_name = {aspect.name: aspect for aspect in aspects}
    return Findings(
        Path(request.data.path).name,
        account,
        rows,
        [by_name[line.aspect] for line in lines if not line.product],
        found,
        lines,
        trend.periods(days.values()),
        by_trained_model=bool(model),
        tells_neutral=not model or mentions.tells_neutral(model),
        notes=notes,
        on_the_whole=rest[0],
        on_other_things=rest[1],
    )


def _without_labels(
    rows: Sequence[Row], request: Request
) -> tuple[list[Aspect], list[Mention], list[tuple[Mention, ...]]]:
    """The aspects, their mentions, and the opinions on the whole and on other things."""
    weights = Weights.read()
    model, cache = OpinionModel(weights, FrozenEncoder(request.encoder)), Cache(weights.digest)
    for path in request.caches:
        cache.load(path)
    try:
        reading = mentions.read(rows, model, cache)
    finally:  # also after Ctrl-C
        if request.caches:
            cache.save(request.caches[0])

    aspects = list(request.aspects) or discovery.discover(reading, model, request.top)
    if not aspects:
        raise SentimentError(
            "These reviews are too few or too short to show aspects. Name some, as in "
            '--aspects="battery,price".'
        )
    found = reading.about(aspects, model)
    return aspects, reasons.with_reasons(found.mentions, found.opinions), list(found[2:])


def _aspect_model(workdir: str) -> AspectModel:
    model = trained.load(workdir).predictor
    if not isinstance(model, AspectModel):
        raise SentimentError(
            f"The model in {workdir} predicts {model.target}, not aspects. Leave out --workdir, "
            "or train configs/encoder.py on aspect labels."
        )
    return model


def _known_names(wanted: Sequence[Aspect], model: AspectModel) -> list[str]:
    names = [column_names.aspect_name(aspect.name) for aspect in wanted]
    if unknown := [x for x in names if x not in model.aspects]:
        raise SentimentError(
            f"The model has no aspect {unknown[0]}. It knows {', '.join(model.aspects)}."
        )
    return names or list(model.aspects)


def _dates(rows: Sequence[Row], account: Account, notes: list[str]) -> dict[int, date]:
    """By row."""
    try:
        parsed = dates.parse_all(row.review.date for row in rows)
    except dates.AmbiguousOrder:
        notes.append(
            "There is no trend, since the dates do not show the order of day, month and year. "
            "Write them as 2025-03-01."
        )
        return {}
    for review, _, _ in rows:
        if review.date and review.date not in parsed:
            account.note_flaw(review.row, "with unreadable date")
    return {x.row: parsed[x.date] for x, _, _ in rows if x.date in parsed}
