"""Scores the summary on Hu and Liu's products, each with weights that never saw it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sentiment.data import labels, text
from sentiment.data.account import Account
from sentiment.data.formats.hu_liu import Sentence
from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE
from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.models import metrics
from sentiment.models.neural.aspects import label_array
from sentiment.runtime.tables import aligned
from sentiment.summary import corpus, discovery, mentions, tally
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.counts import Counts
from sentiment.summary.reader import Reader
from sentiment.summary.terms import key_of

_FEATURES, _ASPECTS, _ALIASES, _ANNOTATIONS = 10, 15, 5, 10
# Each product's set, and its own names and its maker's, which are not features.
PRODUCTS = {
    "Apex_AD2600_Progressive_scan_DVD player": (2004, "player, dvd player, apex, ad-2600, ad2600"),
    "Canon_G3": (2004, "camera, canon, g3, canon g3, digital camera"),
    "Creative_Labs_Nomad_Jukebox_Zen_Xtra_40GB": (2004, "player, mp3 player, zen, zen xtra, nomad"),
    "Nikon_coolpix_4300": (2004, "camera, nikon, nikon 4300, 4300, digital camera"),
    "Nokia_6610": (2004, "phone, nokia"),
    "Canon_PowerShot_SD500": (2008, "camera, canon, sd500"),
    "Canon_S100": (2008, "camera, canon, s100, elph"),
    "Diaper_Champ": (2008, "diaper champ, champ, pail, diaper pail"),
    "Hitachi_router": (2008, "router, hitachi, m12v"),
    "Linksys_Router": (2008, "router, linksys, wrt54g"),
    "MicroMP3": (2008, "player, mp3 player, zen, micro, zen micro, creative"),
    "Nokia_6600": (2008, "phone, nokia, 6600, nokia 6600"),
    "ipod": (2008, "ipod, apple"),
    "norton": (2008, "norton, symantec, nis, norton products"),
}


class Score(NamedTuple):
    found: float  # the share of the most annotated features that are among the aspects
    pairs: list[tuple[int, int]]  # each annotation's polarity, and the summary's
    net_errors: list[tuple[float, float]]  # of the table, and of the annotated mentions alone


def score(product: str, annotated: Sequence[Sentence], reader: Reader) -> Score:
    """The summary sees the sentences and their reviews' numbers, but no product name."""
    reviews = [Review(i, x.text, review_number=str(x.review)) for i, x in enumerate(annotated)]
    rows = corpus.prepare([x for x in reviews if x.text], Account())
    own_names = {"product", *map(key_of, PRODUCTS[product][1].split(", "))}
    truth: dict[str, list[tuple[int, int]]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for i, sentence in enumerate(annotated):
        for term, strength in sentence.features:
            if strength and key_of(term) not in own_names:
                name = spellings.setdefault(key_of(term), term)
                truth[name].append((i, POSITIVE if strength > 0 else NEGATIVE))
    features = sorted(truth, key=lambda x: -len(truth[x]))[:_FEATURES]

    words = {
        key_of(word)
        for name, aliases in discovery.discover(rows, reader, _ASPECTS)
        for word in text.words(" ".join([name, *aliases[:_ALIASES]]))
    }
    found = np.mean([key_of(text.words(x)[-1]) in words for x in features])

    given = discovery.complete(list(map(Aspect, features)), rows, reader)
    mentioned = mentions.by_words(rows, given, reader)
    said = _by_row(mentioned)
    pairs = [(y, said.get((i, name), NEUTRAL)) for name in features for i, y in truth[name]]
    nets = {x.aspect: x.counts.score or 0 for x in tally.lines(rows, mentioned, features, {})}
    errors = []
    for name in (x for x in features if len(truth[x]) >= _ANNOTATIONS):
        wanted = Counts.of(y for _, y in truth[name]).score or 0
        annotated_only = Counts.of(said.get((i, name), NEUTRAL) for i, _ in truth[name]).score or 0
        errors.append((abs(nets[name] - wanted), abs(annotated_only - wanted)))
    return Score(float(found), pairs, errors)


def _by_row(mentioned: Iterable[mentions.Mention]) -> dict[tuple[int, str], int]:
    grouped = defaultdict(list)
    for x in mentioned:
        grouped[x.row.review.row, x.aspect].append(x)
    return {key: tally.deciding(own).polarity for key, own in grouped.items()}


def lines(scores: Mapping[str, Score]) -> str:
    sets = {
        f"{year} set": [x for name, x in scores.items() if PRODUCTS[name][0] == year]
        for year in (2004, 2008)
    }
    columns = {name: dict(_figures(x)) for name, x in (sets | {"All": [*scores.values()]}).items()}
    rows = [[x, *(f"{column[x]:.3f}" for column in columns.values())] for x in columns["All"]]
    return aligned([["Each product left out in turn", *columns], *rows])


def _figures(scores: Sequence[Score]) -> Iterator[tuple[str, float]]:
    truth, said = np.array([pair for x in scores for pair in x.pairs]).T
    is_signed, is_right = said != NEUTRAL, said == truth
    yield "Top features found", float(np.mean([x.found for x in scores]))
    yield "Annotations given a sign", is_signed.mean()
    yield "Sign right", is_right[is_signed].mean()
    for polarity in (POSITIVE, NEGATIVE):
        name, is_own = labels.NAMES[polarity], truth == polarity
        yield f"Recall of {name}", is_right[is_own].mean()
        yield f"Recall of {name}, where signed", is_right[is_own & is_signed].mean()
    in_table, annotated_only = np.mean([y for x in scores for y in x.net_errors], axis=0)
    yield "Error of the table's net score", in_table
    yield "The same, over annotated mentions", annotated_only


def from_names_alone(dataset: Dataset, split: str, fitted_on: Iterable[str], reader: Reader) -> str:
    """Macro-F1 on a split with aspect labels, less the sentences that the weights have seen."""

    def letters(passage: str) -> str:
        return re.sub(r"[\W_]", "", passage.lower())

    seen = set(map(letters, fitted_on))
    everything = [x for x in dataset.reviews if x.split == split or not dataset.has_split]
    reviews = [x for x in everything if letters(x.text) not in seen]
    # One at a time, so that repeats are scored too.
    rows = [row for x in reviews for row in corpus.prepare([x], Account())]
    rows = [row._replace(unit=i) for i, row in enumerate(rows)]
    aspects = discovery.complete(
        [Aspect(x.replace("_", " ")) for x in dataset.aspects], rows, reader
    )
    said = _by_row(mentions.by_words(rows, aspects, reader))
    answers = [[said.get((x.row, name), NEUTRAL) for name, _ in aspects] for x in reviews]
    truth = label_array(reviews, dataset.aspects)
    f1 = metrics.aspect_metrics(truth, np.eye(3)[np.array(answers)])["macro_f1"]
    return f"Macro-F1 from names alone: {f1:.3f}, on {len(reviews):,} of {len(everything):,} texts"
