"""Puts labels in order from the unhappiest to the happiest, so that a high score is good news."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from sentiment.data import text
from sentiment.data.review import Review
from sentiment.errors import SentimentError

_HIGH = """+ 👍 yes y true t positive pos good great excellent best wonderful amazing perfect love
    loved like liked happy satisfied pleased delighted helpful recommend recommended favorable
    favourable praise compliment promoter fresh up high"""
_LOW = """- 👎 no n false f negative neg bad poor terrible worst awful horrible hate hated waste
    disappointed disappointing useless broke refund sad angry upset frustrated complaint critical
    detractor rotten down low"""
_SIDES = dict.fromkeys(_HIGH.split(), 1) | dict.fromkeys(_LOW.split(), -1)
_ONLY_AS_LABELS = {"yes", "no", "true", "false", "like", "fresh", "up", "down", "high", "low"}
_NEGATION = re.compile(r"(?:not?|non|un|dis|do(?:es)? ?n[o']t|would ?n[o']t)[ _-]?(.+)")
_MOST_READ = 2000  # reviews of each label


def ordered(reviews: Sequence[Review]) -> tuple[str, ...]:
    """By number, or by what the labels say. Where they do not tell, by their reviews' words."""
    counts = Counter(str(review.label) for review in reviews)
    labels = sorted(counts)
    ranks = _numbers(labels) or list(map(_side, labels))
    if len(labels) == len(set(ranks)) in (2, 3):
        return tuple(x for _, x in sorted(zip(ranks, labels, strict=True)))
    if len(labels) == 2:
        return tuple(sorted(labels, key=lambda x: _mood([y for y in reviews if y.label == x])))
    shown = ", ".join(f"{label[:20]!r} ({count})" for label, count in counts.most_common(5))
    found = "a single class" if len(counts) == 1 else f"{len(counts)} classes"
    raise SentimentError(
        f"The label column has {found}: {shown}. It needs two, or three that have an order, as "
        "negative, neutral and positive do.\n"
        'If it holds ratings from 1 to 5, add --columns="stars=NAME".'
    )


def _numbers(labels: Sequence[str]) -> list[float]:
    try:
        return list(map(float, labels))
    except ValueError:
        return []


def _side(label: str) -> int:
    if label not in _SIDES and (negated := _NEGATION.fullmatch(label)):
        return -_side(negated[1])
    return _SIDES.get(label) or _leaning(text.words(label))


def _leaning(words: Iterable[str]) -> int:
    return int(np.sign(sum(_SIDES.get(x, 0) for x in words if len(x) > 1)))


def _mood(reviews: Sequence[Review]) -> float:
    """How much likelier a review is to hold words of praise than of blame."""

    # Chosen by content, so that the order of a file's rows changes nothing.
    some = sorted(reviews, key=lambda x: (len(x.text) % 16, x.text))[:_MOST_READ]
    return float(np.mean([_leaning(set(text.words(x.whole)) - _ONLY_AS_LABELS) for x in some]))
