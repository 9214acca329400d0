"""Which column plays which role. Only columns that have a role are ever read."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sentiment.data import limits
from sentiment.errors import SentimentError

# By role, without case, spaces or punctuation. An earlier name wins, except for the text.
# `name` is absent on purpose: it is as often the reviewer's as the product's.
_USUAL_NAMES = {
    "text": "text reviewtext reviewstext reviewbody reviewcontent reviewdescription review body "
    "content comment comments reviewcomment verifiedreviews feedback customerreview",
    "summary": "summary reviewtitle reviewstitle reviewheadline reviewsummary headline title",
    "stars": "stars starrating reviewstars reviewrating reviewsrating rating ratings imrating "
    "reviewscore ratingscore overallrating star overall score",
    "label": "label sentiment polarity",
    "helpful_yes": "helpfulyes helpfulvotes helpfulvote helpfulnessnumerator imvotesum "
    "helpfulcounts helpfulcount reviewsnumhelpful reviewreaction thumbsup thumbsupcount "
    "positivefeedbackcount helpful helpfulness useful vote votes",
    "helpful_total": "helpfultotal totalvotes helpfulnessdenominator imvotecount",
    "helpful_no": "helpfulno thumbsdown unhelpfulvotes",
    "product": "product productname producttitle producthandle parentasin asin asins productasin "
    "productid productsku handle sku packagename businessid clothingid locationname variation",
    "description": "description productdescription",
    "category": "category producttype productcategory",
    "date": "date reviewdate reviewsdate reviewcreatedutc reviewsubmitdateandtime createdat "
    "datecreated createddate reviewcreationdate unixreviewtime reviewtime timestamp time at "
    "updated reviewsubmitmillissinceepoch reviewedin",
    "split": "split",
    "fold": "fold",
    "status": "curated state",
    "review_number": "reviewnumber",
}
_NAMES = {role: names.split() for role, names in _USUAL_NAMES.items()}
_KNOWN = {name for names in _NAMES.values() for name in names}
# These may as well be the merchant's words, so they do not outrank the rare names.
_REPLY_LIKE_NAMES = {"comment", "comments", "feedback"}
_RARE_TEXT_NAMES = ("sentence", "reviews", "message")
_ASPECT = re.compile(r"\W*aspect[\s_:.-]+(\S.*)", re.IGNORECASE)
ROLES = tuple(_NAMES)

Overrides = Mapping[str, str]  # role to column name, which is empty for "use none"


class Choice(NamedTuple):
    roles: dict[str, int]  # positions in the header
    aspects: dict[str, int]


def key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def plays(role: str, name: str) -> bool:
    return key(name) in _NAMES[role]


def parse_overrides(text: str) -> Overrides:
    """From "text=Body,stars=Score". A column's name may hold commas."""
    overrides = {}
    for item in re.split(r",(?=\s*\w+\s*=)", text) if text.strip() else []:
        role, equals, name = (part.strip() for part in item.partition("="))
        if not equals or role.lower() not in ROLES:
            raise SentimentError(
                f"Cannot read {item!r} as a choice of column. Write ROLE=NAME, as in "
                f"text=Body,stars=Score. The roles are {', '.join(ROLES)}."
            )
        overrides[role.lower()] = name
    return overrides


def header_score(cells: Sequence[str], overrides: Overrides) -> tuple[bool, int, bool]:
    """How much a row looks like a header; first, whether it names a text column."""
    keys = {key(cell) for cell in cells if len(cell) < 200}
    chosen = {key(name) for name in overrides.values() if name}
    usual = keys & {*_NAMES["text"], key(overrides.get("text") or "text")}
    known = len(keys & (_KNOWN | chosen)) + sum(bool(_ASPECT.fullmatch(cell)) for cell in cells)
    return bool(usual or keys.intersection(_RARE_TEXT_NAMES)), known, "text" in keys


def choose(
    header: Sequence[str], roles: Collection[str], overrides: Overrides, file: str
) -> Choice:
    """The columns for those of `roles` that the file has. "aspects" asks for all aspect columns."""
    limits.check(len(header), limits.COLUMNS, f"The header of {file}", "columns")
    chosen = {
        role: _named(header, name, file)
        for role, name in overrides.items()
        if name and role in roles
    }
    taken = {key(name) for name in overrides.values() if name}
    free = {i: key(name) for i, name in enumerate(header) if key(name) not in taken}
    for role in ROLES:
        if role in roles and role not in overrides:
            found = _candidates(role, free)
            if len(found) > 1:
                names = " and ".join(repr(header[i]) for i in found)
                raise SentimentError(
                    f"In {file}, the columns {names} could each be the {role}. "
                    f"{_cure(role, header, found)}"
                )
            if found:
                chosen[role] = found[0]
    if "text" not in chosen:
        raise missing("text", header, file)
    aspects = _aspects(header, file) if "aspects" in roles else {}
    return Choice({role: chosen[role] for role in ROLES if role in chosen}, aspects)


def missing(role: str, header: Sequence[str], file: str) -> SentimentError:
    return SentimentError(f"{file} has no {role} column. {listing(header)}\n{_cure(role)}")


def listing(header: Sequence[str]) -> str:
    names = [name.strip() for name in header if name.strip()]
    # What stands where a header should may be a person's review, name and address.
    if any(len(name) > 80 or re.search(r"\w@\w|^[\d.,/]+$|[.!]$", name) for name in names):
        return "Its first row does not look like a header; add one."
    return f"Its columns are: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."


def _cure(role: str, header: Sequence[str] = (), found: Sequence[int] = ()) -> str:
    if len({header[i].strip() for i in found}) < len(found):
        return "Rename or remove one."
    return f'Name it with --columns="{role}={header[found[0]].strip() if found else "NAME"}".'


def _candidates(role: str, keys: Mapping[int, str]) -> list[int]:
    tiers = [[name] for name in _NAMES[role]]
    if role == "text":
        is_sure = set(keys.values()) & set(_NAMES[role]) - _REPLY_LIKE_NAMES
        tiers = [_NAMES[role] if is_sure else [*_NAMES[role], *_RARE_TEXT_NAMES]]
    for names in tiers:
        if found := [i for i, name in keys.items() if name in names]:
            return found
    return []


def _named(header: Sequence[str], name: str, file: str) -> int:
    exact = [i for i, column in enumerate(header) if column.strip() == name]
    found = exact or [i for i, column in enumerate(header) if key(column) == key(name)]
    if len(found) > 1:
        raise SentimentError(f"{file} has {len(found)} columns named {name!r}. Rename one.")
    if not found:
        close = difflib.get_close_matches(name, header, n=1, cutoff=0.8)
        hint = f"Did you mean {close[0]!r}?" if close else listing(header)
        raise SentimentError(f"{file} has no column {name!r}. {hint}")
    return found[0]


def aspect_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def _aspects(header: Sequence[str], file: str) -> dict[str, int]:
    aspects: dict[str, int] = {}
    for i, column in enumerate(header):
        if match := _ASPECT.fullmatch(column.strip()):
            if (name := aspect_name(match[1])) in aspects:
                raise SentimentError(f"{file} has two columns for the aspect {name}. Remove one.")
            aspects[name] = i
    limits.check(len(aspects), limits.ASPECTS, f"The header of {file}", "aspects")
    # By name, so that the order of the columns changes no model.
    return dict(sorted(aspects.items()))
