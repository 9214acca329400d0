"""What to fix first, and what customers like most: a few reasons, from several aspects."""

from collections import Counter
from collections.abc import Sequence

from sentiment.data.labels import NEGATIVE
from sentiment.summary.tally import Line, Reason

SHOWN, FROM_ONE_ASPECT = 5, 2
LEAST_GAP = 0.25  # in stars; a smaller one gives a complaint no place before commoner ones


def ranked(lines: Sequence[Line], polarity: int) -> list[tuple[str, Reason]]:
    """Complaints by the stars at stake, and otherwise by their number of reviews."""

    def order(found: tuple[str, Reason]) -> tuple:
        aspect, (_, name, units, stars, _) = found
        matters = polarity == NEGATIVE and stars is not None and stars.gap >= LEAST_GAP
        return -round(stars.at_stake, 6) if stars and matters else 0, -len(units), aspect, name

    reasons = [(x.aspect, y) for x in lines for y in x.reasons if y.polarity == polarity]
    repeated = [x for x in reasons if len(x[1].units) > 1]
    result, taken = [], Counter[str]()
    for aspect, reason in sorted(repeated or reasons, key=order):
        taken[aspect] += 1
        result += [(aspect, reason)] * (taken[aspect] <= FROM_ONE_ASPECT)
    return result[:SHOWN]
