"""Scores the summary on Hu and Liu's products, none of which its model was fitted on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sentiment.data import labels, public, text
from sentiment.data.account import Account
from sentiment.data.formats import hu_liu
from sentiment.data.formats.hu_liu import Sentence
from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE
from sentiment.data.review import Review
from sentiment.errors import SentimentError
from sentiment.runtime.tables import aligned
from sentiment.summary import corpus, discovery, mentions, tally
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.counts import Counts
from sentiment.summary.opinion_model import OpinionModel
from sentiment.summary.opinions import Cache
from sentiment.summary.sentences import key, tokens_of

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


def key_of(phrase: str) -> str:
    return key(tokens_of(phrase))


def score(product: str, annotated: Sequence[Sentence], model: OpinionModel) -> Score:
    """The summary sees the sentences and their reviews' numbers, but no product name."""
    reviews = [Review(i, x.text, review_number=str(x.review)) for i, x in enumerate(annotated)]
    rows = corpus.prepare([x for x in reviews if x.text], Account())
    reading = mentions.read(rows, model, Cache(b""))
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
        for name, aliases in discovery.discover(reading, model, _ASPECTS)
        for word in text.words(" ".join([name, *aliases[:_ALIASES]]))
    }
    found = np.mean([key_of(text.words(x)[-1]) in words for x in features])

    mentioned = reading.about(list(map(Aspect, features)), model).mentions
    said = _by_row(mentioned)
    pairs = [(y, said.get((i, name), NEUTRAL)) for name in features for i, y in truth[name]]
    nets = {
        x.aspect: x.counts.score or 0 for x in tally.scopes(rows, mentioned, features, {})[0].lines
    }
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
    return {place: tally.deciding(own).polarity for place, own in grouped.items()}


def lines(data: str, model: OpinionModel) -> str:
    source = public.locate(data)
    files = {file.stem: file for file in (source.files if source.is_folder else [source])}
    if missing := [name for name in PRODUCTS if name not in files]:
        raise SentimentError(f"{data} lacks {missing[0]}.txt. Give both of Hu and Liu's archives.")
    scores = {x: score(x, list(hu_liu.sentences(files[x])), model) for x in PRODUCTS}
    sets = {
        f"{year} set": [x for name, x in scores.items() if PRODUCTS[name][0] == year]
        for year in (2004, 2008)
    }
    columns = {name: dict(_figures(x)) for name, x in (sets | {"All": [*scores.values()]}).items()}
    rows = [[x, *(f"{column[x]:.3f}" for column in columns.values())] for x in columns["All"]]
    return aligned([["Hu and Liu's products", *columns], *rows])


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
