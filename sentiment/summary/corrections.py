"""A user's corrections of mentions, which hold in later runs and serve as examples of aspects."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from sentiment.data import column_names, columns, formats, labels, values
from sentiment.data.formats.table import Broken, Options
from sentiment.data.source import open_source
from sentiment.errors import SentimentError
from sentiment.networks.opinion_heads import unit
from sentiment.summary.aspect_list import Aspect, unguarded
from sentiment.summary.mentions import Mention
from sentiment.summary.opinion_model import OpinionModel
from sentiment.summary.opinions import Cache, Opinions
from sentiment.summary.sentences import LONGEST, tokens_of

_ALIKE = 0.85  # the cosine from which an opinion follows a corrected one to its aspect
_NEEDED = ("id", "aspect", "polarity")


class Correction(NamedTuple):
    id: str
    aspect: str  # empty where it is no mention at all
    polarity: str
    quote: str
    found: str  # what the model had said, as `verdict` writes it

    @property
    def is_example(self) -> bool:
        return bool(self.aspect) and not _same(self.aspect, self.found.rpartition(": ")[0])


def verdict(aspect: str, polarity: str) -> str:
    return f"{aspect}: {polarity}"


def read(paths: Sequence[str]) -> list[Correction]:
    """The rows that differ from what was found. A later file overrules an earlier one."""
    found = {x.id: x for path in paths for x in _rows(path)}
    return [x for x in found.values() if not _same(verdict(x.aspect, x.polarity), x.found)]


def _rows(path: str) -> list[Correction]:
    source = open_source(path)
    table = formats.read(source, Options({"text": "polarity", "id": "id", "label": "aspect"}))
    header, found = list(map(column_names.key, table.header)), []
    if missing := [x for x in _NEEDED if x not in header]:
        raise SentimentError(
            f"{source} has no column named {missing[0]}. {columns.listing(table.header)}\n"
            "Give rows of an earlier mentions.csv, or the file that the report's page saves."
        )
    for number, row in enumerate(table.rows):
        if isinstance(row, Broken):
            raise SentimentError(f"{source} has a row {row.reason} (data row {number}). Mend it.")
        cells = dict(zip(header, row, strict=True))
        own = Correction(*(unguarded(cells.get(x, "")) for x in Correction._fields))
        said = values.plain(own.polarity)
        if not (said and values.plain(own.aspect)):
            found.append(own._replace(aspect="", polarity=""))
        elif (polarity := values.polarity(said)) in labels.NAMES[: labels.ABSENT]:
            found.append(own._replace(polarity=str(polarity)))
        else:
            raise SentimentError(
                f"Data row {number} of {source} has the polarity {own.polarity[:30]!r}. Write "
                "positive, negative or neutral, or leave it empty to remove the mention."
            )
    return [x for x in found if x.id]  # a workbook's other sheets have rows without one


def identified(
    mentions: Sequence[Mention], days: Mapping[int, date], by_aspect: bool
) -> list[Mention]:
    """With ids that depend on a review's words, and not on its place in the file.

    `by_aspect` is for a model that gives one passage several mentions.
    """
    rows = {x.row.review.row: x.row.review for x in mentions}
    seen, names = Counter[tuple](), {}
    # Reviews with the same words are numbered by age, so that new ones change no id.
    for review in sorted(
        rows.values(), key=lambda x: (days.get(x.row, date.max), x.stars or 0, x.groups)
    ):
        seen[content := (review.whole or review.summary, review.product.casefold())] += 1
        names[review.row] = ascii((content, seen[content]))

    def with_id(x: Mention, number: str) -> Mention:
        place = f"{names[x.row.review.row]} {number} {x.aspect * by_aspect}"
        digest = hashlib.blake2b(place.encode(errors="replace"), digest_size=6).hexdigest()
        # The letter keeps a spreadsheet from taking it for a number.
        return x._replace(id=f"m{digest}", found=verdict(x.aspect, labels.NAMES[x.polarity]))

    result, said = [], Counter[tuple]()
    for x in mentions:
        words = " ".join(tokens_of(x.words))
        said[key := (x.row.review.row, words, x.aspect * by_aspect)] += 1
        result.append(with_id(x, f"{words} {said[key]}"))
    return result


def with_their_aspects(
    aspects: Sequence[Aspect], corrections: Sequence[Correction]
) -> tuple[list[Aspect], list[Correction]]:
    """The aspects with any that the corrections add, and the corrections in their spelling."""
    known = {column_names.aspect_name(x.name): x for x in aspects}
    for name in filter(None, (x.aspect for x in corrections)):
        known.setdefault(column_names.aspect_name(name), Aspect(name))
    names = {key: x.name for key, x in known.items()}
    spelt = [
        x._replace(aspect=names.get(column_names.aspect_name(x.aspect), "")) for x in corrections
    ]
    return list(known.values()), spelt


def following_examples(
    mentions: Sequence[Mention],
    opinions: Opinions,
    corrections: Sequence[Correction],
    model: OpinionModel,
) -> list[Mention]:
    """Opinions that are much like one whose aspect was corrected get that aspect too."""
    places, topics, names = {x.id: i for i, x in enumerate(mentions)}, [], []
    for x in (x for x in corrections if x.is_example):
        # Where its review is not in this export, its quote stands in.
        if x.id in places:
            own = opinions.topic[[places[x.id]]]
        else:
            own = (
                Cache(b"")
                .read([words] if (words := tokens_of(x.quote)[:LONGEST]) else [], model)
                .topic
            )
        if len(own):
            topics.append(unit(own.astype(np.float32).sum(axis=0)))
            names.append(x.aspect)
    if not topics or not mentions:
        return list(mentions)
    cosines = opinions.topic.astype(np.float32) @ np.transpose(topics)
    nearest = np.where(cosines.max(axis=1) >= _ALIKE, cosines.argmax(axis=1), -1).tolist()
    corrected = {x.id for x in corrections}

    def moved(x: Mention, name: str) -> Mention:
        found = x.found if x.id in corrected else verdict(name, labels.NAMES[x.polarity])
        return x._replace(aspect=name, found=found)

    return [x if i < 0 else moved(x, names[i]) for x, i in zip(mentions, nearest, strict=True)]


def applied(mentions: Sequence[Mention], corrections: Sequence[Correction]) -> list[Mention | None]:
    """None for a mention that is removed."""
    by_id = {x.id: x for x in corrections}

    def amended(x: Mention, own: Correction) -> Mention | None:
        if not own.aspect:
            return None
        polarity = labels.NAMES.index(own.polarity)
        return x._replace(
            aspect=own.aspect, polarity=polarity, confidence=1.0, found=own.found or x.found
        )

    return [amended(x, by_id[x.id]) if x.id in by_id else x for x in mentions]


def _same(a: str, b: str) -> bool:
    return column_names.aspect_name(a) == column_names.aspect_name(b)
