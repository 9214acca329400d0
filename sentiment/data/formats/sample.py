"""The embedded sample, whose reviews are lists of sentences with their own aspect labels."""

import json
from collections.abc import Iterator

from sentiment.data.formats.table import Options, Rank, Table, from_records
from sentiment.data.public import SAMPLE
from sentiment.data.source import Source

RANK = Rank.BINARY  # asked before the reader of JSON lines


def matches(source: Source, options: Options) -> bool:
    return source.path == SAMPLE


def read(source: Source, options: Options) -> Table:
    def records() -> Iterator[dict[str, object]]:
        for number, review in enumerate(map(json.loads, source.lines())):
            sentences = review.pop("sentences")
            if not options.for_aspects:
                yield {**review, "text": " ".join(sentence for sentence, _ in sentences)}
                continue
            for sentence, aspects in sentences:
                labels = {f"aspect_{name}": polarity for name, polarity in aspects.items()}
                yield {"text": sentence, "review_number": number, **labels}

    return from_records(records)
