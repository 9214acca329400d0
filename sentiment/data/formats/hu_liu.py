"""Hu and Liu's annotated reviews: `size[+2], lens[-1][u]##A sentence.`, and `[t]` before a title.

Each sentence is a row. A table of terms maps its features onto aspects.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from sentiment.data import column_names, columns, plurals, text, values
from sentiment.data.formats import delimited
from sentiment.data.formats.table import Broken, Options, Rank, Table
from sentiment.data.source import Source, open_source
from sentiment.errors import SentimentError

RANK = Rank.MARKED_TEXT
CAMERA_ASPECTS = Path(__file__).parents[1] / "camera_aspects.csv"

# The brackets are often mistyped: [+1}, {+1], [+], [2], [-3[p], connection+3].
_STRENGTH = re.compile(r"[\[{]\s?([+-]\d?|\d)\s?[\]}\[]?|([+-]\d)\]")
_REMARK = re.compile(r"\[(?:[a-z]{1,2})\]|^[a-z]{1,2}\]")
_ANNOTATED = re.compile(r"\s*(\[t\]|##|[^#]{0,300}[\]}][\s,]*##)")


class Sentence(NamedTuple):
    text: str
    features: list[tuple[str, int]]  # each term, with its strength from -3 to 3
    review: int  # in files without [t] marks, each sentence is a review


def matches(source: Source, options: Options) -> bool:
    lines = [x for x in source.head.splitlines()[:200] if x.strip() and not x.startswith("*")]
    return sum(bool(_ANNOTATED.match(line[:400])) for line in lines) > 0.7 * len(lines)


def read(source: Source, options: Options) -> Table:
    terms = _terms(options.aspect_table)
    aspects = sorted(set(terms.values()))

    def row(sentence: Sentence) -> list[str]:
        totals: Counter[str] = Counter()
        for feature, strength in sentence.features:
            if aspect := _aspect_of(feature, terms):
                totals[aspect] += strength
        cells = [_polarity(totals[name]) if name in totals else "" for name in aspects]
        return [sentence.text, source.stem, f"{source.stem} {sentence.review}", *cells]

    header = ["text", "product", "review_number", *(f"aspect_{name}" for name in aspects)]
    return Table(header, map(row, sentences(source)))


def sentences(source: Source) -> Iterator[Sentence]:
    # One of the published files has a single mark, above all its reviews.
    review, has_marks = 0, sum("[t]" in line for line in source.lines()) > 1
    for line in map(str.strip, source.lines()):
        if "[t]" in line and "##" not in line:
            review += 1
        elif line and not (line.startswith("*") and "##" not in line):
            tags, sentence = _tags_and_sentence(line)
            review += not has_marks
            yield Sentence(sentence.strip(), _features(tags), review)


def _tags_and_sentence(line: str) -> tuple[str, str]:
    if "##" in line:
        tags, _, sentence = line.partition("##")
        return tags, sentence
    # A few lines have one # or none.
    tagged = re.match(r"(?:[^\[#]{1,60}\[[+-]?\d?\](?:\[[a-z]{1,2}\]){0,5}){0,20}#?", line)
    return (tagged[0], line[tagged.end() :]) if tagged else ("", line)


def _features(tags: str) -> list[tuple[str, int]]:
    found, start = [], 0
    for tag in _STRENGTH.finditer(tags):
        term = _REMARK.sub("", tags[start : tag.start()]).split(",")[-1].strip().lower()
        strength, start = tag[1] or tag[2], tag.end()
        if term:
            found.append((term, int(strength + "1" if strength in "+-" else strength)))
    return found


def _polarity(total: int) -> str:
    return values.POSITIVE if total > 0 else values.NEGATIVE if total < 0 else values.CONFLICT


def _aspect_of(feature: str, terms: Mapping[str, str]) -> str | None:
    """By the longest term in the feature, and of those the first: "battery size" is battery."""
    words = _singular(feature)
    for length in range(min(len(words), 5), 0, -1):
        for start in range(len(words) - length + 1):
            if aspect := terms.get(" ".join(words[start : start + length])):
                return aspect
    return None


def _singular(phrase: str) -> list[str]:
    return list(map(plurals.singular, text.words(phrase)))


def _terms(path: str) -> dict[str, str]:
    source = open_source(path) if path else Source(CAMERA_ASPECTS)
    names = {"text": "term", "label": "aspect"}
    if not source.head.strip():
        raise SentimentError(
            f"The aspect table {source} is empty. Give it columns term and aspect."
        )
    table = delimited.read(source, Options(names))
    term, aspect = columns.choose(table.header, [], names, names, str(source)).roles.values()
    terms = {}
    for number, row in enumerate(table.rows):
        if isinstance(row, Broken) or not (row[term].strip() and row[aspect].strip()):
            raise SentimentError(
                f"Data row {number} of {source} must hold one term and one aspect."
            )
        terms[" ".join(_singular(row[term]))] = column_names.aspect_name(row[aspect])
    return terms
