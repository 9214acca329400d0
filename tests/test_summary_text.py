"""From a review as it was written to the places of its words."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentiment.data import dates, text
from sentiment.data.account import Account
from sentiment.data.review import Passage, Review
from sentiment.errors import SentimentError
from sentiment.summary import aspect_list, corpus, language, sentences
from sentiment.summary.aspect_list import Aspect
from tests.files import csv_text, write

PARTS = [
    "zip",
    "Isn’t",
    "don&#39;t",
    " ",
    ". ",
    ", ",
    " but ",
    "<br />",
    "<b>",
    "&amp;",
    "😍",
    ":(",
]
PARTS += ["\r\n", "cafe\u0301", "ﬁt", "=", "-", "@", "＋", "\u200b", "…", "\t", "=)", "\ud83d"]
messy = st.lists(st.sampled_from(PARTS), max_size=25).map("".join)


def split(raw, role="text"):
    return sentences.split(Passage(role, raw, ""))


@given(messy)
def test_located_text_is_the_cleaned_text(raw):
    assert text.located(raw).text.strip() == text.clean(raw)


@given(messy)
def test_every_word_is_found_at_its_place_and_no_quote_starts_a_formula(raw):
    found = []
    for sentence in split(raw):
        for token, (start, end) in zip(*sentence[:2], strict=True):
            if sentences.is_word(token):
                found.append(token)
                assert text.clean(raw[start:end]).lower() == token
        assert raw[sentence.spans[0, 0]] not in "=+-@"
    assert found == text.words(text.clean(raw))


@pytest.mark.parametrize(
    ("review", "wanted"),
    [
        ("The built-in pump costs 1,000; sad", ["the built - in pump costs 1 , 000 ; sad"]),
        ("Fine.Really fine! yes", ["fine .", "really fine !", "yes"]),
        ("- good grip\n👎 bell", ["good grip", "👎 bell"]),
    ],
)
def test_sentences(review, wanted):
    assert [" ".join(x.tokens) for x in split(review)] == wanted


def test_headings_give_their_lists_a_side():
    review = (
        "Pros:\n- grip and bell\n- the seat is wide enough for me\n"
        "Cons: none. Mud CONS: rust\nI rode it for a month or so."
    )
    assert [(x.side, x.tokens[0]) for x in split(review)] == [
        *(("liked", "grip"), ("liked", "bell"), ("liked", "the")),
        *(("disliked", "mud"), ("disliked", "rust"), ("", "i")),
    ]


def test_text_without_full_stops_is_read_to_the_end_in_short_parts():
    found = split("word " * 1000 + "last")
    assert max(len(x.tokens) for x in found) <= 80
    assert sum(len(x.tokens) for x in found) == 1001


@pytest.mark.parametrize(
    "same",
    [
        "battery/Batteries",
        "lens/lenses",
        "box/boxes",
        "movie/movies",
        "menu/menus",
        "case/cases",
        "shoe/shoes",
        "glass/glasses",
        "knife/knives",
        "switch/switches",
        "photo/photos",
        "key/keys",
        "bus/buses",
        "use/uses",
        "wifi/Wi-Fi",
        "strap/strap's",
        "viewfinder/view-finders",
        "tomato/tomatoes",
        "app/apps",
        "cd/cds",
    ],
)
def test_spellings_of_one_term_share_a_key(same):
    assert len({sentences.key(sentences.tokens_of(x)) for x in same.split("/")}) == 1


def test_language():
    english = ["Excellent quality", "Amazing", "BAD PRINT", "Noisy motor", "5/5 👍", "A fine café"]
    foreign = [
        "Muy bueno",
        "Das Display ist super",
        "La batterie ne tient pas",
        "很好用",
        "Отлично",
    ]
    assert [x for x in english + foreign if language.is_english(x)] == english


def test_repeats_and_other_languages_are_counted_and_set_aside():
    texts = [
        f"After a year of riding to work I think that it has a {x}"
        for x in ("Good grip 👍", "good  GRIP 👍", "Good grip 👎")
    ]
    texts += ["Der Griff ist sehr schlecht."]
    texts += ["The grip is fine. Aber der Akku ist sehr schlecht. It is what I wanted from it."]
    reviews = [Review(i, x, product="A") for i, x in enumerate(texts)]
    account = Account()
    rows = corpus.prepare([*reviews, Review(5, texts[0], product="B")], account)
    assert [(x.review.row, x.unit, len(x.sentences)) for x in rows] == [
        *((0, 0, 1), (2, 1, 1), (4, 3, 2), (5, 0, 1))
    ]
    assert account.left_out == {"repeated": 1, "not in English": 1}


@pytest.mark.parametrize(
    "cell",
    [
        "2018-09-18",
        "18 Sep 2018",
        "2018-09-18 10:00:00 UTC",
        "2018-09-18T10:00:00.5Z",
        "1537264800",
        "43361",
        "1537264800000",
        "Reviewed in the United States on September 18, 2018",
        "09 18, 2018",
        "9/18/18",
        "18/09/2018",
        "18.9.2018",
        "20180918",
    ],
)
def test_dates(cell):
    assert dates.parse_all([cell, "", "soon", "2 weeks ago", "May", "7"]) == {
        cell: date(2018, 9, 18)
    }


def test_one_date_settles_the_order_of_day_and_month_for_all():
    assert dates.parse_all(["3/4/2020", "13/4/2020"])["3/4/2020"] == date(2020, 4, 3)
    assert dates.parse_all(["3/4/2020", "4/13/2020"])["3/4/2020"] == date(2020, 3, 4)
    assert dates.parse_all(["2020-03-04", "13/4/2020"])["2020-03-04"] == date(2020, 3, 4)
    with pytest.raises(dates.AmbiguousOrder):
        dates.parse_all(["3/4/2020", "5/6/2020"])


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_a_list_of_aspects_as_a_spreadsheet_saves_it(tmp_path, separator, encoding):
    rows = [
        ["Aspect", "Aliases"],
        ["décor", "look; style, "],
        ["", ""],
        ["Price", ""],
        ["Décor", "art"],
    ]
    path = write(tmp_path / "a.csv", csv_text(rows, delimiter=separator).encode(encoding))
    assert aspect_list.parse(str(path)) == [
        Aspect("décor", ("look", "style", "art")),
        Aspect("Price"),
    ]


def test_plain_lists_of_names(tmp_path):
    wanted = [Aspect("battery life"), Aspect("price")]
    assert aspect_list.parse(" battery  life, price,") == wanted
    assert aspect_list.parse(["battery life", "price"]) == wanted
    assert aspect_list.parse({"price": ["cost"]}) == [Aspect("price", ("cost",))]
    assert aspect_list.parse(str(write(tmp_path / "a.txt", "battery life\r\n\r\nprice"))) == wanted


@pytest.mark.parametrize(
    ("given", "message"), [(",", "names no aspect"), ("a,??", "no word"), ("gone.csv", "no file")]
)
def test_bad_lists_are_refused(given, message):
    with pytest.raises(SentimentError, match=message):
        aspect_list.parse(given)


def test_dates_that_could_be_misread():
    cells = ["03.25.2024", "04.01.2024"]
    assert list(map(dates.parse_all(cells).get, cells)) == [date(2024, 3, 25), date(2024, 4, 1)]
    assert dates.parse_all(["25/03/2024", "Mon 03/04/2024"])["Mon 03/04/2024"] == date(2024, 4, 3)
    assert len(dates.parse_all(["2024-01-02", "2024-01-03", "3/4/2024"])) == 2
    with pytest.raises(dates.AmbiguousOrder):
        dates.parse_all(["24-03-23", "23-12-24"])


@pytest.mark.parametrize(
    "content", ['aspect,synonyms\nsize,"small, big"', "aspect,aliases,,\nsize,small,big,"]
)
def test_aliases_under_another_heading_or_in_several_cells(tmp_path, content):
    assert aspect_list.parse(str(write(tmp_path / "a.csv", content))) == [
        Aspect("size", ("small", "big"))
    ]
