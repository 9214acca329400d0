"""One review, and how a row's cells become one."""

import functools
import hashlib
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from sentiment.data import contacts, text, values
from sentiment.data.columns import SIDES
from sentiment.data.text import Cleaned

_UNKNOWN = re.compile(r"\W*|n\.a|unknown|tbd|missing|undefined|not available|#ref!|#value!")
_ANONYMOUS = re.compile(
    r"anon|anonymous.*|\[?deleted]?|name withheld"
    r"|(?:[a-z]+ ){0,2}(?:customer|user|buyer|purchaser?|reviewer|guest|shopper|member)"
)
_LABEL_ROLES = ("stars", "label", "split", "fold", "helpful_yes", "helpful_total", "helpful_no")


class Passage(NamedTuple):
    """One of a review's texts, as it stands in the file but for masked contact details."""

    role: str  # "summary", "text", "liked" or "disliked"
    text: str
    column: str


class Review(NamedTuple):
    row: int  # among the file's data rows, from 0
    text: str  # the body
    summary: str = ""
    stars: float | None = None
    label: str | None = None
    helpful_yes: int | None = None
    helpful_total: int | None = None
    aspects: Mapping[str, str] = MappingProxyType({})  # the polarity of those mentioned
    product: str = ""
    description: str = ""
    category: str = ""
    date: str = ""
    split: str = ""
    fold: str = ""
    review_number: str = ""  # shared by the sentences of one review
    further: tuple[Passage, ...] = ()  # texts beside the title and the body
    columns: tuple[str, str] = ("summary", "text")  # the names of those two
    # Digests, which only tell repeats apart; 0 where unknown.
    id: int = 0
    author: int = 0
    groups: tuple[str, ...] = ()  # its values in the columns that a summary is split by
    place: str = ""  # as a spreadsheet shows it, such as "row 7"
    weight: float = 1.0  # in training a kernel model
    is_clean: bool = False  # if known: its title and body need no cleaning, as most do not

    @property
    def passages(self) -> list[Passage]:
        own = map(Passage, ("summary", "text"), (self.summary, self.text), self.columns)
        return [x for x in (*own, *self.further) if x.text]

    @property
    def body(self) -> str:
        """All its texts but the title, cleaned."""
        return self.text if self.is_clean else _body(self.text, self.further)

    @property
    def title(self) -> str:
        return self.summary if self.is_clean else text.title(self.summary)

    @property
    def cleaned(self) -> Cleaned:
        return Cleaned(self.title, self.body, self.description and text.clean(self.description))

    @property
    def whole(self) -> str:
        return Cleaned(self.title, self.body, "").whole

    @property
    def labels(self) -> tuple:
        return self.stars, self.label, self.helpful_share, *sorted(self.aspects.items())

    @property
    def helpful_share(self) -> float | None:
        if self.helpful_yes is None or not self.helpful_total:
            return None
        return self.helpful_yes / self.helpful_total


def _body(own: str, further: Sequence[Passage]) -> str:
    if not further:
        return text.body(own)
    return "\n".join(map(text.body, (own, *(x.text for x in further)))).strip()


class Parsed(NamedTuple):
    review: Review
    unreadable: list[str]  # "rating", "votes", "aspect label" or "split"
    bare_rating: float | None  # a rating that does not say what it is out of


def texts_in(cells: Mapping[str, str], columns: Mapping[str, str]) -> dict[str, Any]:
    """A review's fields of text. `cells` and the names of `columns` are by role."""
    further: tuple[Passage, ...] = ()
    for role in _further_roles(*cells):
        if role not in SIDES or not values.says_nothing(cells[role]):
            further += (Passage(role.split()[0], contacts.masked(cells[role]), columns[role]),)
    body, title = contacts.masked(cells.get("text", "")), contacts.masked(cells.get("summary", ""))
    return {
        "text": body,
        "summary": title,
        "description": cells.get("description", ""),
        "further": further,
        "columns": _shared(columns.get("summary", ""), columns.get("text", "")),
        "is_clean": body == _body(body, further) and title == text.title(title),
    }


@functools.lru_cache(16)
def _further_roles(*roles: str) -> list[str]:
    return [x for x in roles if x.startswith("text ") or x in SIDES]


@functools.lru_cache(16)
def _shared(title: str, body: str) -> tuple[str, str]:
    """One tuple for all the reviews of a file."""
    return title, body


def parse(
    texts: dict[str, Any],
    cells: Mapping[str, str],
    aspect_cells: Mapping[str, str],
    scale: values.Scale,
) -> Parsed:
    """`texts` are the fields that are known. `cells` are by role, and `aspect_cells` by aspect."""
    labels, unreadable, bare = _labels(scale, *map(cells.get, _LABEL_ROLES))
    fields = texts | labels
    for role, cell in cells.items():
        if role in _OTHER_ROLES:
            fields[role] = _OTHER_ROLES[role](cell)
        elif role.startswith("by "):
            fields["groups"] = (*fields.get("groups", ()), _group(cell))
    if aspect_cells:
        mentioned = {name: x for name, cell in aspect_cells.items() if (x := values.plain(cell))}
        fields["aspects"] = {name: y for name, x in mentioned.items() if (y := values.polarity(x))}
        unreadable = [*unreadable, *["aspect label"] * (len(fields["aspects"]) < len(mentioned))]
    return Parsed(Review(**fields), unreadable, bare)


@functools.lru_cache(4096)  # a file has few combinations of these
def _labels(
    scale: values.Scale, *cells: str | None
) -> tuple[dict[str, Any], list[str], float | None]:
    """The fields that `_LABEL_ROLES` give, what is unreadable, and a bare rating."""
    rating_cell, label, split_cell, fold, *vote_cells = (values.plain(x or "") for x in cells)
    label = "-" if values.is_minus(cells[1] or "") else label
    rating = values.rating(rating_cell) if rating_cell else None
    stars = values.stars(rating, scale) if rating else None
    votes = _votes(*vote_cells) if any(vote_cells) else (None, None)
    split = "" if cells[2] is None else values.split(split_cell)
    failures = {
        "rating": bool(rating_cell) and stars is None,
        "votes": votes is None,
        "split": split is None,
    }
    fields = {
        "stars": stars,
        "label": values.label(label) if label else None,
        "split": split or "",
        "fold": values.label(fold),
        **dict(zip(("helpful_yes", "helpful_total"), votes or (None, None), strict=True)),
    }
    bare = rating.value if rating and rating.out_of is None else None
    return fields, [name for name, failed in failures.items() if failed], bare


def _given(cell: str | None) -> str:
    """Empty for "n/a" and the like, which many rows share without being the same."""
    return cell.strip() if cell and not _UNKNOWN.fullmatch(values.plain(cell)) else ""


def _group(cell: str) -> str:
    return " ".join(contacts.masked(cell).split())


def _digest(cell: str | None) -> int:
    if not (given := _given(cell).casefold()) or _ANONYMOUS.fullmatch(given):
        return 0
    return int.from_bytes(hashlib.blake2b(given.encode(errors="replace"), digest_size=8).digest())


def _votes(yes_cell: str, total_cell: str, no_cell: str) -> tuple[int, int | None] | None:
    given, total, no = (values.votes(cell or "0") for cell in (yes_cell, total_cell, no_cell))
    if given is None or total is None or no is None:
        return None
    yes, out_of = given
    if out_of is None and (total_cell or no_cell):
        out_of = total[0] if total_cell else yes + no[0]
    return None if out_of is not None and yes > out_of else (yes, out_of)


_OTHER_ROLES: dict[str, Callable[[str], Any]] = {
    "product": _given,
    "review_number": _given,
    "category": lambda cell: sys.intern(cell.strip()),
    "date": str.strip,
    "id": _digest,
    "author": _digest,
}
