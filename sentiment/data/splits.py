"""Divides reviews into training, dev and test splits, and never parts a text from its repeats."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from sentiment.data import text
from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.errors import SentimentError
from sentiment.runtime.progress import log
from sentiment.settings import Data

ClassOf = Callable[[Review], Hashable]


class Splits(NamedTuple):
    train: list[Review]
    dev: list[Review]
    test: list[Review]


def divide(dataset: Dataset, class_of: ClassOf, settings: Data, seed: int) -> Splits:
    """The file's own splits where it has them. What it lacks is held out of its training rows."""
    parts = {
        name: [x for x in dataset.reviews if (x.split or "train") == name]
        for name in Splits._fields
    }
    if not parts["train"]:
        raise SentimentError(
            'The split column marks no row as "train". Mark some, or ignore the column with '
            '--columns="split=".'
        )
    for name, fraction in (("test", settings.test_fraction), ("dev", settings.dev_fraction)):
        if not parts[name]:
            salt = f"{seed} {name}" if settings.split == "random" else None
            parts["train"], parts[name] = _hold_out(parts["train"], fraction, class_of, salt)
            if dataset.has_split:
                log.info("The data has no %s split, so one is held out of its training rows.", name)
        if not parts[name]:
            raise SentimentError(
                f"{len(dataset.reviews)} reviews are too few, or too alike, to hold out a {name} "
                "split. Use at least three different reviews of each class."
            )
    log.info("Splits: %s.", ", ".join(f"{len(x):,} {name}" for name, x in parts.items()))
    return Splits(*(_shuffled(part, class_of, seed) for part in parts.values()))


def hold_out_dev(
    reviews: Sequence[Review], class_of: ClassOf, settings: Data, seed: int
) -> list[list[Review]]:
    """Training and dev rows, for a test split that is chosen elsewhere."""
    parts = _hold_out(reviews, settings.dev_fraction, class_of, f"{seed} dev")
    return [_shuffled(part, class_of, seed) for part in parts]


def _shuffled(reviews: Sequence[Review], class_of: ClassOf, seed: int) -> list[Review]:
    """By content, so that sorting the file changes no model."""
    return sorted(reviews, key=lambda review: _lot(f"{seed}", review, class_of))


def fingerprint(splits: Splits) -> str:
    """It changes with anything that a model is given, and not with the file's name or format."""
    digest = hashlib.sha256()
    for part in splits:
        digest.update(b"split")
        for x in part:
            labels = (x.stars, x.label, x.helpful_share, sorted(x.aspects.items()))
            digest.update(ascii((x.whole, text.clean(x.description), labels)).encode())
    return digest.hexdigest()


def _lot(salt: str, review: Review, class_of: ClassOf) -> bytes:
    """A seeded random number that depends on the review's words and labels, and not on its row."""
    content = (salt, " ".join(text.words(review.whole)), class_of(review))
    return hashlib.sha256(ascii((content, sorted(review.aspects.items()))).encode()).digest()


def _hold_out(
    reviews: Sequence[Review], fraction: float, class_of: ClassOf, salt: str | None
) -> tuple[list[Review], list[Review]]:
    """A random share of each class and category, or with no `salt` the last of each category."""
    strata: dict[Hashable, list[list[Review]]] = defaultdict(list)
    for group in _groups(reviews):
        if salt is None:
            strata[group[0].category.casefold()].append(group)
        else:
            group.sort(key=lambda review: _lot(salt, review, class_of))
            strata[class_of(group[0])].append(group)

    held: set[int] = set()
    for groups in strata.values():
        if salt is None:
            groups.reverse()
        else:
            groups = _spread_over_categories(
                sorted(groups, key=lambda g: _lot(salt, g[0], class_of))
            )
        wanted = max(1, round(fraction * sum(map(len, groups))))
        # One group always stays, so that no class is lost to training.
        for group in groups[:-1]:
            if wanted > 0:
                held.update(review.row for review in group)
                wanted -= len(group)
    return [x for x in reviews if x.row not in held], [x for x in reviews if x.row in held]


def _spread_over_categories(groups: Sequence[list[Review]]) -> list[list[Review]]:
    """An order in which every prefix holds the same share of each category."""
    categories = [group[0].category.casefold() for group in groups]
    sizes = Counter(categories)
    seen: Counter[str] = Counter()
    places = []
    for category in categories:
        places.append((seen[category] + 0.5) / sizes[category])
        seen[category] += 1
    return [groups[i] for i in np.argsort(places, kind="stable").tolist()]


def _groups(reviews: Sequence[Review]) -> list[list[Review]]:
    """Reviews that share a body, and sentences that share a review, in the order of the file."""
    leader = list(range(len(reviews)))

    def find(i: int) -> int:
        while leader[i] != i:
            leader[i] = leader[leader[i]]
            i = leader[i]
        return i

    first: dict[tuple[str, str], int] = {}
    for i, review in enumerate(reviews):
        body = " ".join(text.words(review.body))
        for tie in (("body", body), ("review", review.review_number)):
            if tie != ("review", ""):
                leader[find(i)] = find(first.setdefault(tie, i))
    groups = defaultdict(list)
    for i, review in enumerate(reviews):
        groups[find(i)].append(review)
    return list(groups.values())
