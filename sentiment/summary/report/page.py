"""A summary as one page. Its script draws the tables from the data that is gathered here."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import jinja2

from sentiment.data import text
from sentiment.data.labels import NAMES, NEGATIVE, NEUTRAL, POSITIVE
from sentiment.data.public import SAMPLE_NOTICE
from sentiment.runtime.output import written_whole
from sentiment.summary import corpus, tally
from sentiment.summary.counts import FEWEST_OPINIONS, Counts
from sentiment.summary.findings import Findings
from sentiment.summary.mentions import Mention
from sentiment.summary.report import tables

# For each aspect and polarity, over all reviews and for each product. They bound the page's size.
_QUOTES, _QUOTES_IN_ALL = 100, 30_000
_QUOTE_CHARACTERS = 600
_REASONS = 8
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
)


def write(path: Path, summary: Findings) -> None:
    scopes = tally.scopes(summary.rows)
    product_lines = sum(bool(line.product) for line in summary.lines)
    for_product = min(_QUOTES, max(2, _QUOTES_IN_ALL // (3 * product_lines or 1)))
    lines: dict[str, list[dict[str, Any]]] = {product: [] for product in scopes}
    for line in summary.lines:
        lines[line.product].append(_line(line, for_product if line.product else _QUOTES))
    data = {
        "scopes": [{"name": x, "reviews": len(scopes[x]), "lines": lines[x]} for x in scopes],
        "aliases": [[name, [x for x in aliases if x != name]] for name, aliases in summary.aspects],
        "periods": [period.name for period in summary.periods],
        "fewest": FEWEST_OPINIONS,
        "tellsNeutral": summary.tells_neutral,
    }
    page = _TEMPLATES.get_template("summary.html").render(
        summary=summary,
        data=data,
        notes=[*filter(None, [summary.warning]), *summary.notes]
        + [SAMPLE_NOTICE] * (not summary.source),
        reviews=len(scopes[""]),
        products=len(scopes) - 1,
        foreign=summary.account.left_out[corpus.NOT_ENGLISH],
        agreement=summary.agreement_with_stars,
        plain_table=tables.for_terminal(summary),
    )
    with written_whole(path) as file:
        file.write(page)


def _counts(counts: Counts) -> dict[str, Any]:
    low, high = (round(x, 4) for x in counts.interval)
    score = counts.score and round(counts.score, 4)
    return {**counts._asdict(), "score": score, "low": low, "high": high, "few": counts.is_too_few}


def _line(line: tally.Line, most_quotes: int) -> dict[str, Any]:
    quotes = {
        name: [_quote(x) for x in [x for x in line.quotes if x.polarity == polarity][:most_quotes]]
        for name, polarity in (("negative", NEGATIVE), ("positive", POSITIVE), ("neutral", NEUTRAL))
    }
    return {
        "aspect": line.aspect,
        **_counts(line.counts),
        "stars": line.stars and {name: round(x, 4) for name, x in line.stars._asdict().items()},
        "direction": line.trend and line.trend.direction,
        "course": line.trend and [x[:2] for x in line.trend.counts],
        "quotes": quotes,
        "reasons": {
            NAMES[side]: [
                [x.name, x.reviews, _quote(x.quote)] for x in line.reasons if x.polarity == side
            ][: min(most_quotes, _REASONS)]
            for side in (NEGATIVE, POSITIVE)
        },
    }


def _quote(mention: Mention) -> list[Any]:
    """Its text in five parts: the term, within the phrase, within the sentence."""
    review, (start, end) = mention.row.review, mention.sentence
    cuts = start, mention.quote[0], *mention.term, mention.quote[1], end
    parts = [text.located(mention.passage.text[a:b]).text for a, b in pairwise(cuts)]
    short = [x if len(x) <= _QUOTE_CHARACTERS else f"{x[:_QUOTE_CHARACTERS]}…" for x in parts]
    return [short, review.row, review.stars, review.product]
