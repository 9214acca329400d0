import contextlib
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentiment import SentimentError
from sentiment.data.formats import hu_liu
from sentiment.data.source import open_source
from tests.files import read, texts, write
from tests.test_tables import FORMS

BLITZER = """<review>
<helpful>
4 of 9
</helpful>
<rating>
2.0
</rating>
<reviewer>
Secret Name
</reviewer>
<review_text>
Q & A <3\x1a
<title>
end
</review_text>
</review>
<review>
<rating>
"""
HU_LIU = """****
* Product name: Z1
[t]A title
size[+2][u], battery size[-1}##small , but the battery is not .
##no opinion here .
[t]
pictures{+1]lens[-3[p]##mixed , ## of sorts
price[+], zoom[2], weight+3]##typed badly
strap[-2]#one mark only
"""
SEMEVAL_14 = """<?xml version="1.0"?><sentences><sentence><text>Fish &amp; chips</text>
<aspectCategories><aspectCategory category="food" polarity="conflict"/>
<aspectCategory category="price" polarity="neutral"/></aspectCategories></sentence></sentences>"""
SEMEVAL_15 = """<Reviews><Review><sentences><sentence><text>Both</text><Opinions>
<Opinion category="FOOD#QUALITY" polarity="positive"/>
<Opinion category="FOOD#QUALITY" polarity="negative"/></Opinions></sentence>
<sentence><text>None</text></sentence></sentences></Review></Reviews>"""
SEMEVAL_16 = """<Reviews><Review><sentences><sentence><text>One.</text></sentence>
<sentence><text>Two.</text></sentence></sentences>
<Opinions><Opinion category="SERVICE#GENERAL" polarity="negative"/></Opinions></Review></Reviews>"""


def labelled(path, **data):
    return [(review.text, review.aspects) for review in read(path, "aspects", **data).reviews]


def test_blitzer(tmp_path):
    dataset = read(write(tmp_path / "all.review", BLITZER))
    (review,) = dataset.reviews
    assert (review.text, review.stars) == ("Q & A <3\x1a\n<title>\nend", 2)
    assert (review.helpful_yes, review.helpful_total) == (4, 9)
    assert "1 cut off" in str(dataset.account)


def test_hu_liu(tmp_path):
    path = write(tmp_path / "Z1.txt", HU_LIU)
    assert [x.review for x in hu_liu.sentences(open_source(str(path)))] == [1, 1, 2, 2, 2]
    assert labelled(path) == [
        ("small , but the battery is not .", {"portability": "positive", "battery": "negative"}),
        ("no opinion here .", {}),
        ("mixed , ## of sorts", {"picture": "positive", "features": "negative"}),
        ("typed badly", dict.fromkeys(["price", "features", "portability"], "positive")),
        ("one mark only", {}),
    ]
    table = write(tmp_path / "terms.csv", "Aspect;Term\nExtras;Straps\n")
    assert labelled(path, aspect_table=str(table))[-1][1] == {"extras": "negative"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (SEMEVAL_14, [("Fish & chips", {"food": "conflict", "price": "neutral"})]),
        (SEMEVAL_15, [("Both", {"food#quality": "conflict"}), ("None", {})]),
        (SEMEVAL_16, [("One. Two.", {"service#general": "negative"})]),
    ],
)
def test_semeval(tmp_path, content, expected):
    assert labelled(write(tmp_path / "a.xml", content)) == expected


def test_files_named_for_their_splits(tmp_path):
    for name in ("R_Train_v2.xml", "R_Test_Gold.xml", "val.xml"):
        write(tmp_path / name, SEMEVAL_14)
    assert [review.split for review in read(tmp_path).reviews] == ["test", "train", "dev"]


def test_the_aspect_papers_folder(tmp_path):
    write(tmp_path / "x_train.txt", "Sharp\x0c but dear\n")
    write(tmp_path / "y_train.csv", "0,0,1,1,0,0" + ",0,1,0" * 3 + "\n")
    ((_, aspects),) = labelled(tmp_path)
    assert (aspects["picture"], aspects["price"], aspects["battery"]) == (
        "positive",
        "negative",
        "neutral",
    )
    write(tmp_path / "x_train.txt", "One\nTwo\n")
    with pytest.raises(SentimentError, match=r"has 2 lines and y_train\.csv has 1"):
        read(tmp_path)


def test_a_text_in_each_file(tmp_path):
    for name in ("train/pos/1.txt", "train/neg/2.txt", "test/neg/3.txt", "README.txt", ".DS_Store"):
        write(tmp_path / name, f"Two lines\nof {name}")
    found = [(x.text[-5:], x.label, x.split) for x in read(tmp_path).reviews]
    assert found == [("3.txt", "neg", "test"), ("2.txt", "neg", "train"), ("1.txt", "pos", "train")]


def test_a_file_for_each_label(tmp_path):
    write(tmp_path / "pos.txt", "Good\nFine")
    write(tmp_path / "neg.txt", "Bad")
    assert [x.label for x in read(tmp_path).reviews] == ["negative", "positive", "positive"]


VALID = {**FORMS, "a.review": BLITZER, "a.txt": HU_LIU, "a.xml": SEMEVAL_14, "b.xml": SEMEVAL_15}
JUNK = st.binary(max_size=8) | st.sampled_from([x.encode() for x in '"\n\r,;\t[]{}<>#\0\\'])


@settings(max_examples=600)
@given(
    st.sampled_from(sorted(VALID)),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), JUNK), max_size=4),
)
def test_any_damaged_file_loads_or_raises_our_error(tmp_path_factory, name, edits):
    path = write(tmp_path_factory.getbasetemp() / "damaged" / name, VALID[name])
    content = path.read_bytes()
    for place, length, junk in edits:
        start = int(place * len(content))
        content = content[:start] + junk + content[start + length :]
    with contextlib.suppress(SentimentError):
        dataset = read(write(path, content))
        assert len(dataset.reviews) == dataset.account.used <= len(texts(path))


@settings(max_examples=300)
@given(
    st.sampled_from(["a.csv", "a.json", "a.jsonl", "a.txt", "a"]), st.lists(JUNK | st.just(b"text"))
)
def test_any_bytes_load_or_raise_our_error(tmp_path_factory, name, parts):
    path = write(tmp_path_factory.getbasetemp() / "junk" / name, b"".join(parts))
    with contextlib.suppress(SentimentError):
        assert read(path).account.read == len(texts(path))


@pytest.mark.parametrize("content", ['""', "[{}, {}]", "[null]"])
def test_records_without_a_field_are_empty_reviews(tmp_path, content):
    with pytest.raises(SentimentError, match="no usable reviews"):
        read(write(tmp_path / "a.json", content))


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("books.csv.gz", 11_679),
        ("four_domains.csv.gz", 7_852),
        ("instruments.csv.gz", 10_243),
        ("large.csv.gz", 70_000),
        ("camera.csv", 7_149),
        ("public/camera", 7_149),
        ("public/mams", 3_149 + 400 + 400),
        ("public/semeval14", 3_041 + 800),
        ("public/semeval15", 1_315 + 685),
        ("public/movie_reviews.zip", 2_000),
        ("public/subjectivity.zip", 10_000),
        ("formats/blitzer.review", 29),
        ("formats/amazon2014.json", 60),
    ],
)
def test_real_files_load_whole(real_data, name, rows):
    dataset = read(real_data / name)
    assert (
        dataset.account.read == len(dataset.reviews) + dataset.account.left_out["repeated"] == rows
    )


@pytest.mark.parametrize(
    ("name", "scale", "chosen"),
    [
        ("airline.csv.gz", "10", "text=content, summary=header, stars=rating, date=date."),
        (
            "speaker.tsv.gz",
            "",
            "text=verified_reviews, product=variation, stars=rating, date=date.",
        ),
        ("app.csv.gz", "", "text=content, stars=score, date=at."),
    ],
)
def test_the_columns_of_real_exports(real_data, caplog, name, scale, chosen):
    caplog.set_level("INFO", "sentiment")
    read(real_data / "exports" / name, scale=scale)
    assert f"Columns: {chosen}" in caplog.messages


def test_real_files_with_flaws(real_data):
    account = read(real_data / "formats/kindle.csv").account
    assert (account.read, account.used, account.flawed.total()) == (
        59,
        59,
        1,
    )  # the row without a text has a title
    for name, products in (("product_reviews_1.zip", 5), ("product_reviews_2.zip", 9)):
        assert len({x.product for x in read(real_data / "public" / name).reviews}) == products


def test_the_aspect_papers_folder_equals_its_table(real_data):
    folder, table = (read(real_data / name).reviews for name in ("public/camera", "camera.csv"))
    assert Counter(x.split for x in folder) == {"train": 5_003, "dev": 1_072, "test": 1_074}
    assert [(x.whole.split(), x.aspects) for x in folder] == [
        (x.whole.split(), x.aspects) for x in table
    ]
