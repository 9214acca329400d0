"""From mentions to the table, the files and the page. No model is needed."""

import csv
from datetime import date

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from sentiment.data.account import Account
from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE
from sentiment.data.review import Review
from sentiment.errors import SentimentError
from sentiment.summary import analysis, corpus, mentions, periods, tally
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.counts import Counts
from sentiment.summary.report import terminal
from sentiment.summary.report.folder import SummaryFolder
from tests.files import read

HOSTILE = '=1+1 </script><img src=x onerror="document.title=1">'


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def summary():
    """Thirty reviews praise the grip in 2023, and twenty blame it in 2024. Three name the bell."""
    reviews = [
        Review(
            i,
            f"😀 The grip is {'good' if i < 30 else 'bad'} &lt;script&gt;{i}. The bell is red.",
            stars=5 if i < 30 else 2,
            product="Plain" if i % 5 else HOSTILE,
        )
        for i in range(50)
    ]
    rows, found = corpus.prepare(reviews, Account()), []
    for row in rows:
        grip, bell = row.sentences
        polarity, whole = POSITIVE if row.unit < 30 else NEGATIVE, mentions.span(grip)
        found += [
            mentions.Mention(
                row,
                grip.passage,
                "grip",
                polarity,
                1,
                whole,
                whole,
                mentions.span(grip, 2, 3),
                "holds well" if row.unit < 30 else HOSTILE,
            )
        ] * 2
        if row.unit < 3:
            whole = mentions.span(bell)
            found += [
                mentions.Mention(
                    row, bell.passage, "bell", NEUTRAL, 1, whole, whole, mentions.span(bell, 1, 2)
                )
            ]
    days = {i: date(2023 + (i >= 30), 1 + i % 12, 1) for i in range(50)}
    return analysis.counted(rows, [Aspect("bell"), Aspect("grip")], found, days)


@pytest.fixture
def folder(summary, tmp_path):
    SummaryFolder(str(tmp_path), "", "").write(summary)
    return tmp_path


@given(st.integers(0, 500), st.integers(1, 500))
def test_the_interval_is_wilsons(positive, negative):
    wanted = binomtest(positive, positive + negative).proportion_ci(method="wilson")
    np.testing.assert_allclose(
        Counts(positive, negative, 7).interval, 2 * np.array(wanted) - 1, atol=1e-6
    )


def test_a_review_takes_the_side_of_most_of_its_mentions():
    def side(*said):
        return tally.deciding(
            [mentions.Mention(None, None, "", *x, 0, 0, 0) for x in said]
        ).polarity

    assert side((POSITIVE, 0.9), (NEGATIVE, 0.6), (NEGATIVE, 0.6)) == NEGATIVE
    assert side((NEUTRAL, 1), (NEUTRAL, 1), (POSITIVE, 0.6)) == POSITIVE
    assert side((POSITIVE, 0.6), (NEGATIVE, 0.7)) == NEGATIVE


def test_reasons_count_reviews_and_not_mentions(folder):
    assert [list(x.values())[:4] for x in table(folder / "reasons.csv")] == [
        ["grip", "negative", f"'{HOSTILE}", "20"],
        ["grip", "positive", "holds well", "30"],
    ]


def test_opinions_that_disagree_with_the_stars_are_the_first_thing_said(summary):
    flipped = [x._replace(polarity=POSITIVE - x.polarity) for x in summary.mentions]
    assert "disagree" not in terminal.text(summary)
    assert terminal.text(summary._replace(mentions=flipped)).startswith(
        "Warning: the opinions disagree"
    )


def test_what_the_table_leaves_out_is_counted(summary):
    complaints = [x for x in summary.mentions[::-2] if x.polarity == NEGATIVE]
    rest = summary._replace(on_the_whole=complaints[:3] * 2, on_other_things=complaints[:5])
    assert "0 positive and 3 negative" in rest.remainder[0]
    assert "Of the 25 particular complaints, 20% fall under no aspect" in rest.remainder[1]


def test_summary_csv(folder):
    grip, bell, plain, _, hostile, _ = table(folder / "summary.csv")
    assert list(grip.values()) == [
        *("", "grip", "50", "30", "20", "0", "0.2", "-0.0764", "0.4478"),
        *("", "2.0", "3.0", "1.2", "falling", "0.4", ""),
    ]
    assert (bell["neutral"], bell["score"], bell["too_few"], bell["trend"]) == ("3", "", "yes", "")
    assert (plain["product"], plain["reviews"]) == ("Plain", "40")
    assert hostile["product"] == f"'{HOSTILE}"


def test_the_trend_adds_up_to_the_table(folder):
    own = [x for x in table(folder / "trend.csv") if (x["product"], x["aspect"]) == ("", "grip")]
    assert [(x["period"], x["score"]) for x in own] == [
        *(("2023 H1", "1.0"), ("2023 H2", "1.0"), ("2024 H1", "-1.0"), ("2024 H2", "-1.0"))
    ]
    assert sum(int(x["reviews"]) for x in own) == 50


def test_the_labels_are_a_table_to_train_on(folder):
    reviews = read(folder / "labels.csv", "aspects").reviews
    assert [x.aspects for x in reviews[:2]] == [{"grip": "positive"}, {"bell": "neutral"}]
    assert reviews[0].review_number == reviews[1].review_number != reviews[2].review_number
    assert any(not x.aspects for x in reviews)


def test_files_that_a_user_changed_are_kept(folder, summary):
    for name in ("aspects.csv", "labels.csv"):
        (folder / name).write_text(f"my {name}")
    SummaryFolder(str(folder), "", str(folder / "aspects.csv")).write(summary)
    assert (folder / "aspects.csv").read_text() == "my aspects.csv"
    SummaryFolder(str(folder), "", "").write(summary)
    assert {x.name: x.read_text() for x in folder.glob("*kept*")} == {
        "aspects.kept-1.csv": "my aspects.csv",
        "labels.kept-1.csv": "my labels.csv",
    }
    with pytest.raises(SentimentError, match="write over"):
        SummaryFolder(str(folder), str(folder / "labels.csv"), "")


def test_a_stray_date_does_not_stretch_the_periods():
    days = [date(2014, 1, 1), *(date(2024, 1 + i % 12, 1) for i in range(100))]
    found = periods.covering(days)
    assert [x.name for x in found] == ["Up to 2024 Q1", "2024 Q2", "2024 Q3", "2024 Q4"]
    assert periods.numbers({7: days[0]}, found) == {7: 0}


def test_a_short_export_is_counted_in_weeks_that_end_on_its_last_day():
    found = periods.covering([date(2024, 5, 1 + i % 20) for i in range(200)])
    assert [x.name for x in found] == [f"Week of 2024-{x}" for x in ("04-30", "05-07", "05-14")]


def test_the_workbook_holds_the_tables_with_text_as_text(folder):
    book = openpyxl.load_workbook(folder / "report.xlsx")
    assert {x.data_type for sheet in book for row in sheet.iter_rows() for x in row} == {"s", "n"}
    header, *rows = book["summary"].values
    assert [list(header), len(rows)] == [list(table(folder / "summary.csv")[0]), 6]
    assert rows[4][:3] == (HOSTILE, "grip", 10)
    assert book["mentions"].max_row - 1 == len(table(folder / "mentions.csv"))
