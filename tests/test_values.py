import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiment import SentimentError
from sentiment.data import bulk_words, text, values
from sentiment.data.review import Review
from sentiment.data.vocabulary import Vocabulary


def stars(cell, scale=""):
    rating = values.rating(values.plain(cell))
    return rating and values.stars(rating, values.parse_scale(scale))


@pytest.mark.parametrize(
    "cell",
    [
        "4",
        " 4.0 ",
        "4,0",
        "4/5",
        "4 / 5",
        "★★★★☆",
        "★★★★",
        "⭐️⭐️⭐️⭐️",
        "4.0 out of 5 stars",
        "4,0 von 5 Sternen",
        "4 Stars",
        "Rated 4 out of 5 stars",
        "5つ星のうち4.0",
        "4.0 颗星，最多 5 颗星",
        "8/10",
        "Four stars",
        "４",
        "'4/5",
        "+4",
    ],
)
def test_four_stars(cell):
    assert stars(cell) == 4


@pytest.mark.parametrize(
    "cell", ["0", "6", "-4", "great", "4-5", "4/0", "6/5", "2024-04-05", "inf"]
)
def test_no_rating(cell):
    assert stars(cell) is None


def test_other_scales():
    assert [stars(x, "10") for x in ("1", "2", "7", "10", "0", "11")] == [1, 1, 3.5, 5, None, None]
    assert [stars(x, "0-4") for x in "024"] == [1, 3, 5]
    assert [stars(x, "-1 to 1") for x in ("-1", "1")] == [1, 5]
    with pytest.raises(SentimentError, match="scale"):
        values.parse_scale("4-0")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("[2, 4]", (2, 4)),
        ("7/9", (7, 9)),
        ("4 of 9", (4, 9)),
        ("4 of 9 people found the following review helpful", (4, 9)),
        ("One person found this helpful", (1, None)),
        ("1,234 people found this helpful", (1234, None)),
        ("1.234", (1234, None)),
        ("12.0", (12, None)),
        ("[, 36]", None),
        ("0.5", None),
        ("-3", None),
    ],
)
def test_votes(cell, expected):
    assert values.votes(values.plain(cell)) == expected


def test_polarities():
    cells = ["-5", "−1", "0", "0,0", "+3", " Positive ", "NEG", "7", "meh"]
    expected = ["negative"] * 2 + ["neutral"] * 2 + ["positive"] * 2 + ["negative", None, None]
    assert [values.polarity(values.plain(x)) for x in cells] == expected


@pytest.mark.parametrize(
    "written",
    [
        "It isn't good, café & zoom",
        "IT ISN’T GOOD😡 CAFE\u0301 zoom❤️",
        "It isn&#39;t <b>go</b>od<br />caf&eacute; &amp; zoom",
        '<p class="a">It isn&amp;#39;t good</p>&quot;café&quot;\u00a0zo\u00adom™',
        "Five Stars. It isn`t good café zoom. Read more",
        "3.0 out of 5 stars It isn't 'good'\r\ncafé zoom",
        "The media could not be loaded.\n It isn't good café zoom",
    ],
)
def test_the_same_words_however_they_are_written(written):
    assert text.words(Review(0, written).whole) == ["it", "isn't", "good", "café", "zoom"]


@pytest.mark.parametrize(
    "written",
    ["NA", "price < a lot > value", "cheap&notbad", "I want to Read more", "Five stars is too few"],
)
def test_plain_text_is_left_alone(written):
    assert Review(0, written).whole == written


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Five Stars", ""),
        ("one star!", ""),
        ("★★★★★ Five Stars ⭐", ""),
        ("3.5 stars", ""),
        ("10/10", ""),
        ("Rated 4 out of 5", ""),
        ("4.0 out of 5 Great", "Great"),
        ("5.0 颗星，最多 5 颗星 Great", "Great"),
        ("4 out of 5 broke", "4 out of 5 broke"),
        ("1984", "1984"),
        ("9/11", "9/11"),
        ("5.0 out of 5 stars Five Stars", ""),
        ("3.0 out of 5 stars\nFair", "Fair"),
        ("Two stars shine in this film", "Two stars shine in this film"),
    ],
)
def test_titles_lose_the_rating(title, expected):
    assert text.title(title) == expected


def test_rare_words_are_dropped_before_the_cut():
    vocabulary = Vocabulary.count(["a b a", "b rare a"], min_count=2)
    assert vocabulary.known_ids([["rare", "b", "new", "a", "a"], []], 2).tolist() == [
        [3, 2],
        [0, 0],
    ]


@given(st.text(st.characters() | st.sampled_from([*"0123456789/,.[]<>&#;★☆ ", "\ud83d"])))
def test_any_cell_is_read_or_declined(cell):
    folded = values.plain(cell)
    assert stars(cell) is None or 1 <= stars(cell) <= 5
    assert values.votes(folded) is None or values.votes(folded)[0] >= 0
    assert values.polarity(folded) in (None, "negative", "neutral", "positive")
    whole = Review(0, cell, cell).whole
    assert bool(text.sentences(whole)) == bool(text.words(whole))


@given(st.text(st.sampled_from("ab'_ é1.İ²\n😡")))
def test_words_are_runs_of_letters_and_digits_joined_by_apostrophes(passage):
    assert text.words(passage) == re.findall(r"[^\W_]+(?:'[^\W_]+)*", passage.lower())


@given(st.lists(st.text(st.sampled_from("aB'_ é1.İ\n\x1f\u2003😡\ud83d"))))
def test_many_passages_at_once_have_the_words_of_each(passages):
    distinct, numbers, lengths = bulk_words.numbered(passages)
    each = list(map(text.words, passages))
    assert [distinct[i] for i in numbers] == [x for own in each for x in own]
    assert lengths.tolist() == list(map(len, each))
