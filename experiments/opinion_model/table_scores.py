"""Scores the summary on a table with aspect labels, given only the aspects' names."""

from collections import Counter
from collections.abc import Iterable, Sequence

import jax
import numpy as np
from safetensors.numpy import load_file

from sentiment.data import labels, plurals, text
from sentiment.data.account import Account
from sentiment.data.labels import NEGATIVE, POSITIVE
from sentiment.data.review import Review
from sentiment.networks.encoder import Encoder
from sentiment.networks.pretrained import bert, hub
from sentiment.summary import corpus, mentions
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.opinion_model import OpinionModel
from sentiment.summary.opinions import Cache

Opinion = tuple[int, str, int]  # row, aspect and polarity
MEASURES = ("Precision", "Recall", "F1", "F1 of complaints", "Net score's error")

_BASELINE_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_FEWEST_FOR_NET_SCORE = 20


def labelled(reviews: Iterable[Review]) -> set[Opinion]:
    """A conflict is both praise and a complaint."""
    return {
        (review.row, name, polarity)
        for review in reviews
        for name, label in review.aspects.items()
        for polarity in (NEGATIVE, POSITIVE)
        if label in (labels.NAMES[polarity], "conflict")
    }


def by_summary(
    reviews: Sequence[Review], names: Sequence[str], model: OpinionModel
) -> set[Opinion]:
    # One at a time, so that repeats are scored too.
    rows = [row for review in reviews for row in corpus.prepare([review], Account())]
    found = mentions.read(rows, model, Cache(b"")).about(list(map(Aspect, names)), model).mentions
    return {(x.row.review.row, x.aspect, x.polarity) for x in found if x.polarity != labels.NEUTRAL}


def by_keywords(reviews: Sequence[Review], names: Sequence[str]) -> set[Opinion]:
    """The baseline: a sentence that holds a name gets the sign that DistilBERT SST-2 gives it."""

    def plain(passage: str) -> str:
        return f" {' '.join(map(plurals.singular, text.words(passage)))} "

    found = [
        (review.row, name, sentence)
        for review in reviews
        for sentence in text.sentences(review.whole)
        for name in names
        if plain(name) in plain(sentence)
    ]
    signs = _signs([sentence for *_, sentence in found])
    return {(row, name, sign) for (row, name, _), sign in zip(found, signs, strict=True)}


def _signs(sentences: Sequence[str], size: int = 32) -> list[int]:
    tokens, shape, params = bert.load(_BASELINE_MODEL)
    head, signs = load_file(hub.locate(_BASELINE_MODEL) / hub.WEIGHTS), []
    encode = jax.jit(Encoder(shape).apply)
    for start in range(0, len(sentences), size):
        some = [tokens.text_ids(x)[: shape.positions - 2] for x in sentences[start : start + size]]
        batch = shape.pack(some, size)
        first = np.asarray(encode({"params": params}, batch))[batch.lane, batch.first][: len(some)]
        inner = np.maximum(first @ head["pre_classifier.weight"].T + head["pre_classifier.bias"], 0)
        logits = inner @ head["classifier.weight"].T + head["classifier.bias"]
        signs += np.where(logits[:, 1] > logits[:, 0], POSITIVE, NEGATIVE).tolist()
    return signs


def measure(truth: set[Opinion], found: set[Opinion]) -> tuple[float, ...]:
    """In the order of `MEASURES`."""

    def f1(a: set[Opinion], b: set[Opinion]) -> float:
        return 2 * len(a & b) / max(len(a) + len(b), 1)

    def net(opinions: set[Opinion], aspect: str) -> float:
        counts = Counter(polarity for _, name, polarity in opinions if name == aspect)
        return (counts[POSITIVE] - counts[NEGATIVE]) / max(counts.total(), 1)

    common = [x for x, n in Counter(x[1] for x in truth).items() if n >= _FEWEST_FOR_NET_SCORE]
    error = sum(abs(net(truth, x) - net(found, x)) for x in common) / max(len(common), 1)
    complaints = ({x for x in opinions if x[2] == NEGATIVE} for opinions in (truth, found))
    right = len(truth & found)
    return (
        right / max(len(found), 1),
        right / max(len(truth), 1),
        f1(truth, found),
        f1(*complaints),
        error,
    )
