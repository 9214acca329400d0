"""Reads any supported file as reviews, and says what it did with each column and row."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sentiment.data import (
    column_names,
    columns,
    formats,
    frames,
    groups,
    limits,
    products,
    public,
    review,
    text,
    values,
)
from sentiment.data.account import Account
from sentiment.data.formats.table import Broken, Table, peeked, place_of
from sentiment.data.review import Review
from sentiment.errors import SentimentError
from sentiment.runtime.progress import Progress, log
from sentiment.settings import Data

_TEXT_ROLES = {"text", "summary", "description", *columns.SIDES}
_COMMON_ROLES = {*_TEXT_ROLES, "category", "split", "fold", "status", "review_number"}
_ROLES_BY_TARGET: dict[str | None, set[str]] = {
    None: {*columns.ROLES, "aspects"},
    "stars": {"stars"},
    "label": {"label"},
    "helpful": {"helpful_yes", "helpful_total", "helpful_no"},
    "aspects": {"aspects"},
}
_EMPTY, _OF_TOTALS = "with empty text", "of totals"
_TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?:?", re.IGNORECASE)
_SUMS_UP = re.compile(r"\b(?:(?:sub)?totals?|sum|average|mean)\b", re.IGNORECASE)
_FIGURE = re.compile(r"(?:[a-z]+:? )?[\d.,]+(?: reviews)?|", re.IGNORECASE)
_FIRST_ROWS = 500  # whose values help to choose the columns
# A few ratings off the scale are typing errors. More mean another scale.
_STRAY_RATINGS = 0.02


class Dataset(NamedTuple):
    reviews: list[Review]
    target: str | None
    aspects: tuple[str, ...]
    has_split: bool
    account: Account


class _File(NamedTuple):
    table: Table
    first_rows: Sequence[Sequence[str]]
    overrides: columns.Overrides
    name: str

    def choose(self, roles: Collection[str]) -> columns.Choice:
        return columns.choose(self.table.header, self.first_rows, roles, self.overrides, self.name)


def read_reviews(
    data: Data,
    target: str | None = None,
    every_row: bool = False,
    usual_columns: str = "",
    says_account: bool = True,
    by: Sequence[str] = (),
) -> Dataset:
    """The reviews that have text and a value for `target`.

    Args:
        data: the path, and how to read it.
        target: "stars", "label", "helpful" or "aspects"; "auto" for stars, or else a label;
            "any" for aspects, or else "auto";
            None to read every known column and require none.
        every_row: whether to keep repeats and ignore a split column, as evaluation does.
        usual_columns: choices of column that apply only if the file has such columns.
        says_account: false for a caller that leaves out more rows, and then says so itself.
        by: the columns whose values become each review's `groups`.
    """
    file = _open(data, usual_columns, target in ("aspects", "any"))
    name = file.name
    if target == "any":
        target = "aspects" if file.choose({"text", "aspects"}).aspects else "auto"
    if target == "auto":
        target = _rating_target(file)
    roles = (_COMMON_ROLES | _ROLES_BY_TARGET[target]) - ({"split"} if every_row else set())
    choice = file.choose(roles)
    _require(target, choice, file.table.header, name)
    splitting = groups.positions(file.table.header, file.first_rows, by, name)
    choice.roles.update((f"by {i}", x) for i, x in enumerate(splitting))

    scale, account = values.parse_scale(data.scale), Account()
    keep_repeats = every_row or "split" in choice.roles
    reviews, bare_ratings, seen = [], [], set()
    status_column = file.table.header[choice.roles.get("status", 0)]
    aspect_values: set[str] = set()
    progress = Progress("Reading", "rows")
    for texts, by_role, by_aspect in _rows(file, choice, account, with_places=not target):
        if not by_role:
            continue
        row, parsed = texts["row"], review.parse(texts, by_role, by_aspect, scale)
        if by_aspect:
            aspect_values.update(map(values.label, map(str.strip, by_aspect.values())))
        reason = _reason_to_leave_out(parsed, by_role, status_column, target)
        if parsed.bare_rating is not None and reason not in (_EMPTY, _OF_TOTALS):
            bare_ratings.append(parsed.bare_rating)
        if not reason and not keep_repeats:
            words = " ".join(text.words(parsed.review.whole)) or parsed.review.whole
            # With the labels, or the order of the rows would decide which of them is kept.
            key = hash((words, ascii(parsed.review.labels) if target else ""))
            reason = "repeated" if key in seen else None
            seen.add(key)
        if reason:
            account.leave_out(row, reason)
            continue
        for value in parsed.unreadable:
            account.note_flaw(row, f"with unreadable {value}")
        reviews.append(parsed.review)
        progress.reach(row)

    if "label" in choice.roles:
        reviews = _without_blank_dashes(reviews, account if target else None)
    if not data.scale:
        _check_scale(bare_ratings, name)
    if target == "aspects" and {"1", "5"} < aspect_values - {""} <= set("12345"):
        raise SentimentError(
            f"The aspect columns of {name} look like ratings from 1 to 5, which would all count as "
            "positive.\nSubtract 3, or write negative, neutral and positive."
        )
    if not reviews:
        raise SentimentError(f"{name} has no usable reviews. {account}")
    if says_account:
        log.info("%s", account)
    reviews = products.in_one_spelling(reviews) if "product" in choice.roles else reviews
    return Dataset(reviews, target, tuple(choice.aspects), "split" in choice.roles, account)


def stream_texts(data: Data, usual_columns: str = "") -> Iterator[Review]:
    """Every data row in order, without holding them. One that cannot be read has no text."""
    file, account = _open(data, usual_columns), Account()
    for texts, by_role, _ in _rows(file, file.choose(_TEXT_ROLES), account):
        found = Review(**texts)
        if by_role and not found.body:
            account.leave_out(found.row, _EMPTY)
        yield found
    log.info("%s", account)


def _open(data: Data, usual_columns: str, for_aspects: bool = False) -> _File:
    usual, overrides = map(columns.parse_overrides, (usual_columns, data.columns))
    usual = {role: name for role, name in usual.items() if role.split()[0] not in overrides}
    options = formats.Options({**usual, **overrides}, data.aspect_table, for_aspects)
    if isinstance(data, frames.FrameData):
        table = frames.table(data.frame)
    else:
        table = formats.read(public.locate(data.path), options)
    present = {"", *map(column_names.key, table.header)}
    usual = {role: name for role, name in usual.items() if column_names.key(name) in present}
    name = data.path or "The embedded sample"
    return _File(*peeked(table, _FIRST_ROWS), {**usual, **overrides}, name)


def _rows(
    file: _File, choice: columns.Choice, account: Account, with_places: bool = False
) -> Iterator[tuple[dict[str, Any], dict[str, str], dict[str, str]]]:
    """Each row's number and texts, and its cells by role and by aspect. A broken row has none."""
    names = {role: file.table.header[i].strip() for role, i in choice.roles.items()}
    chosen = ", ".join(f"{role.split()[0]}={name}" for role, name in names.items())
    aspects = f"; aspects: {', '.join(choice.aspects)}" if choice.aspects else ""
    log.info("Columns: %s%s.", chosen, aspects)
    texts = [i for role, i in choice.roles.items() if columns.is_text(role) or role == "summary"]
    for row, cells in enumerate(file.table.rows):
        account.read += 1
        if isinstance(cells, Broken):
            account.leave_out(row, cells.reason)
            yield {"row": row, "text": ""}, {}, {}
            continue
        if (size := max(map(len, map(cells.__getitem__, texts)))) > limits.REVIEW_CHARACTERS:
            where = f"The review in data row {row} of {file.name}"
            limits.check(size, limits.REVIEW_CHARACTERS, where, "characters")
        by_role = {x: cells[i] for x, i in choice.roles.items()}
        by_aspect = {x: cells[i] for x, i in choice.aspects.items()}
        fields = review.texts_in(by_role, names)
        fields["row"], fields["place"] = row, place_of(cells) if with_places else ""
        yield fields, by_role, by_aspect


def _without_blank_dashes(reviews: list[Review], account: Account | None) -> list[Review]:
    """A dash is a label beside "+", or beside a single other one. Else it stands for none."""
    labels = {x.label for x in reviews} - {None}
    if "-" not in labels or "+" in labels or len(labels) == 2:
        return reviews
    if account is None:
        return [x._replace(label=None) if x.label == "-" else x for x in reviews]
    for row in (x.row for x in reviews if x.label == "-"):
        account.leave_out(row, "without a label")
    return [x for x in reviews if x.label != "-"]


def _rating_target(file: _File) -> str:
    found = file.choose({"text", "stars", "label"}).roles
    asked_for_label = file.overrides.get("label") and not file.overrides.get("stars")
    return "label" if "label" in found and (asked_for_label or "stars" not in found) else "stars"


def _require(target: str | None, choice: columns.Choice, header: Sequence[str], name: str) -> None:
    role = "helpful_yes" if target == "helpful" else target
    if target == "aspects" and not choice.aspects:
        raise SentimentError(
            f"{name} has no aspect columns, such as aspect_battery. {columns.listing(header)}\n"
            "Add one for each aspect, or leave --config.target at auto for stars or a label."
        )
    if role and target != "aspects" and role not in choice.roles:
        raise columns.missing(role, header, name)


def _reason_to_leave_out(
    parsed: review.Parsed, cells: Mapping[str, str], status_column: str, target: str | None
) -> str | None:
    found, body = parsed.review, parsed.review.body
    if _is_of_totals(body, cells):
        return _OF_TOTALS
    # A model needs a body, but a summary reads a title alone too.
    if not (body or (target is None and found.title)):
        return _EMPTY
    if "status" in cells and values.is_hidden(cells["status"], status_column):
        return "marked as spam or unpublished"
    if "split" in parsed.unreadable:
        return "with a split other than train, dev or test"
    if target is not None and parsed.unreadable:
        return f"with unreadable {parsed.unreadable[0]}"
    if target == "stars" and found.stars is None:
        return "without a rating"
    if target == "label" and found.label is None:
        return "without a label"
    if target == "helpful" and found.helpful_share is None:
        return "without a total of votes"
    return None


def _is_of_totals(body: str, cells: Mapping[str, str]) -> bool:
    """A product may be called Total, and a review may say "Average"."""
    if _FIGURE.fullmatch(body):
        return any(_SUMS_UP.search(cells.get(role, "")) for role in ("product", "date", "id"))
    return bool(_TOTAL.fullmatch(body))


def _check_scale(ratings: Sequence[float], name: str) -> None:
    """Shops write 0 for "not rated", so zeros are suspect only where nothing reaches 5."""
    highest = max(ratings, default=5)
    stray = sum(x > 5 or x < 0 or (x < 1 and highest < 5) for x in ratings)
    if stray > max(1, _STRAY_RATINGS * len(ratings)):
        raise SentimentError(
            f"The ratings in {name} run from {min(ratings):g} to {highest:g}, so their scale is "
            "unclear.\nGive it, as in --scale=10 for ratings out of 10, or --scale=0-4."
        )
