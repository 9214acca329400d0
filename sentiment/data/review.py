"""One review, and how a row's cells become one."""

import hashlib
import re
import sys
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from sentiment.data import contacts, text, values
from sentiment.data.columns import SIDES
from sentiment.data.text import Cleaned

_UNKNOWN = re.compile(r"\W*|n\.a|unknown|tbd|missing|undefined|not available|#ref!|#value!")
_ANONYMOUS = re.compile(
    r"anon|anonymous.*|\[?deleted]?|name withheld"
    r"|(?:[a-z]+ ){0,2}(?:customer|user|buyer|purchaser?|reviewer|guest|shopper|member)"
)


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

    @property
    def passages(self) -> list[Passage]:
        own = map(Passage, ("summary", "text"), (self.summary, self.text), self.columns)
        return [x for x in (*own, *self.further) if x.text]

    @property
    def body(self) -> str:
        """All its texts but the title, cleaned."""
        if not self.further:
            return text.body(self.text)
        return "\n".join(map(text.body, (self.text, *(x.text for x in self.further)))).strip()

    @property
    def cleaned(self) -> Cleaned:
        return Cleaned(
            text.title(self.summary), self.body, self.description and text.clean(self.description)
        )

    @property
    def whole(self) -> str:
        return Cleaned(text.title(self.summary), self.body, "").whole

    @property
    def labels(self) -> tuple:
        return self.stars, self.label, self.helpful_share, *sorted(self.aspects.items())

    @property
    def helpful_share(self) -> float | None:
        if self.helpful_yes is None or not self.helpful_total:
            return None
        return self.helpful_yes / self.helpful_total


class Parsed(NamedTuple):
    review: Review
    unreadable: list[str]  # "rating", "votes", "aspect label" or "split"
    bare_rating: float | None  # a rating that does not say what it is out of


def unlabelled(
    row: int, cells: Mapping[str, str], columns: Mapping[str, str], place: str
) -> Review:
    """Its texts alone. `cells` and the names of `columns` are by role."""
    further = tuple(
        Passage(role.split()[0], contacts.masked(cell), columns[role])
        for role, cell in cells.items()
        if role.startswith("text ") or (role in SIDES and not values.says_nothing(cell))
    )
    return Review(
        row,
        contacts.masked(cells.get("text", "")),
        contacts.masked(cells.get("summary", "")),
        description=cells.get("description", ""),
        further=further,
        place=place,
        columns=(columns.get("summary", ""), columns.get("text", "")),
    )


def parse(
    texts: Review, cells: Mapping[str, str], aspect_cells: Mapping[str, str], scale: values.Scale
) -> Parsed:
    """`cells` are by role, and `aspect_cells` by aspect."""
    rating_cell, label, split_cell, *vote_cells = (
        values.plain(cells[role]) if role in cells else ""
        for role in ("stars", "label", "split", "helpful_yes", "helpful_total", "helpful_no")
    )
    label = "-" if values.is_minus(cells.get("label", "")) else label
    rating = values.rating(rating_cell) if rating_cell else None
    stars = values.stars(rating, scale) if rating else None
    votes = _votes(*vote_cells) if any(vote_cells) else (None, None)
    split = values.split(split_cell) if "split" in cells else ""
    mentioned = {name: x for name, cell in aspect_cells.items() if (x := values.plain(cell))}
    aspects = {name: y for name, cell in mentioned.items() if (y := values.polarity(cell))}
    failures = {
        "rating": bool(rating_cell) and stars is None,
        "votes": votes is None,
        "aspect label": len(aspects) < len(mentioned),
        "split": split is None,
    }
    helpful_yes, helpful_total = votes or (None, None)
    review = texts._replace(
        stars=stars,
        label=values.label(label) if label else None,
        helpful_yes=helpful_yes,
        helpful_total=helpful_total,
        aspects=aspects or texts.aspects,
        product=_given(cells.get("product")),
        category=sys.intern(cells.get("category", "").strip()),
        date=cells.get("date", "").strip(),
        split=split or "",
        fold=values.label(values.plain(cells["fold"])) if "fold" in cells else "",
        review_number=_given(cells.get("review_number")),
        id=_digest(cells.get("id")),
        author=_digest(cells.get("author")),
        groups=tuple(_group(x) for role, x in cells.items() if role.startswith("by ")),
    )
    bare = rating.value if rating and rating.out_of is None else None
    return Parsed(review, [name for name, failed in failures.items() if failed], bare)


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
