"""The report's page, in a browser."""

import re
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from sentiment.summary import analysis, corrections
from sentiment.summary.report import page as report_page
from sentiment.summary.report import page_data, tables
from tests.findings import HOSTILE, findings

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def summary():
    return findings()


@pytest.fixture(scope="module")
def address(summary, tmp_path_factory):
    report_page.write(path := tmp_path_factory.mktemp("report") / "report.html", summary)
    return path.as_uri()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, address):
    """It fails a test in which the script throws, or the page asks for anything."""
    own, events = browser.new_page(offline=True), []
    own.on("pageerror", lambda error: events.append(error))
    own.on("request", lambda x: x.url.partition("#")[0].endswith(".html") or events.append(x.url))
    own.goto(address)
    yield own
    assert (events, own.locator("img").count()) == ([], 0)
    own.close()


def names(page):
    return page.locator("tr.line th").all_inner_texts()


def aspect(page, name):
    return page.locator("tr.line").get_by_role("button", name=name)


def assert_equal_to_the_files(page, summary):
    figures = page.evaluate(
        """() => {
        const about = x => [x.scope.split?.name ?? "", x.scope.value ?? "", data.aspects[x.aspect]];
        const scopes = [figures.overall, ...figures.groups];
        const first = ranked(figures.overall, NEGATIVE);
        const numbers = x => [...x.counts, x.score, x.low, x.high, x.stars?.mean, x.stars?.atStake];
        return {
          lines: scopes.flatMap(scope =>
            scope.lines.filter(x => x.size).map(x => [about({ scope, ...x }), numbers(x)])),
          reasons: figures.overall.lines.flatMap(x =>
            x.reasons.map(y => [x.name, y.name, y.reviews.length])),
          first: first.map(x => x.name),
          changes: figures.changed.map(x => [[...about(x), x.reason], [otherShare(x), share(x)]]),
          different: figures.different.map(about) } }"""
    )
    columns = "negative neutral positive score low high complaint_stars stars_at_stake"
    rows = [*tables.summary_rows(summary), *tables.segment_rows(summary)]

    def about(x):
        return (
            x.get("column", "product" * bool(x["product"])),
            x.get("value", x["product"]),
            x["aspect"],
        )

    assert {tuple(x): y for x, y in figures["lines"]} == {
        about(x): pytest.approx([x[y] for y in columns.split()]) for x in rows if x["reviews"]
    }
    assert {*map(tuple, figures["different"])} == {about(x) for x in rows if x["differs"]}
    assert {tuple(x): y for x, y in figures["changes"]} == {
        (x["column"], x["value"], x["aspect"], x["reason"]): pytest.approx(
            [x["before"], x["after"]]
        )
        for x in tables.change_rows(summary)
    }
    reasons = list(tables.reason_rows(summary))
    assert sorted(figures["reasons"]) == sorted(
        [x["aspect"], x["reason"], x["reviews"]] for x in reasons
    )
    first = sorted(
        (x["rank"], x["reason"]) for x in reasons if x["rank"] and x["polarity"] == "negative"
    )
    assert figures["first"] == [x for _, x in first]


def test_its_figures_are_those_of_the_files(page, summary):
    assert summary.changes
    assert_equal_to_the_files(page, summary)


def test_every_figure_obeys_the_filters(page, summary):
    page.get_by_label("Country", exact=True).select_option("NZ")
    page.locator("#filters").get_by_label("Stars").select_option("1 or 2")
    page.get_by_label("From").fill("2024-01-02")
    kept = [
        x
        for x in summary.rows
        if x.review.groups[1] == "NZ"
        and x.review.stars < 3
        and str(summary.days[x.review.row]) > "2024-01-01"
    ]
    days = {x.review.row: summary.days[x.review.row] for x in kept}
    said = [x for x in summary.mentions if x.row.review.row in days]
    own = analysis.counted(kept, summary.aspects, said, days, summary.by)
    mean = sum(x.review.stars for x in kept) / len(kept)
    expect(page.locator("#totals")).to_contain_text(
        f"{len(kept)} of 1,500 reviews · {mean:.2f} stars"
    )
    line = own.scopes[0].lines[0]
    assert page.locator("tr.line").first.inner_text().split()[:2] == [
        "Login",
        str(line.counts.reviews),
    ]
    assert f"({len(line.reasons[0].units)})" in page.locator("#priorities li").first.inner_text()
    expect(page.locator("#groups option", has_text="country")).to_have_count(0)
    page.get_by_role("button", name="Clear").click()
    assert_equal_to_the_files(page, summary)


def test_it_opens_with_what_to_fix_and_leads_to_the_reviews(page, summary):
    first = page.locator("#priorities .negative li").first
    assert re.search(
        r"Login: logs me out\s+\d\.\d% of reviews \(\d+\) · they give 1\.\d★", first.inner_text()
    )
    first.locator(".title").click()
    expect(page.locator(".reasons [aria-pressed=true]")).to_contain_text("Logs me out")
    page.locator(".of-negative blockquote button").first.click()
    window = page.get_by_role("dialog")
    trip = int(re.search(r"trip (\d+)", window.inner_text())[1])
    expect(window.get_by_role("heading").first).to_contain_text(f"Row {trip + 2}")
    expect(window.locator("mark.negative").first).to_contain_text("The login is as it is <script>.")
    page.keyboard.press("Escape")
    expect(page.locator(".of-negative blockquote button").first).to_be_focused()


def test_search(page):
    page.get_by_label("Search").fill('"TRIP 1234."')
    expect(page.locator("#totals")).to_contain_text("1 of 1,500")
    expect(page.locator("#reviews blockquote")).to_contain_text("Open row 1236")
    page.get_by_label("Search").fill("nowhere")
    expect(page.locator("#reviews")).to_contain_text("No review matches")


def test_a_search_finds_words_from_their_start(page):
    def finds(typed, text):
        return page.evaluate("([x, y]) => wordPattern(x).test(y)", [typed, text])

    assert all(finds(*x) for x in [("ad", "the ads"), ("crash", "it crashes"), ("$5 (", "a $5 (x")])
    assert not any(finds(*x) for x in [("ad", "adult"), ("ai", "wait"), ("a.c", "abc")])


def test_changes_and_two_groups_side_by_side(page):
    rising = page.locator("#changes li", has_text="code never comes")
    assert re.search(
        r"Rising.*Version 3\.10: from \d\.\d% to \d\d%", rising.inner_text(), re.DOTALL
    )
    page.get_by_label("Split by").select_option("version")
    page.get_by_label("A: ").select_option("3.1")
    page.get_by_label("B: ").select_option("3.10")
    expect(page.locator("#pair b")).to_have_count(0)
    page.get_by_label("From").fill("2024-12-01")
    expect(page.locator("#pair tr:has(b) th")).to_have_text(["Login"])
    expect(page.locator("#pair tr:has(b) td").nth(1)).to_contain_text("▲")
    expect(page.locator(".each tbody tr", has_text="▲ More on login")).to_contain_text("3.10")


def test_reloading_going_back_and_the_link_give_the_same_view(page, browser):
    page.get_by_label("Product", exact=True).select_option(HOSTILE)
    aspect(page, "Maps").click()
    seen, link = page.inner_text("body"), page.url
    page.reload()
    assert page.inner_text("body") == seen
    aspect(page, "Price").click()
    page.go_back()
    expect(aspect(page, "Maps")).to_have_attribute("aria-expanded", "true")
    assert page.inner_text("body") == seen
    other = browser.new_page()
    other.goto(link)
    assert other.inner_text("body") == seen


def test_sorting(page):
    aspect(page, "Maps").click()
    stars = page.locator("#aspects thead").get_by_role("button", name="Stars")
    for order in ("ascending", "descending"):
        stars.press("Enter")
        shown = [float(x[:-1]) for x in page.locator("tr.line td", has_text="★").all_inner_texts()]
        assert shown == sorted(shown, reverse=order == "descending") != shown[::-1]
        expect(page.locator("[aria-sort]")).to_have_attribute("aria-sort", order)
        expect(stars).to_be_focused()
        expect(aspect(page, "Maps")).to_have_attribute("aria-expanded", "true")
    for wanted in (["Maps", "Login", "Price", "Sound"], ["Price", "Login", "Maps", "Sound"]):
        page.get_by_role("button", name="Net score").click()
        assert names(page) == wanted


def test_the_trend_is_labelled(page):
    aspect(page, "Login").click()
    said = page.locator("figure").text_content()
    assert all(
        x in said
        for x in (
            "Login, over time",
            "Complain",
            "Praise",
            "Share of reviews",
            "Date of",
            "2024-12",
        )
    )


@pytest.mark.parametrize("width", [320, 360, 667, 900])
def test_narrow_screens(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    aspect(page, "Maps").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("tr.line").first.locator(".count:visible").count() == 3
    assert page.locator(".bar").first.bounding_box()["width"] > 100


def test_it_prints_whole(page):
    page.get_by_label("Split by").select_option("product")
    expect(page.locator(".each tbody tr:visible")).to_have_count(8)
    page.set_viewport_size({"width": 700, "height": 900})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".each tbody tr:visible")).to_have_count(31 + 3 + 2)
    expect(page.locator("figure:visible")).to_have_count(4)
    expect(page.locator("td.trend svg:visible")).to_have_count(4)
    edges = page.locator("main *").evaluate_all("x => x.map(y => y.getBoundingClientRect().right)")
    assert max(edges) <= 700


def test_a_correction_counts_at_once_survives_a_reload_and_is_saved(page, summary, tmp_path):
    page.locator("#priorities .negative blockquote button").first.click()
    own = page.locator("fieldset", has_text="login").first
    own.get_by_label("Aspect").select_option("Sound")
    page.reload()
    page.get_by_role("button", name="Close").click()
    assert page.locator("tr.line", has_text="Sound").locator("td.negative").inner_text() == "1"
    with page.expect_download() as download:
        page.get_by_role("button", name="Save corrections.csv").click()
    download.value.save_as(tmp_path / "corrections.csv")
    (saved,) = corrections.read([str(tmp_path / "corrections.csv")])
    assert (saved.aspect, saved.polarity, saved.found) == ("sound", "negative", "login: negative")
    assert [x.aspect for x in summary.mentions if x.id == saved.id] == ["login"]


@pytest.mark.parametrize("view", ["aspect=login&reason=quick", "review=3"])
def test_an_accessibility_checker_finds_nothing(page, address, view):
    page.goto(f"{address}#{view}")
    assert [(x["id"], x["nodes"][0]["html"]) for x in Axe().run(page).response["violations"]] == []


def test_a_large_export_keeps_its_counts_and_says_what_is_left_out(
    page, summary, tmp_path, monkeypatch
):
    monkeypatch.setattr(page_data, "TEXT_BUDGET", 20_000)
    report_page.write(tmp_path / "report.html", summary)
    page.goto(f"{(tmp_path / 'report.html').as_uri()}#aspect=maps")
    expect(page.locator(".note", has_text="leaves out the words of 1,")).to_be_visible()
    assert page.locator("#priorities li").count() == page.locator("#priorities blockquote").count()
    assert_equal_to_the_files(page, summary)
