"""What to fix first, and what customers like most: a few reasons, from several aspects."""

from collections import Counter

from sentiment.data.labels import NEGATIVE
from sentiment.summary.findings import Findings
from sentiment.summary.tally import Reason

SHOWN, FROM_ONE_ASPECT = 5, 2
_LEAST_GAP = 0.25  # in stars; a smaller one gives a complaint no place before commoner ones


def least_gap(summary: Findings) -> float:
    """Stars that disagree with the opinions rank nothing: no gap is as wide as 5."""
    return 5 if summary.warning else _LEAST_GAP


def ranked(summary: Findings, polarity: int) -> list[tuple[str, Reason]]:
    """Complaints by the stars at stake, and otherwise by their number of reviews."""
    lines, least = summary.scopes[0].lines, least_gap(summary)

    def order(found: tuple[str, Reason]) -> tuple:
        aspect, (_, name, units, stars, _) = found
        matters = polarity == NEGATIVE and stars is not None and stars.gap >= least
        return -round(stars.at_stake, 6) if stars and matters else 0, -len(units), aspect, name

    reasons = [(x.aspect, y) for x in lines for y in x.reasons if y.polarity == polarity]
    repeated = [x for x in reasons if len(x[1].units) > 1]
    result, taken = [], Counter[str]()
    for aspect, reason in sorted(repeated or reasons, key=order):
        taken[aspect] += 1
        result += [(aspect, reason)] * (taken[aspect] <= FROM_ONE_ASPECT)
    return result[:SHOWN]
