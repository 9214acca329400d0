"""The XML of SemEval 2014 to 2016 and of MAMS: sentences with a polarity for each category."""

import io
import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError

import defusedxml.ElementTree
from defusedxml import DefusedXmlException

from sentiment.data import limits, values
from sentiment.data.formats.table import Options, Rank, Table, from_records
from sentiment.data.source import Source
from sentiment.errors import SentimentError

RANK = Rank.MARKED_TEXT


def matches(source: Source, options: Options) -> bool:
    return source.head.lstrip().startswith("<") and bool(
        re.search(r"<sentences?[\s>]", source.head)
    )


def read(source: Source, options: Options) -> Table:
    records = list(_records(_root(source), source.stem))
    return from_records(lambda: records)


def _root(source: Source) -> Element:
    depth = 0
    try:
        events = defusedxml.ElementTree.iterparse(
            io.StringIO(source.read().lstrip()), ("start", "end")
        )
        for event, _ in events:
            depth += 1 if event == "start" else -1
            limits.check(depth, limits.NESTING, f"The nesting of {source}", "levels")
    except DefusedXmlException:
        raise SentimentError(
            f"{source} declares XML entities, which are never expanded. Remove its DOCTYPE."
        ) from None
    except ParseError as error:
        raise SentimentError(f"{source} is not valid XML: {error}.") from None
    root: Element = events.root
    return root


def _records(root: Element, file: str) -> Iterator[dict[str, str]]:
    reviews = root.findall("Review")
    for number, review in enumerate(reviews):
        sentences = list(review.iter("sentence"))
        if review.find("Opinions") is not None:  # 2016 also labels whole reviews
            yield _record(
                " ".join(x.findtext("text", "") for x in sentences), review.iter("Opinion")
            )
            continue
        for sentence in sentences:
            record = _record(sentence.findtext("text", ""), sentence.iter("Opinion"))
            yield {**record, "review_number": f"{file} {number}"}
    for sentence in [] if reviews else root.iter("sentence"):
        yield _record(sentence.findtext("text", ""), sentence.iter("aspectCategory"))


def _record(text: str, opinions: Iterable[Element]) -> dict[str, str]:
    polarities: dict[str, set[str]] = {}
    for opinion in opinions:
        if (category := opinion.get("category")) and (polarity := opinion.get("polarity")):
            polarities.setdefault(f"aspect_{category.lower()}", set()).add(polarity)
    return {"text": text, **{name: _combined(found) for name, found in polarities.items()}}


def _combined(polarities: set[str]) -> str:
    """An opinion outweighs a neutral mention, and opposite opinions conflict."""
    opinions = polarities - {values.NEUTRAL} or polarities
    return opinions.pop() if len(opinions) == 1 else values.CONFLICT
