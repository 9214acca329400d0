"""One review, and how a row's cells become one."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from sentiment.data import text, values
from sentiment.data.text import Cleaned


class Review(NamedTuple):
    row: int  # among the file's data rows, from 0
    text: str  # the body, as it stands in the file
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

    @property
    def cleaned(self) -> Cleaned:
        return text.cleaned(self.summary, self.text, self.description)

    @property
    def whole(self) -> str:
        return text.cleaned(self.summary, self.text).whole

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


def parse(
    row: int, cells: Mapping[str, str], aspect_cells: Mapping[str, str], scale: values.Scale
) -> Parsed:
    """`cells` are by role, and `aspect_cells` by aspect."""
    rating_cell, label, split_cell, *vote_cells = (
        values.plain(cells[role]) if role in cells else ""
        for role in ("stars", "label", "split", "helpful_yes", "helpful_total", "helpful_no")
    )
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
    review = Review(
        row,
        cells["text"],
        cells.get("summary", ""),
        stars,
        values.label(label) if label else None,
        helpful_yes,
        helpful_total,
        aspects,
        product=cells.get("product", "").strip(),
        description=cells.get("description", ""),
        category=cells.get("category", "").strip(),
        date=cells.get("date", "").strip(),
        split=split or "",
        fold=values.label(values.plain(cells.get("fold", ""))),
        review_number=cells.get("review_number", "").strip(),
    )
    bare = rating.value if rating and rating.out_of is None else None
    return Parsed(review, [name for name, failed in failures.items() if failed], bare)


def _votes(yes_cell: str, total_cell: str, no_cell: str) -> tuple[int, int | None] | None:
    given, total, no = (values.votes(cell or "0") for cell in (yes_cell, total_cell, no_cell))
    if given is None or total is None or no is None:
        return None
    yes, out_of = given
    if out_of is None and (total_cell or no_cell):
        out_of = total[0] if total_cell else yes + no[0]
    return None if out_of is not None and yes > out_of else (yes, out_of)
