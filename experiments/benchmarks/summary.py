"""How fast reviews are summarised, and how much of that a second run with other aspects reuses."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from experiments.benchmarks.timing import once
from sentiment.settings import Data
from sentiment.summary import analysis
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.findings import Findings
from sentiment.summary.report.folder import SummaryFolder


def lines(data: Data) -> Iterator[str]:
    """Each is timed once, from reading the file to writing the report."""
    summaries: list[Findings] = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = SummaryFolder(str(Path(temporary, "report")), data.path, "")

        def run(aspects: list[Aspect]) -> None:
            summaries.append(
                analysis.analyse(analysis.Request(data, aspects, memories=folder.memories))
            )
            folder.write(summaries[-1])

        first = once(lambda: run([]))
        reviews, (a, *rest) = summaries[0].account.read, summaries.pop().aspects
        # As a user would edit them: one renamed, and the last one removed.
        second = once(lambda: run([a._replace(name=f"the {a.name}"), *rest[:-1]]))
    yield f"Summary of {reviews:,} reviews"
    yield f"  reviews a second: {reviews / first.wall:.1f}"
    yield f"  again with edited aspects: {first.wall / second.wall:.0f} times as fast"
