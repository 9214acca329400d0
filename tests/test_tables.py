import gzip
import io
import json
import tracemalloc
import zipfile

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentiment import SentimentError
from sentiment.data.reading import stream_texts
from sentiment.settings import Data
from tests.files import csv_text, read, texts, write

HEADER = ["Review Title", "Review Text", "Star Rating", "E-mail"]
ROWS = [
    ["Très bien", 'It’s "fine", really; a|b\nand a second line', 4, "a@example.com"],
    ["", "NA", 1, ""],
    ["=1+1", '"Quoted" start, 5€', 5, ""],
]
TABLE = [HEADER, *ROWS]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (x for row in sheet.iter_rows() for x in row if x.data_type == "f"):
            cell.data_type = "s"
    book.save(buffer)
    return buffer.getvalue()


def parquet():
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), buffer)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


FORMS = {
    **{
        f"{ord(separator)}-{encoding}.csv": csv_text(TABLE, delimiter=separator).encode(encoding)
        for separator in ",;\t|"
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")
    },
    "unicode-text.txt": csv_text(TABLE, delimiter="\t").encode("utf-16"),
    "no-suffix": csv_text(TABLE),
    "mac.csv": csv_text(TABLE, lineterminator="\r", quoting=1),
    "title.csv": "Reviews\n\n" + csv_text(TABLE),
    "padded-title.csv": "sep=;\nExport, May;;;\n;;;\n" + csv_text(TABLE, delimiter=";"),
    "empty-rows.csv": csv_text([HEADER, [], ROWS[0], [""] * 4, *ROWS[1:], []]),
    "shouting.csv": csv_text([[f" {x.upper().replace(' ', '_')} " for x in HEADER], *ROWS]),
    "index.csv": csv_text([["", *HEADER], *([i, *row] for i, row in enumerate(ROWS))]),
    "escaped.csv": csv_text(TABLE, doublequote=False, escapechar="\\", quoting=1),
    "lines.json": "\n\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
    "wrapped.json": json.dumps({"page": 1, "data": {"reviews": RECORDS}}),
    "joined.json": "\n".join(json.dumps(x, indent=2) for x in RECORDS),
    "book.xlsx": workbook([["Notes"]], [["Export"], [], *TABLE[:2]], [HEADER, *ROWS[1:]]),
    "table.parquet": parquet(),
}


@pytest.mark.parametrize("packing", ["", ".gz"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_reviews(tmp_path, name, packing):
    content = write(tmp_path / name, FORMS[name]).read_bytes()
    path = write(tmp_path / (name + packing), gzip.compress(content) if packing else content)
    found = [(x.row, x.summary, x.text, x.stars) for x in read(path).reviews]
    assert found == [(i, *row[:3]) for i, row in enumerate(ROWS)]
    assert texts(path) == [row[1] for row in ROWS]


def test_a_zipped_table(tmp_path):
    files = {"export/reviews.csv": csv_text(TABLE), "__MACOSX/._reviews.csv": "\0", "README": "x"}
    assert texts(write(tmp_path / "a.zip", zipped(files))) == [row[1] for row in ROWS]


@settings(max_examples=150)
@given(
    st.lists(st.text(st.sampled_from([*"ab ,;|\t\n\"'\\é’€"]), min_size=1), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_any_text_survives_csv(tmp_path_factory, cells, separator, encoding):
    rows = [["id", "text", "stars"], *([i, f"x{cell}", 5] for i, cell in enumerate(cells))]
    content = csv_text(rows, delimiter=separator).encode(encoding)
    assert texts(write(tmp_path_factory.getbasetemp() / "any.csv", content)) == [
        x[1] for x in rows[1:]
    ]


@given(st.text(st.characters(categories=["L", "S", "P"]), min_size=1))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, cell):
    path = write(tmp_path_factory.getbasetemp() / "utf8.csv", [["id", "text"], [1, cell]])
    assert texts(path) == [cell]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    content = "text,stars\n" + f"{'plain ' * 100},5\n" * 2000 + f"{'é’' * 400_000},1\n"
    assert texts(write(tmp_path / "a.csv", content.encode(encoding)))[-1] == "é’" * 400_000


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.tsv", 'text\tstars\n"Great\t5\nA 15"\t4\n', ['"Great', 'A 15"']),
        ("a.csv", 'text,stars\n"Great,5\nBad,1\n', ['"Great', "Bad"]),
        ("a.csv", "text\nGood, really\n\nBad\n\n", ["Good, really", "", "Bad"]),
        ("a.csv", "text,stars\nGood, really,5\nBad\n", ["", "Bad"]),
        (
            "a.txt",
            'Nice lens, body, and price\n\n"Bad\n[1] ok',
            ["Nice lens, body, and price", "", '"Bad', "[1] ok"],
        ),
        ("a.jsonl", '{"stars": 5}\n{"text": "a"\n[3]\n{"text": 12}\n', ["", "", "", "12"]),
        ("a.json", '[{"rating": 3, "reviews": [{"by": "Ann", "text": "Good"}]}]', ["Good"]),
        ("a.json", '{"comments": [{"by": "Ann", "text": ["It’s", "good"]}]}', ["It’s\ngood"]),
        ("a.json", '{"message": "OK", "data": [\n{"text": "a"},\n{"text": "b"}\n]}', ["a", "b"]),
        ("a.json", '{"Ann": {"text": "a"}, "Bob": {"text": "b"}}', ["a", "b"]),
        ("a.json", '{"text": {"0": "a", "1": "b"}, "stars": {"0": 1, "1": 5}}', ["a", "b"]),
        ("a.jsonl", '{"text": null, "notes": [{"text": "Sorry"}]}\n{"text": "a"}', ["", "a"]),
        ("a.jsonl", '{"stars": 1, "comments": [{"text": "Sorry"}]}\n{"text": "a"}', ["", "a"]),
        ("a.csv", "type,message\nquestion,a\nreview,b", ["a", "b"]),
        ("a.csv", "review\nGreat\nAwful\nText", ["Great", "Awful", "Text"]),
        ("a.csv", "Reviews\n\ntext\nGreat", ["Great"]),
        ("a.tsv", 'text\tstars\n"a\t5\nb"\t4\nc', ['"a', 'b"', "c"]),
        ("a.xlsx", workbook([["text", "stars"], ["Bad", 1, "call back"]]), ["Bad"]),
        ("a.json", '["Good", null, "Bad"]', ["Good", "", "Bad"]),
        ("a.json", '{"text": "Good", "replies": [{"text": "Thanks"}]}', ["Good"]),
        ("a.json", '{"feed": {"entry": [{"content": {"label": "Good"}}]}}', ["Good"]),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_untidy_files_keep_every_row(tmp_path, name, content, expected):
    assert texts(write(tmp_path / name, content)) == expected


REFUSED = {
    "empty.csv": ("\n \n", "is empty"),
    "cut.csv": ('text,stars\nGood,5\n"Bad, and\nworse', "line 3 has a quotation mark"),
    "bad-byte.csv": ("text\nIt’s a café\n".encode() + b"cut \xe2\x80", "bytes that are not"),
    "table.txt": ("name,rating,Meinung\nAnn,5,Good\nBob,1,Bad", "no text column"),
    "reply.csv": ("Reviews,Rating,Comments\nBad,1,Sorry", "could each be the text"),
    "twice.xlsx": (workbook(*[[["Comment", "Comment"], ["Bad", "Sorry"]]] * 2), "could each be"),
    "channel.csv": ("who,channel,Meinung\nAnn,Mail,a\nBob,Review,b", "no text column"),
    "cut.csv.gz": (gzip.compress(csv_text(TABLE).encode())[:-9], "cut off"),
    "cut.json": ('[{"text": "Good"}, {"te', "not valid JSON"),
    "cut.xlsx": (workbook(TABLE)[:-200], "cut off"),
    "cut.parquet": (parquet()[:-20], "as Parquet"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(99), "Save it as XLSX"),
    "picture.png": (b"\x89PNG\r\n" + bytes(99), "not text"),
    "page.html": ("<!DOCTYPE html><html>", "no format"),
    "long.csv": ("text\n" + "a" * 1_000_001, "limit of 1,000,000 characters"),
    "deep.json": ("[" * 101 + "]" * 101, "100 levels"),
    "deeper.jsonl": ('{"text": ' + "[" * 200_000 + "]" * 200_000 + "}", "100 levels"),
    "deep.xml": ("<sentences>" + "<a>" * 200, "100 levels"),
    "entities.xml": ('<!DOCTYPE a [<!ENTITY b "c">]><sentences>&b;</sentences>', "entities"),
    "huge.csv.gz": (gzip.compress(b"\n" * 2**20) * 300, "unpacks to more"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_cause(tmp_path, name):
    content, cause = REFUSED[name]
    with pytest.raises(SentimentError, match=cause):
        texts(write(tmp_path / name, content))


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_streaming_holds_little_of_the_file(tmp_path, name):
    line = f"{'word ' * 400},5\n" if name == "a.csv" else json.dumps({"text": "word " * 400}) + "\n"
    path = write(tmp_path / name, "text,stars\n" * (name == "a.csv") + line * 15_000)
    tracemalloc.start()
    count = sum(1 for _ in stream_texts(Data(str(path))))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 15_000
    assert peak < path.stat().st_size / 4
