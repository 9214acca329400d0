"""Which rows are one review that an export holds twice. The same words alone do not show that."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from sentiment.data.review import Review

# The most words that two customers write alike by chance: on one day, at all, and where their
# names or the reviews' ids say that they are two.
_ON_ONE_DAY, _AT_ALL, _AGAINST_THE_IDS = 6, 12, 25
_EDITS = 2  # the most texts that one review has had


def units(wholes: Sequence[Sequence[Review]]) -> list[int]:
    """A number for each review, which its repeats share. A review may have several rows."""
    firsts = [parts[0] for parts in wholes]
    contents = [
        " ".join(" ".join(x.whole or x.summary for x in parts).casefold().split())
        for parts in wholes
    ]
    ids = _telling((x.id for x in firsts), contents)
    authors = _telling((x.author and (x.author, x.product) for x in firsts), contents)
    known: dict[Hashable, int] = {}
    found, count = [], 0
    for review, content in zip(firsts, contents, strict=True):
        known_by = review.id in ids, (review.author, review.product) in authors
        marks = [(content, x) for x in _evidence(review, content.count(" ") + 1, *known_by)]
        unit = next((known[x] for x in marks if x in known), count)
        known.update(dict.fromkeys(marks, unit))
        found.append(unit)
        count += unit == count
    return found


def _telling(marks: Iterable[Hashable], contents: Sequence[str]) -> set[Hashable]:
    """An id or a name that several texts share is a product's, or stands for anyone."""
    texts = defaultdict(set)
    for mark, content in zip(marks, contents, strict=True):
        texts[mark].add(content)
    return {mark for mark, own in texts.items() if mark and len(own) <= _EDITS}


def _evidence(review: Review, words: int, has_id: bool, has_author: bool) -> list[Hashable]:
    """Two rows with the same words are one review if they share any of these."""
    marks: list[Hashable] = [("id", review.id, review.author)] * has_id
    # An id may be only the row's number, but a name alone is too little to overrule it.
    if has_author and (review.date or not has_id):
        marks.append(("author", review.author, review.date, review.stars))
    if words > (_AGAINST_THE_IDS if marks else _AT_ALL):
        return ["long"]
    if not marks and review.date and words > _ON_ONE_DAY:
        return [("date", review.date, review.stars)]
    return marks
