"""What a column's name says of its role. Case, spaces and punctuation do not matter."""

import functools
import re
from typing import NamedTuple


class _Naming(NamedTuple):
    """A name is a head, with any of the role's fillers before and after it."""

    heads: str  # patterns, the likeliest first
    fillers: str = ""


_WRITER = "customer|consumer|client|user|guest|buyer|reviewer|your"
_AUTHOR = f"(?:{_WRITER}|author|profile)"
_TEXT = "text|body|content|review|comment|feedback"
_RARE_TEXT = "sentence|message|opinion|verbatim|testimonial|remark"
_PRODUCT = (
    "product|item|app|package|business|hotel|restaurant|location|place|property|company|listing"
    "|clothing|game|movie|film|book|course|drug|airline"
)
_ASKED = rf"{_WRITER}|{_TEXT}|most|best|point|thing"
_WHAT = "what(?:do|did)?(?:you|i|we)"
_WHEN = "date|time|timestamp|at|on|and|utc|gmt|iso|local|unix|epoch|millis|ms|since|seconds"

# In the order in which they are settled. A bare `name` is as often the reviewer's as the product's.
_NAMINGS = {
    "product": _Naming(
        rf"product (?:{_PRODUCT})(?:name|title) producthandle parentasin (?:product)?asin "
        rf"(?:{_PRODUCT})id (?:product)?sku item|app|hotel|restaurant|business|firm|company "
        "handle variation title"
    ),
    "liked": _Naming(
        rf"pro|liked?|love|pos(?:itive)?|advantage|strength|{_WHAT}(?:like|love|enjoy)(?!.*least).*",
        _ASKED,
    ),
    "disliked": _Naming(
        "con|disliked?|hate|neg(?:ative)?|disadvantage|weakness(?:es)?|what.*(?:(?:dis|not|nt|ntyou)like|least).*",
        _ASKED,
    ),
    "summary": _Naming("summary title head(?:line|er|ing) subject", "comment|text"),
    "description": _Naming("productdescription (?<!review)description"),
    "stars": _Naming(
        "star(?:s?rating)? rating (?:review|rating)score overall(?:rating|score)?|ratingoverall "
        "score|rate|grade|satisfaction(?:score|rating)?|how(?:would|do)yourate.*",
        rf"{_WRITER}|comment|product|item|im|given|ratingvalue|value|bubble|num|number|numeric|of|out|to|1|5|10",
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
        "date creat(?:e|ed|ion)|submit(?:ted)?|submission|written|added publish(?:ed)?|post(?:ed)? "
        "unixreviewtime time|datetime|timestamp at updated?|(?:last)?modified reviewed(?:in)?",
        rf"{_WHEN}|comment|of",
    ),
    "split": _Naming("split"),
    "fold": _Naming("fold"),
    "status": _Naming(
        "curated status state (?:is)?(?:spam|hidden|deleted|published|approved)",
        "moderation|publish|publication|approval|comment",
    ),
    "review_number": _Naming("reviewnumber"),
    "id": _Naming(
        "id|uuid|recommendationid (?:review|perma)(?:url|link)", "comment|feedback|response"
    ),
    "author": _Naming(
        rf"{_AUTHOR}(?:steam)?id {_AUTHOR}?email(?:address)? {_AUTHOR}(?:display)?name {_AUTHOR} "
        "(?:nick|display|full)name name|handle"
    ),
    "text": _Naming(
        rf"{_TEXT}|reviewdescription {_RARE_TEXT}",
        rf"{_WRITER}|{_TEXT}|product|verified|overall|full|main|free",
    ),
}
ROLES = tuple(_NAMINGS)
# Words that make a column someone else's, or about something else than the review.
_OTHER = re.compile(
    r"repl[yi]|host|company|developer|owner|seller|merchant|vendor|admin|moderat|internal|agent|staff"
    r"|support|manage|store|shop|note|address|street|instruction|name|byline|bio|profile|mail"
    r"|birth|join"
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
    is_open = not is_another_matter(name) and "respon" not in key(name)
    return is_open and any(len(x) > 2 and plays(role, x) for x in words)


def is_another_matter(name: str) -> bool:
    is_question = len(name.split()) > 3
    return not is_question and bool(_OTHER.search(key(name)))


def aspect_in(name: str) -> str | None:
    match = _ASPECT.fullmatch(name.strip())
    return match and aspect_name(match[1])


def aspect_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())
