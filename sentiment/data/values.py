"""Ratings, votes and labels as people and shops write them.

Each function takes a cell that is not blank, and gives None for one that it cannot read.
"""

import functools
import re
import unicodedata
from typing import NamedTuple

from sentiment.errors import SentimentError

NEGATIVE, NEUTRAL, POSITIVE, CONFLICT = "negative", "neutral", "positive", "conflict"

_NUMBER = r"(\d{1,4}(?:[.,]\d{1,20})?)"
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_OUT_OF = r"(?:/|out of|of|von|sur|su|de|van|av|z|颗星,最多)"
_STARS = (
    r"(?:\*|★|⭐\ufe0f?|bubbles|stars?|sterne?n?|étoiles?|stelle|estrellas?|estrelas?|sterren|颗星)"
)
_RATING = re.compile(
    rf"(?:rat(?:ed|ing):? ?)?([+-]?){_NUMBER}[ -]?{_STARS}?"
    rf"(?: ?{_OUT_OF} ?{_NUMBER} ?{_STARS}?)?(?: rating| [-–] [a-z ]+)?"
)
_JAPANESE_RATING = re.compile(rf"{_NUMBER}つ星のうち ?{_NUMBER}")
_COUNT = r"(\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,12})(?:[.,]0{1,2})?"
_HELPFUL = r"(?: (?:people|person|users?|customers?)\b.*)?"
_VOTE_PAIRS = (
    re.compile(r"[\[(] ?(\d{1,12})(?:\.0)? ?[,; ] ?(\d{1,12})(?:\.0)? ?[\])]"),
    re.compile(rf"{_COUNT} ?(?:/|of|out of) ?{_COUNT}{_HELPFUL}"),
)
_VOTE_COUNT = re.compile(rf"{_COUNT}{_HELPFUL}")
_POLARITIES = {
    **dict.fromkeys(["negative", "neg"], NEGATIVE),
    **dict.fromkeys(["neutral", "neu"], NEUTRAL),
    **dict.fromkeys(["positive", "pos", "+"], POSITIVE),
    **dict.fromkeys(["conflict", "mixed"], CONFLICT),
}
_SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n", "not mentioned"}
_HIDDEN = re.compile(
    r"spam|(?:un|dis|not[ _-]?)(?:published|approved)|rejected|declined|hidden|deleted|removed"
    r"|trash(?:ed)?|draft"
)
# What people and booking sites put into an empty box for likes or dislikes.
_NOTHING = re.compile(
    r"(?:(?:there (?:are|were) )?no|none|nil|nothing|nope|n ?a|nan|null|not applicable"
    r"|(?:i )?can ?'?n?o?t think of any(?:thing)?)"
    r"(?: (?:negatives?|positives?|pros?|cons?|complaints?|comments?|dislikes?|downsides?|really"
    r"|at all|yet|available|for this review|so far|much|(?:that )?i can think of"
    r"|to (?:say|add|note|report|mention|dislike|complain about)))*"
)
# A column repeats a few values, which then also share their memory.
_remembered = functools.lru_cache(1024)


class Rating(NamedTuple):
    value: float
    out_of: float | None  # where the cell itself says


class Scale(NamedTuple):
    """The ratings that stand for one star and for five."""

    low: float
    high: float


@_remembered
def plain(cell: str) -> str:
    """One spelling for a cell that is not review text; empty if it stands for "no value"."""
    folded = " ".join(unicodedata.normalize("NFKC", cell).lower().replace("−", "-").split())
    # Spreadsheets guard a value as '4/5 or ="4/5".
    folded = folded.removeprefix("=").strip("'\" ").removesuffix(".")
    return "" if folded in _BLANKS else folded


@_remembered
def rating(cell: str) -> Rating | None:
    symbols = re.sub("[ \ufe0f]", "", cell)
    if re.fullmatch(r"[★⭐*]{1,10}☆{0,9}", symbols):
        out_of = len(symbols) if "☆" in symbols else 5
        return Rating(len(symbols.rstrip("☆")), out_of)
    cell = re.sub(r"^[a-z]+", lambda word: _NUMBER_WORDS.get(word[0], word[0]), cell)
    if match := _JAPANESE_RATING.fullmatch(cell):
        return Rating(_number(match[2]), _number(match[1]))
    if match := _RATING.fullmatch(cell):
        return Rating(_number(match[1] + match[2]), _number(match[3]) if match[3] else None)
    return None


def stars(given: Rating, scale: Scale) -> float | None:
    """From 1 to 5. On a scale such as "out of 10", a rating below a fifth is one star."""
    low, high = scale if given.out_of is None else (given.out_of / 5, given.out_of)
    lowest = low if low <= 0 or high == 5 else 0.5
    if not (lowest <= given.value <= high and low < high):
        return None
    return round(max(1.0, 1 + 4 * (given.value - low) / (high - low)), 6)


def parse_scale(text: str) -> Scale:
    """From "10" for ratings out of 10, or "0-4" for the lowest and the highest."""
    match = re.fullmatch(rf"(?:(-?){_NUMBER} ?(?:-|to) ?)?{_NUMBER}", text.strip() or "5")
    if match:
        high = _number(match[3])
        low = _number(match[1] + match[2]) if match[2] else high / 5
        if low < high:
            return Scale(low, high)
    raise SentimentError(f"Cannot read the rating scale {text!r}. Write it as 10, or as 0-4.")


def votes(cell: str) -> tuple[int, int | None] | None:
    """How many found a review helpful, and of how many where the cell says."""
    cell = re.sub(r"^one\b", "1", cell)
    for pattern in _VOTE_PAIRS:
        if match := pattern.fullmatch(cell):
            return _count(match[1]), _count(match[2])
    match = _VOTE_COUNT.fullmatch(cell)
    return (_count(match[1]), None) if match else None


def polarity(cell: str) -> str | None:
    """From a word, or from the sign of a number between -5 and 5."""
    if re.fullmatch(rf"[+-]?{_NUMBER}", cell) and abs(value := _number(cell)) <= 5:
        return NEGATIVE if value < 0 else POSITIVE if value > 0 else NEUTRAL
    return _POLARITIES.get(cell)


@_remembered
def label(cell: str) -> str:
    """1, +1 and 1.0 are one label."""
    match = re.fullmatch(r"\+?(-?\d+)(?:[.,]0*)?", cell)
    return match[1] if match else cell


def is_minus(cell: str) -> bool:
    return cell.strip(" '") in ("-", "−", "–")


def is_hidden(status: str, column: str) -> bool:
    """A column may also say yes or no to its own name, as `is_spam` and `published` do."""
    said = plain(status)
    if said in ("true", "yes", "1"):
        return bool(_HIDDEN.search(column.lower()))
    if said in ("false", "no", "0"):
        return column.lower().rstrip(" ?").endswith(("published", "approved"))
    return bool(_HIDDEN.fullmatch(said))


def says_nothing(liked_or_disliked: str) -> bool:
    words = re.findall(r"[\w']+", liked_or_disliked[:200].lower().replace("’", "'"))
    return not words or bool(_NOTHING.fullmatch(" ".join(words)))


def split(cell: str) -> str | None:
    return _SPLITS.get(cell)


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _count(text: str) -> int:
    return int(re.sub(r"\D", "", text))
