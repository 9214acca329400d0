"""Divides reviews into training, dev and test splits, and never parts a text from its repeats."""

import hashlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sentiment.data import text
from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.errors import SentimentError
from sentiment.runtime.progress import log
from sentiment.settings import Data

ClassOf = Callable[[Review], Hashable]
ByRow = Sequence[int]
_FOLDS = 5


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
    drawn = [x for x in ("test", "dev") if not parts[x] and settings.split == "random"]
    bodies, order, *lots = _marks(dataset.reviews, class_of, seed, drawn)
    for name, fraction in (("test", settings.test_fraction), ("dev", settings.dev_fraction)):
        if not parts[name]:
            groups, own = _groups(parts["train"], bodies), lots.pop(0) if drawn else None
            parts["train"], parts[name] = _hold_out(parts["train"], groups, fraction, class_of, own)
            if dataset.has_split:
                log.info("The data has no %s split, so one is held out of its training rows.", name)
        if not parts[name]:
            raise SentimentError(
                f"{len(dataset.reviews)} reviews are too few, or too alike, to hold out a {name} "
                "split. Use at least three different reviews of each class."
            )
    log.info("Splits: %s.", ", ".join(f"{len(x):,} {name}" for name, x in parts.items()))
    return Splits(*(_shuffled(part, order) for part in parts.values()))


def hold_out_dev(
    reviews: Sequence[Review], class_of: ClassOf, settings: Data, seed: int
) -> list[list[Review]]:
    """Training and dev rows, for a test split that is chosen elsewhere."""
    bodies, order, lots = _marks(reviews, class_of, seed, ["dev"])
    parts = _hold_out(reviews, _groups(reviews, bodies), settings.dev_fraction, class_of, lots)
    return [_shuffled(part, order) for part in parts]


def folds(
    shuffled: Sequence[Review], class_of: ClassOf, wanted: int
) -> Iterator[tuple[list[Review], list[Review]]]:
    """The rest, and a fifth of each class, in turn until `wanted` reviews have been held out."""
    if wanted <= 0:
        return
    groups = _groups(shuffled, _marks(shuffled, class_of, 0, [])[0])
    groups.sort(key=lambda group: ascii(class_of(group[0])))
    for fold in range(_FOLDS):
        rows = {x.row for group in groups[fold::_FOLDS] for x in group}
        rest, held = ([x for x in shuffled if (x.row in rows) == y] for y in (False, True))
        if wanted > 0 and set(map(class_of, held)) <= set(map(class_of, rest)):
            wanted -= len(held)
            yield rest, held


def _shuffled(reviews: Sequence[Review], lots: ByRow) -> list[Review]:
    """By content, so that sorting the file changes no model."""
    return sorted(reviews, key=lambda review: lots[review.row])


def fingerprint(splits: Splits) -> str:
    """It changes with anything that a model is given, and not with the file's name or format."""
    digest = hashlib.sha256()
    for part in splits:
        digest.update(b"split")
        for x in part:
            labels = (x.stars, x.label, x.helpful_share, sorted(x.aspects.items()))
            cleaned = x.cleaned
            digest.update(ascii((cleaned.whole, cleaned.description, labels)).encode())
    return digest.hexdigest()


def _marks(
    reviews: Sequence[Review], class_of: ClassOf, seed: int, splits: Sequence[str]
) -> list[ByRow]:
    """A digest of each body, and then seeded random numbers: for the order, and for each split.

    They depend on a review's words and labels, and not on its row.
    """
    salts = [f"(({x!a}, ".encode() for x in (f"{seed}", *(f"{seed} {x}" for x in splits))]
    size = max(x.row for x in reviews) + 1
    bodies, *lots = marks = [array("Q", bytes(8 * size)) for _ in range(len(salts) + 1)]
    for review in reviews:
        title, body, _ = review.cleaned
        words = " ".join(text.words(body))
        whole = " ".join([*text.words(title), words]).strip() if title and body else words
        bodies[review.row] = hash(words) % 2**64
        content = f"{whole!a}, {class_of(review)!a}), {sorted(review.aspects.items())!a})".encode()
        for salt, own in zip(salts, lots, strict=True):
            own[review.row] = int.from_bytes(hashlib.sha256(salt + content).digest()[:8])
    return list(marks)


def _hold_out(
    reviews: Sequence[Review],
    tied: Sequence[list[Review]],
    fraction: float,
    class_of: ClassOf,
    lots: ByRow | None,
) -> tuple[list[Review], list[Review]]:
    """A random share of each class and category, or with no `lots` the last of each category."""
    strata: dict[Hashable, list[list[Review]]] = defaultdict(list)
    for group in tied:
        if lots is None:
            strata[group[0].category.casefold()].append(group)
        else:
            group.sort(key=lambda review: lots[review.row])
            strata[class_of(group[0])].append(group)

    held: set[int] = set()
    for groups in strata.values():
        if lots is None:
            groups.reverse()
        else:
            groups = _spread_over_categories(sorted(groups, key=lambda x: lots[x[0].row]))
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


def _groups(reviews: Sequence[Review], bodies: ByRow) -> list[list[Review]]:
    """Reviews that share a body, and sentences that share a review, in the order of the file."""
    leader = list(range(len(reviews)))

    def find(i: int) -> int:
        while leader[i] != i:
            leader[i] = leader[leader[i]]
            i = leader[i]
        return i

    first: dict[int | str, int] = {}
    for i, review in enumerate(reviews):
        for tie in (bodies[review.row], review.review_number):
            if tie != "" and (earlier := first.setdefault(tie, i)) != i:
                leader[find(i)] = find(earlier)
    groups = defaultdict(list)
    for i, review in enumerate(reviews):
        groups[find(i)].append(review)
    return list(groups.values())
