"""Which rows are one review that an export holds twice. The same words alone do not show that."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from sentiment.data.review import Review

# The most words that two customers write alike by chance: on one day, at all, and where their
# names or the reviews' ids say that they are two.
_ON_ONE_DAY, _AT_ALL, _AGAINST_THE_IDS = 6, 12, 25


def units(wholes: Sequence[Sequence[Review]]) -> list[int]:
    """A number for each review, which its repeats share. A review may have several rows."""
    firsts = [parts[0] for parts in wholes]
    contents = [
        " ".join(" ".join(x.whole or x.summary for x in parts).casefold().split())
        for parts in wholes
    ]
    has_ids = _ids_are_the_reviews(firsts, contents)
    known: dict[Hashable, int] = {}
    found, count = [], 0
    for review, content in zip(firsts, contents, strict=True):
        marks = [(content, x) for x in _evidence(review, content.count(" ") + 1, has_ids)]
        unit = next((known[x] for x in marks if x in known), count)
        known.update(dict.fromkeys(marks, unit))
        found.append(unit)
        count += unit == count
    return found


def _ids_are_the_reviews(reviews: Sequence[Review], contents: Sequence[str]) -> bool:
    """A column named id may hold the product's, which many texts share."""
    texts = defaultdict(set)
    for review, content in zip(reviews, contents, strict=True):
        if review.id:
            texts[review.id].add(content)
    return sum(map(len, texts.values())) <= 1.05 * len(texts)


def _evidence(review: Review, words: int, has_ids: bool) -> list[Hashable]:
    """Two rows with the same words are one review if they share any of these."""
    marks: list[Hashable] = [("id", review.id)] * bool(has_ids and review.id)
    marks += [("author", review.author, review.date, review.stars)] * bool(review.author)
    if words > (_AGAINST_THE_IDS if marks else _AT_ALL):
        return ["long"]
    if not marks and review.date and words > _ON_ONE_DAY:
        return [("date", review.date, review.stars)]
    return marks
