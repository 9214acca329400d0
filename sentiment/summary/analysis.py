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
from sentiment.settings import SUMMARY_ASPECTS, SUMMARY_ENCODER, Data
from sentiment.summary import (
    contrasts,
    corpus,
    corrections,
    discovery,
    mentions,
    periods,
    reasons,
    tally,
)
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.corpus import Row
from sentiment.summary.corrections import Correction
from sentiment.summary.findings import Findings
from sentiment.summary.mentions import Mention
from sentiment.summary.opinion_model import FrozenEncoder, OpinionModel, Weights
from sentiment.summary.opinions import Cache


class Request(NamedTuple):
    data: Data
    aspects: Sequence[Aspect] = ()  # with none, they are discovered
    top: int = SUMMARY_ASPECTS  # how many to discover
    encoder: str = SUMMARY_ENCODER
    workdir: str = ""  # of an aspect model that does the labelling instead
    caches: Sequence[Path] = ()  # files of earlier readings; the first is brought up to date
    by: Sequence[str] = ()
    corrections: Sequence[Correction] = ()


def analyse(request: Request) -> Findings:
    model = _aspect_model(request.workdir) if request.workdir else None
    names = _known_names(request.aspects, model) if model else []
    dataset = read_reviews(request.data, every_row=True, says_account=False, by=request.by)
    account, notes = dataset.account, list[str]()
    rows = corpus.prepare(dataset.reviews, account)
    days = _dates(rows, account, notes)
    for line in (account, *notes):
        log.info("%s", line)
    if not rows:
        raise SentimentError("None of the reviews is in English, the only language that is read.")

    if model:
        aspects, spelt = corrections.with_their_aspects(
            list(map(Aspect, names)), request.corrections
        )
        said = corrections.identified(mentions.by_model(rows, names, model), days, by_aspect=True)
        found = list(filter(None, _corrected(said, spelt, notes)))
        on_the_whole = on_other_things = tuple[Mention, ...]()
    else:
        aspects, (found, _, on_the_whole, on_other_things) = _without_labels(
            rows, days, request, notes
        )
    return counted(rows, aspects, found, days, request.by)._replace(
        source=Path(request.data.path).name,
        account=account,
        by_trained_model=bool(model),
        tells_neutral=not model or mentions.tells_neutral(model),
        notes=notes,
        on_the_whole=on_the_whole,
        on_other_things=on_other_things,
        corrections=request.corrections,
    )


def counted(
    rows: list[Row],
    aspects: Sequence[Aspect],
    found: list[Mention],
    days: dict[int, date],
    by: Sequence[str] = (),
) -> Findings:
    """All that follows from the mentions by counting."""
    by_name, own_periods = {x.name: x for x in aspects}, periods.covering(days.values())
    scopes = tally.scopes(rows, found, list(by_name), periods.numbers(days, own_periods), by)
    return Findings(
        source="",
        account=Account(),
        rows=rows,
        aspects=[by_name[line.aspect] for line in scopes[0].lines],
        mentions=found,
        scopes=scopes,
        days=days,
        periods=own_periods,
        changes=contrasts.changes(scopes),
        differences=contrasts.differences(scopes),
        by_trained_model=False,
        tells_neutral=True,
        notes=[],
        by=by,
    )


def _corrected(
    said: Sequence[Mention], wanted: Sequence[Correction], notes: list[str]
) -> list[Mention | None]:
    if given := len(wanted):
        used = len({x.id for x in wanted} & {x.id for x in said})
        rest = " The others are for mentions that these reviews do not hold." * (used < given)
        notes.append(f"Corrections applied: {used:,} of {given:,}.{rest}")
        log.info("%s", notes[-1])
    return corrections.applied(said, wanted)


def _without_labels(
    rows: Sequence[Row], days: dict[int, date], request: Request, notes: list[str]
) -> tuple[list[Aspect], mentions.Sorted]:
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
    said, opinions = reading.labelled(aspects, model)
    said = corrections.identified(said, days, by_aspect=False)
    aspects, spelt = corrections.with_their_aspects(aspects, request.corrections)
    said = corrections.following_examples(said, opinions, spelt, model)
    found = mentions.sort(_corrected(said, spelt, notes), opinions)
    return aspects, found._replace(mentions=reasons.with_reasons(found.mentions, found.opinions))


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
