import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiment import SentimentError
from sentiment.data.account import Account
from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.data.splits import divide, fingerprint
from sentiment.settings import Data


def split(reviews, seed=0, **data):
    numbered = [review._replace(row=row) for row, review in enumerate(reviews)]
    dataset = Dataset(numbered, "stars", (), False, Account())
    return divide(dataset, lambda review: review.stars, Data(**data), seed)


SORTED = [
    Review(0, f"{category} {stars} {i}", stars=stars, category=category)
    for category, size in (("books", 100), ("toys", 50))
    for stars in (1, 5)
    for i in range(size)
]


def test_a_sorted_file_is_stratified_and_shuffled():
    splits = split(SORTED)
    counts = Counter((review.category, review.stars) for review in splits.test)
    assert counts == {("books", 1): 10, ("books", 5): 10, ("toys", 1): 5, ("toys", 5): 5}
    assert len({(review.category, review.stars) for review in splits.train[:30]}) == 4


def test_the_seed_matters_and_the_order_of_the_rows_does_not():
    shuffled = random.Random(0).sample(SORTED, len(SORTED))
    assert (
        fingerprint(split(shuffled)) == fingerprint(split(SORTED)) != fingerprint(split(SORTED, 1))
    )


def test_the_papers_split_tests_on_the_end_of_each_category():
    expected = [*range(180, 200), *range(290, 300)]
    assert sorted(review.row for review in split(SORTED, split="last").test) == expected


@given(
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 60), st.booleans()), max_size=30),
    st.integers(0, 99),
)
def test_repeats_and_sentences_of_one_review_stay_together(rows, seed):
    reviews = SORTED[::10] + [
        Review(0, f"Body {body}", f"title {i}", 1 + 4 * good, review_number=str(number))
        for i, (body, number, good) in enumerate(rows)
    ]
    splits = split(reviews, seed)
    assert sorted(review.row for part in splits for review in part) == list(range(len(reviews)))
    for field in ("text", "review_number"):
        found = [{getattr(review, field) for review in part} - {""} for part in splits]
        assert sum(map(len, found)) == len(set.union(*found))


def test_a_given_split_is_kept_and_dev_comes_out_of_training():
    reviews = [x._replace(split="test" if i % 3 else "train") for i, x in enumerate(SORTED)]
    splits = split(reviews)
    assert (len(splits.train), len(splits.dev), len(splits.test)) == (90, 10, 200)
    assert {review.split for review in splits.dev} == {"train"}


def test_too_few_reviews():
    with pytest.raises(SentimentError, match="too few"):
        split([SORTED[0], SORTED[-1]])
