"""What to fix first, what is changing, and for whom."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from sentiment.summary import significance
from sentiment.summary.report import tables, terminal
from tests.findings import PLANTED, findings


@pytest.fixture(scope="module")
def summary():
    return findings()


@given(st.lists(st.tuples(*[st.integers(5, 60)] * 4), min_size=1, max_size=4))
def test_a_difference_is_clear_by_fishers_test_over_all_pairs(cells):
    def p(a, b, c, d):
        return 2 * min(fisher_exact([[a, b], [c, d]], side).pvalue for side in ("less", "greater"))

    pairs = [significance.Shares(a, a + b, c, c + d) for a, b, c, d in cells]
    assert significance.are_clear(pairs) == [p(*x) < 0.02 / len(cells) for x in cells]


def test_a_planted_complaint_is_named_as_rising_and_in_its_version(summary):
    changes = [x for x in tables.change_rows(summary) if x["reason"]]
    assert {(x["aspect"], x["reason"], x["change"], x["since"]) for x in changes} == {
        (*PLANTED, "rising", "2024-12")
    }
    (own,) = (x for x in changes if x["column"] == "version")
    assert own["value"] == "3.10"
    assert own["before"] < 0.06 < 0.4 < own["after"]
    assert "code never comes (version 3.10)" in terminal.text(summary)


def test_shuffled_dates_and_groups_seldom_mark_anything():
    runs = (findings(400, seed, products=3, is_shuffled=True) for seed in range(40))
    assert sum(bool(x.changes or x.differences) for x in runs) <= 2


def test_the_first_things_to_fix_cost_stars_and_come_from_several_aspects(summary):
    ranked = [x for x in tables.reason_rows(summary) if x["rank"] and x["polarity"] == "negative"]
    assert [x["aspect"] for x in sorted(ranked, key=lambda x: x["rank"])] == [
        *("login", "login", "price", "maps")
    ]


def test_the_segments_add_up_to_the_table(summary):
    total = next(tables.summary_rows(summary))
    own = [x for x in tables.segment_rows(summary) if x["aspect"] == total["aspect"]]
    for column in ("version", "country"):
        assert sum(x["negative"] for x in own if x["column"] == column) == total["negative"]
    assert {x["value"] for x in own} == {"3.1", "3.10", "2.9", "NZ", "UK"}
