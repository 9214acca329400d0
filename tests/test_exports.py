"""Ordinary exports that could be miscounted, or could carry a customer's details into a report."""

import io
import json
import random
from datetime import date, timedelta

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentiment import SentimentError
from sentiment.data import contacts, dates, text
from sentiment.data.account import Account
from sentiment.data.reading import read_reviews
from sentiment.settings import Data
from sentiment.summary import corpus, language
from tests.files import csv_text, texts, write
from tests.test_tables import workbook, zipped

SAID = [
    f"The {x} was {y} from the start." for x in ("lid", "cord", "base") for y in ("bad", "fine")
]


def reviews(tmp_path, content, name="a.csv", **data):
    return read_reviews(Data(str(write(tmp_path / name, content)), **data), every_row=True).reviews


def counted(tmp_path, content):
    return len({x.unit for x in corpus.prepare(reviews(tmp_path, content), Account())})


@pytest.mark.parametrize(
    ("header", "cell", "count"),
    [
        ("note", "x", 9),
        ("Reviewer Name", "Person {}", 9),
        ("Reviewer Name", "Ann Lee", 1),
        ("author", "A Google user", 9),
        ("review_id", "r{}", 9),
        ("review_id", "r1", 1),
        ("review_number", "n/a", 9),
        ("date", "2024-01-01", 9),
    ],
)
def test_a_few_words_are_a_repeat_only_with_evidence(tmp_path, header, cell, count):
    rows = [[header, "text"], *([cell.format(i), "Leaks badly."] for i in range(9))]
    assert counted(tmp_path, rows) == count


def test_a_long_text_is_a_repeat_and_a_products_id_is_no_evidence(tmp_path):
    assert counted(tmp_path, [["text"], *[[" ".join(SAID[:2])]] * 3]) == 1
    assert counted(tmp_path, [["id", "text"], *(["p1", x] for x in SAID * 2)]) == 12


@pytest.mark.parametrize(
    ("columns", "role", "wanted"),
    [
        ({"stars": [4.5] * 6, "Score": [1, 5] * 3, "item": "aaabbb"}, "stars", 1),
        ({"Rating": [4.3] * 3 + [3.9] * 3, "Product": "aaabbb"}, "stars", None),
        ({"Average_Score": [4.1] * 6, "Reviewer_Score": [2.5, 5] * 3}, "stars", 2.5),
        ({"food_rating": [1, 5] * 3}, "stars", None),
        ({"Feedback": ["yes", "no"] * 3}, "text", SAID[0]),
        ({"handle": ["ann", "bob", "cy", "di", "ed", "flo"]}, "product", ""),
        ({"handle": ["red-mug", "blue-mug"] * 3}, "product", "red-mug"),
        ({"title": ["Great Value Steel Kettle 2L"] * 6}, "summary", ""),
        ({"header": ["Bad lid", "Fine lid"] * 3}, "summary", "Bad lid"),
        ({"date_flown": ["May 2020"] * 6, "postedAt": ["2021-01-02"] * 6}, "date", "2021-01-02"),
        ({"Date of visit": ["2021-01-02"] * 6}, "date", "2021-01-02"),
        ({"reply_date": ["2021-01-02"] * 6, "time": ["ten minutes"] * 6}, "date", ""),
        (
            {"Product": ["BIG-MUG ", "Big Mug", "big  mug", "Big Mug", "A", "A"]},
            "product",
            "Big Mug",
        ),
    ],
)
def test_columns_are_chosen_by_names_and_values(tmp_path, columns, role, wanted):
    rows = [["How was it?", *columns], *zip(SAID, *columns.values(), strict=True)]
    assert getattr(reviews(tmp_path, rows)[0], role) == wanted


def test_two_readings_are_named_and_both_can_be_chosen(tmp_path):
    rows = [["First", "Second", "Owner's reply"], *([x, f"So {x}", x] for x in SAID)]
    with pytest.raises(SentimentError, match="'First' and 'Second' could each be the text"):
        reviews(tmp_path, rows)
    found = reviews(tmp_path, rows, columns="text=First,text=Second")[0]
    assert [x.column for x in found.passages] == ["First", "Second"]
    assert found.whole == f"{SAID[0]}\nSo {SAID[0]}"
    with pytest.raises(SentimentError, match="Two columns are named as the stars"):
        reviews(tmp_path, rows, columns="stars=First,stars=Second")


@pytest.mark.parametrize(
    "header", ["Pros,Cons", "liked_text,dislikedText", "What did you like?,What didn't you like?"]
)
def test_likes_and_dislikes(tmp_path, header):
    found = reviews(tmp_path, f"{header}\nThe pool,Nothing!\nN/A,No wifi\nNo Positive,-")
    assert [[x[:2] for x in own.passages] for own in found] == [
        [("liked", "The pool")],
        [("disliked", "No wifi")],
    ]


def test_hidden_rows_and_totals_are_left_out(tmp_path):
    rows = [["State", "Review Status", "product", "text"], ["TX", "Approved", "Total", "Average"]]
    rows += [["NY", x, "Mug", "Good"] for x in ("SPAM", " Not published", "rejected")]
    rows += [["", "", "Grand total:", "4"], ["", "", "", "Total"]]
    assert [x.row for x in reviews(tmp_path, rows)] == [0]
    for header in ("is_spam\nA,0\nB,1", "published\nA,TRUE\nB,FALSE"):
        assert [x.text for x in reviews(tmp_path, f"text,{header}")] == ["A"]


def test_merged_cells_and_sheets_with_other_names(tmp_path):
    first = [["Item", "text", "Stars"], ["Mug", "Good", 5], [None, "Bad", 1], ["Cup", "Fair", 3]]
    second = [["Rating", "Review Body", "Product name"], [2, "Poor", "Pot"], [None, None, "Pot"]]
    book, buffer = openpyxl.load_workbook(io.BytesIO(workbook(first, second))), io.BytesIO()
    book.worksheets[1].merge_cells("A2:A3")
    book.worksheets[2].merge_cells("B2:B3")
    book.save(buffer)
    assert [
        (x.product, x.text, x.stars) for x in reviews(tmp_path, buffer.getvalue(), "a.xlsx")
    ] == [*(("Mug", "Good", 5), ("Mug", "Bad", 1), ("Cup", "Fair", 3), ("Pot", "Poor", 2))]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *(
            ("Reviewer Name", "Ann"),
            ("last_name", "Lee"),
            ("E-mail", "x"),
            ("Billing address", "x"),
        ),
        *(("who", "Ann Lee{}son"), ("contact", "a@example.com"), ("where", "12 Elm Street")),
    ],
)
def test_a_column_of_names_or_addresses_is_no_group(tmp_path, name, cell):
    rows = [["text", name], *(["Good", cell.format("abcdefghi"[i])] for i in range(9))]
    with pytest.raises(SentimentError, match="names, addresses or ids"):
        read_reviews(Data(str(write(tmp_path / "a.csv", rows))), by=[name])


def test_groups_stay_text_and_rows_know_their_place_in_the_sheet(tmp_path):
    content = 'Export\n\ntext,App Version,user_country\n"A\nB",3.10,New Zealand\n\nC,3.1,\n'
    found = read_reviews(
        Data(str(write(tmp_path / "a.csv", content))), by=["app_version", "user_country"]
    )
    assert [(x.groups, x.place) for x in found.reviews] == [
        *((("3.10", "New Zealand"), "row 4"), (("3.1", ""), "row 6"))
    ]
    book = workbook([["text"], ["A"]], [["Export"], ["text", "stars"], ["B", 1]])
    assert [x.place for x in reviews(tmp_path, book, "a.xlsx")] == [
        "sheet Sheet1, row 2",
        "sheet Sheet2, row 3",
    ]


def google(said):
    return {
        "reviewer": {"displayName": "Ann"},
        "starRating": "TWO",
        "createTime": "",
        "comment": said,
    }


OTHER_FORMS = {
    "bare.csv": csv_text([x, i % 5 + 1, "Ann Lee"] for i, x in enumerate(SAID)),
    "bare.tsv": csv_text((["pos", x] for x in SAID), delimiter="\t"),
    "bare.xlsx": workbook([["2024-01-02", x] for x in SAID]),
    "one.csv": csv_text([x] for x in SAID),
    "names.txt": "".join(f"Ann Lee,{x}\n" for x in SAID),
    "form.txt": "".join(f"Name: Ann\nRating: 4\nReview: {x}\n\n" for x in SAID),
    "lists.json": json.dumps({"text": SAID, "stars": [1] * 6}),
    "groups.json": json.dumps(
        {"Mug": [{"text": x} for x in SAID[:2]], "Pot": [{"text": x} for x in SAID[2:]]}
    ),
    "pivot.xlsx": workbook([["text"], *zip(SAID)], [["Product", "Reviews"], ["Mug", 6]]),
    "typed.csv": "text , stars\n" + "".join(f' "{x}"  , 4\n' for x in SAID),
    "labels.txt": "".join(f"__label__good {x}\n" for x in SAID),
    "blocks.txt": "".join(f"review/profileName: Ann\nLee\nreview/text: {x}\n\n" for x in SAID),
    "ids.json": json.dumps({"n": 6, "data": {f"k{i}": {"body": x} for i, x in enumerate(SAID)}}),
    "takeout.zip": zipped(
        {
            "Takeout/index.html": "<html></html>",
            "Takeout/Profile/location-1/reviews.json": json.dumps(
                {"reviews": [*map(google, SAID[:2])]}
            ),
            "Takeout/Profile/location-2/reviews-A.json": json.dumps(
                {"reviews": [*map(google, SAID[2:])]}
            ),
        }
    ),
}


@pytest.mark.parametrize("name", OTHER_FORMS)
def test_forms_without_a_usual_header(tmp_path, name):
    assert texts(write(tmp_path / name, OTHER_FORMS[name])) == SAID


@pytest.mark.parametrize(
    ("said", "encoding"),
    [
        ("I don’t like the “new” café", "mac_roman"),
        ("I don’t like the “new” café", "cp1252"),
        ("バッテリーがすぐに切れます。", "cp932"),
    ],
)
def test_older_encodings(tmp_path, said, encoding):
    rows = [["text", "stars"], *([x, 1] for x in SAID * 50), [said, 1]]
    assert texts(write(tmp_path / "a.csv", csv_text(rows).encode(encoding)))[-1] == said


@pytest.mark.parametrize("header", [["text", "label"], ["name", "text"]])
def test_a_letter_with_commas_at_its_line_ends_is_one_cell(tmp_path, header):
    letter = "Hi,\nthe lid is bad,\nthanks"
    rows = [header, *([{"text": x}.get(name, "a") for name in header] for x in (letter, *SAID))]
    assert texts(write(tmp_path / "a.csv", rows)) == [letter, *SAID]


def test_an_inch_mark_joins_no_rows_or_sentences(tmp_path):
    assert texts(write(tmp_path / "a.csv", 'text,stars\n"A 6" pan, good",5\n"Bad, 8""",1')) == [
        *('A 6" pan, good', 'Bad, 8"')
    ]
    assert len(text.sentences('The 6" pan is good. The lid is bad. The 8" one is too.')) == 3


@settings(max_examples=400)
@given(st.integers(0, 2**32))
def test_damaged_quoting_never_carries_another_column_into_a_review(tmp_path_factory, seed):
    rng = random.Random(seed)
    makers = {
        "text": lambda i: (
            rng.choice(SAID) + rng.choice(["", "", ' A 6" one', " Oh, no", "\nAnd so"])
        ),
        "name": lambda i: rng.choice([f"Qq{i} Qqson", f"Qqson, Qq{i}"]),
        "address": lambda i: rng.choice([f"{i} Qq Road", f"{i} Qq Road, Qqton", f"qq{i}@qq.org"]),
        "stars": lambda i: rng.randint(1, 5),
    }
    header = rng.sample(["text", *rng.sample(list(makers)[1:], rng.randint(1, 3))], k=2)
    header = list(dict.fromkeys([*header, *rng.sample(list(makers), 2), "text"]))
    dialect = {"delimiter": rng.choice(",;\t"), "quoting": rng.choice([0, 0, 1])}
    body = list(csv_text(([makers[x](i) for x in header] for i in range(8)), **dialect))
    edges = [i + j for i, x in enumerate(body) if x in ",;\t\r\n" for j in (0, 1)]
    for _ in range(rng.randint(1, 3)):
        marks = [i for i, x in enumerate(body) if x == '"']
        if marks and rng.random() < 0.4:
            body[rng.choice(marks)] = ""
        else:
            place = min(rng.choice([0, *edges]), len(body) - 1)
            body[place] = f'"{body[place]}'
    content = csv_text([header], **dialect) + "".join(body)
    try:
        said = str(reviews(tmp_path_factory.getbasetemp(), content))
    except SentimentError as error:
        said = str(error)
    assert "qq" not in said.lower(), content


@pytest.mark.parametrize(
    "contact",
    [
        *("a.b+c@mail.example.org", "ann [at] example [dot] com", "(202) 555-0143", "202.555.0143"),
        *("+44 20 7946 0958", "020 7946 0958", "07911123456", "1-800-555-0143", "+91 98765 43210"),
    ],
)
def test_contact_details_are_masked_in_place(tmp_path, contact):
    (found,) = reviews(tmp_path, [["title", "text"], [contact, f"Try {contact}, or not."]])
    mask = contacts.MASK * len(contact)
    assert (found.summary, found.text) == (mask, f"Try {mask}, or not.")


def test_other_numbers_are_left_alone():
    said = (
        "Paid $1,299.00 or 1 299 000 on 2025-01-15 10:30 (15/01/2025) for model 2025550143, order "
        "112-1234567-1234567, WH-1000XM4, ISBN 0-306-40615-2, 10-13-17-26-36-46, 192.168.1.240 @ 5."
    )
    assert contacts.masked(said) == said


@pytest.mark.parametrize(
    "written",
    [
        "[h1]Good[/h1]",
        "[url=https://example.com][b]Good[/b][/url]",
        "[[VIDEOID:1a2b]] Good",
        "[[ASIN:B000000000 Good]]",
        "(Translated by Google) Good\n\n(Original)\nGut",
        "Gut\n\n(Translated by Google)\nGood",
    ],
)
def test_markup_is_not_read_as_words(written):
    assert text.clean(written) == text.located(written).text.strip() == "Good"


@given(
    st.sampled_from(["%y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%y-%m-%d", "%d.%m.%y"]),
    st.integers(0, 5000),
)
def test_a_year_of_short_dates_is_read_in_its_order(form, start):
    days = [date(2012, 1, 1) + timedelta(start + 7 * i) for i in range(52)]
    assert dates.parse_all(x.strftime(form) for x in days) == {x.strftime(form): x for x in days}


def test_short_english_is_english():
    english = ["Suits my Les Paul Junior", "optimum quality", "Superb audio", "Perfect for El Paso"]
    foreign = ["Muy Bueno", "Très bien", "电池很差", "电池用了2天就坏了"]
    assert [x for x in english + foreign if language.is_english(x)] == english
