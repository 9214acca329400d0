"""The reviews that count: each once, in English, and cut into sentences."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sentiment.data.account import Account
from sentiment.data.review import Passage, Review
from sentiment.runtime.progress import Progress
from sentiment.summary import language, repeats, sentences
from sentiment.summary.sentences import Sentence

NOT_ENGLISH = "not in English"
_JUDGED_ALONE = 3  # the fewest tokens from which a sentence's own language is told


class Row(NamedTuple):
    review: Review
    # Rows that count as one review share it: the sentences of a review with a `review_number`,
    # and a review that is listed under several products.
    unit: int
    sentences: list[Sentence]


def whole_of(review: Review) -> object:
    """What the rows share that are the sentences of one review."""
    return (review.product, review.review_number) if review.review_number else review.row


def prepare(reviews: Sequence[Review], account: Account) -> list[Row]:
    """`account` gains the rows that are left out."""
    wholes: dict[object, list[Review]] = defaultdict(list)
    for review in reviews:
        wholes[whole_of(review)].append(review)
    units = repeats.units(list(wholes.values()))
    rows, seen, progress = [], set(), Progress("Preparing", "reviews", len(wholes))
    for done, (unit, parts) in enumerate(zip(units, wholes.values(), strict=True)):
        first, reason = parts[0], ""
        if (unit, first.product) in seen:
            reason = "repeated"
        elif not language.is_english(" ".join(x.body or x.title for x in parts)):
            reason = NOT_ENGLISH
        seen.add((unit, first.product))
        for review in parts:
            if reason:
                account.leave_out(review.row, reason)
            else:
                rows.append(Row(review, unit, _english_sentences(review, account)))
        progress.reach(done)
    return sorted(rows, key=lambda row: row.review.row)


def _english_sentences(review: Review, account: Account) -> list[Sentence]:
    found = [x for passage in _worth_reading(review) for x in sentences.split(passage)]
    if len(found) == 1:
        return found
    kept = [x for x in found if len(x.tokens) < _JUDGED_ALONE or language.is_english(x.text)]
    if len(kept) < len(found):
        account.note_flaw(review.row, f"with a skipped sentence {NOT_ENGLISH}")
    return kept


def _worth_reading(review: Review) -> list[Passage]:
    """Shops make titles from the stars, and from the first words of the text."""
    title = review.title.rstrip(". ")
    if review.summary and (not title or review.body.startswith(title)):
        return review.passages[1:]
    return review.passages
