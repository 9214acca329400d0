"""What a summary found."""

from typing import NamedTuple

from sentiment.data.account import Account
from sentiment.summary import tally, trend
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.corpus import Row
from sentiment.summary.mentions import Mention


class Findings(NamedTuple):
    source: str  # the file's name, or nothing for the embedded sample
    account: Account
    rows: list[Row]
    aspects: list[Aspect]  # the most mentioned first
    mentions: list[Mention]
    lines: list[tally.Line]
    periods: list[trend.Period]
    by_trained_model: bool
    tells_neutral: bool
    notes: list[str]
