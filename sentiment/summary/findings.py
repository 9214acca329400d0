"""What a summary found."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from sentiment.data.account import Account
from sentiment.data.labels import NEGATIVE, POSITIVE
from sentiment.summary import tally
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.contrasts import Contrast, latest_start
from sentiment.summary.corpus import Row
from sentiment.summary.corrections import Correction
from sentiment.summary.counts import Counts
from sentiment.summary.mentions import Mention
from sentiment.summary.periods import Period

# How much more of the opinions must be praise in the best-rated reviews than in the worst-rated.
_LEAST_AGREEMENT = 0.25


class Findings(NamedTuple):
    source: str  # the file's name, or nothing for the embedded sample
    account: Account
    rows: list[Row]
    aspects: list[Aspect]  # the most mentioned first
    mentions: list[Mention]
    scopes: list[tally.Scope]  # all reviews first
    days: dict[int, date]  # by row
    periods: list[Period]
    changes: list[Contrast]
    differences: list[Contrast]
    by_trained_model: bool
    tells_neutral: bool
    notes: list[str]
    on_the_whole: tuple[Mention, ...] = ()  # general praise and anger
    on_other_things: tuple[Mention, ...] = ()  # particular opinions that fit no aspect
    by: Sequence[str] = ()  # the columns of each review's groups
    corrections: Sequence[Correction] = ()

    @property
    def latest(self) -> str:
        """The name of the period from which changes are counted."""
        start = latest_start(self.scopes[0].periods)
        return "" if start is None else self.periods[start].name

    @property
    def agreement_with_stars(self) -> tuple[float, float] | None:
        """The positive share of opinions in the best-rated reviews, and in the worst-rated."""
        counts = Counter(
            (stars > 3, x.polarity)
            for x in (*self.mentions, *self.on_the_whole, *self.on_other_things)
            if (stars := x.row.review.stars) is not None and not 2 < stars < 4.5
        )
        best, worst = (Counts(counts[x, POSITIVE], counts[x, NEGATIVE], 0) for x in (True, False))
        if best.is_too_few or worst.is_too_few:
            return None
        return best.positive / best.opinions, worst.positive / worst.opinions

    @property
    def warning(self) -> str:
        best, worst = self.agreement_with_stars or (1, 0)
        if best - worst >= _LEAST_AGREEMENT:
            return ""
        return (
            f"Warning: the opinions disagree with the stars. {best:.0%} are positive in 5-star "
            f"reviews, and {worst:.0%} in those with 1 or 2. Check the columns and the scale, and "
            "read the quotes before you trust this summary."
        )

    @property
    def remainder(self) -> list[str]:
        """Sentences on the opinions that the table does not hold."""
        if self.by_trained_model:
            return []
        whole = Counts.of(x.polarity for x in tally.by_review(self.on_the_whole))
        said = [
            f"Verdicts on the whole, counted apart: {whole.positive:,} positive and "
            f"{whole.negative:,} negative reviews."
        ]
        counted, other = (
            len({(x.row.unit, x.passage.column, x.quote) for x in found if x.polarity == NEGATIVE})
            for found in (self.mentions, self.on_other_things)
        )
        if total := counted + other:
            said.append(
                f"Of the {total:,} particular complaints, {other / total:.0%} fall under no aspect."
            )
        return said
