"""What a column's name says of its role. Case, spaces and punctuation do not matter."""

import functools
import re
from typing import NamedTuple


class _Naming(NamedTuple):
    """A name is a head, with any of the role's fillers before and after it."""

    heads: str  # patterns, the likeliest first
    fillers: str = ""


_WRITER = "customer|client|user|guest|buyer|reviewer|your"
_TEXT = "text|body|content|review|comment|feedback"
_RARE_TEXT = "sentence|message|opinion|verbatim|testimonial|remark"
_PRODUCT = "product|item|app|package|business|hotel|restaurant|location|company|listing|clothing"
_ASKED = rf"{_WRITER}|{_TEXT}|what|do|did|you|i|we|most|best|point|thing"
_WHEN = "date|time|timestamp|at|on|and|utc|gmt|iso|local|unix|epoch|millis|ms|since|seconds"

# In the order in which they are settled. A bare `name` is as often the reviewer's as the product's.
_NAMINGS = {
    "product": _Naming(
        rf"product (?:{_PRODUCT})(?:name|title) producthandle parentasin (?:product)?asin "
        rf"(?:{_PRODUCT})id (?:product)?sku item|app|hotel|restaurant|business|firm|company "
        "handle variation title"
    ),
    "liked": _Naming("pro|liked?|positive|advantage", _ASKED),
    "disliked": _Naming("con|(?:dis|not|nt|ntyou)liked?|negative|disadvantage", _ASKED),
    "summary": _Naming("summary title head(?:line|er|ing) subject", "comment|text"),
    "description": _Naming("productdescription (?<!review)description"),
    "stars": _Naming(
        "star(?:s?rating)? rating (?:review|rating)score overall(?:rating|score)? score|rate|grade",
        rf"{_WRITER}|product|item|im|given|value|num|number|numeric|of|out|to|1|5|10",
    ),
    "label": _Naming("label sentiment polarity votedup"),
    "helpful_yes": _Naming(
        "helpfulyes helpful(?:vote|count) helpfulnessnumerator imvotesum numhelpful reaction "
        "thumbsup(?:count)?|votesup positivefeedbackcount helpful(?:ness)? useful vote"
    ),
    "helpful_total": _Naming("helpfultotal totalvote helpfulnessdenominator imvotecount"),
    "helpful_no": _Naming("helpfulno thumbsdown unhelpfulvote"),
    "category": _Naming("category producttype productcategory"),
    "date": _Naming(
        "date creat(?:e|ed|ion)|submit(?:ted)?|submission|written publish(?:ed)?|post(?:ed)? "
        "unixreviewtime time|datetime|timestamp at updated?|(?:last)?modified reviewed(?:in)?",
        rf"{_WHEN}|comment|of",
    ),
    "split": _Naming("split"),
    "fold": _Naming("fold"),
    "status": _Naming("curated status state", "moderation|publish|publication|approval"),
    "review_number": _Naming("reviewnumber"),
    "id": _Naming("id|uuid|recommendationid (?:review|perma)(?:url|link)", "comment"),
    "author": _Naming(
        " ".join(
            rf"(?:{_WRITER}|author|profile|by)(?:{x})" for x in ("id", "email", "(?:display)?name")
        )
        + rf" {_WRITER}|author|(?:nick|display|full)name|email(?:address)? name|handle"
    ),
    "text": _Naming(
        rf"{_TEXT}|reviewdescription {_RARE_TEXT}",
        rf"{_WRITER}|{_TEXT}|product|verified|full|main|free",
    ),
}
ROLES = tuple(_NAMINGS)
# Words that make a column someone else's, or about something else than the review.
_OTHER = re.compile(
    r"repl[yi]|respon|answer|developer|owner|seller|merchant|vendor|admin|moderat|internal|agent"
    r"|staff|support|manage|store|shop|note|address|street|name|bio|profile|mail|descr|birth|join"
)
_ASPECT = re.compile(r"\W*aspect[\s_:.-]+(\S.*)", re.IGNORECASE)
_LONGEST = 60


def key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


@functools.cache
def _patterns(role: str) -> list[re.Pattern[str]]:
    heads, fillers = _NAMINGS[role]
    around = f"(?:(?:{'|'.join(filter(None, ['review', fillers]))})s?){{0,6}}"
    return [re.compile(f"({around})(?:{head})s?{around}") for head in heads.split()]


@functools.lru_cache(2**14)
def rank(role: str, name: str) -> tuple[int, bool] | None:
    """Lower is likelier: `review_title` before `title`. None if the name is not for the role."""
    if len(name) < _LONGEST:
        for i, pattern in enumerate(_patterns(role)):
            if match := pattern.fullmatch(key(name)):
                return i, not match[1]
    return None


def plays(role: str, name: str) -> bool:
    return rank(role, name) is not None


def hints_at(role: str, name: str) -> bool:
    """Whether one of its words is for the role, as in `date_flown`, and none rules that out."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return not is_another_matter(name) and any(len(x) > 2 and plays(role, x) for x in words)


def is_another_matter(name: str) -> bool:
    return bool(_OTHER.search(key(name)))


def aspect_in(name: str) -> str | None:
    match = _ASPECT.fullmatch(name.strip())
    return match and aspect_name(match[1])


def aspect_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())
