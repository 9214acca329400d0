"""Reads any supported file as reviews, and says what it did with each column and row."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sentiment.data import columns, formats, frames, limits, public, review, text, values
from sentiment.data.account import Account
from sentiment.data.formats.table import Broken, Table
from sentiment.data.review import Review
from sentiment.errors import SentimentError
from sentiment.runtime.progress import Progress, log
from sentiment.settings import Data

_COMMON_ROLES = {
    "text",
    "summary",
    "category",
    "split",
    "fold",
    "status",
    "review_number",
    "description",
}
_ROLES_BY_TARGET: dict[str | None, set[str]] = {
    None: {*columns.ROLES, "aspects"},
    "stars": {"stars"},
    "label": {"label"},
    "helpful": {"helpful_yes", "helpful_total", "helpful_no"},
    "aspects": {"aspects"},
}
_EMPTY = "with empty text"
_HIDDEN = {"spam", "unpublished"}
# A few ratings off the scale are typing errors. More mean another scale.
_STRAY_RATINGS = 0.02


class Dataset(NamedTuple):
    reviews: list[Review]
    target: str | None
    aspects: tuple[str, ...]
    has_split: bool
    account: Account


def read_reviews(
    data: Data,
    target: str | None = None,
    every_row: bool = False,
    usual_columns: str = "",
    says_account: bool = True,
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
    """
    table, overrides, name = _open(data, usual_columns, target in ("aspects", "any"))
    if target == "any":
        has_aspects = columns.choose(table.header, {"text", "aspects"}, overrides, name).aspects
        target = "aspects" if has_aspects else "auto"
    if target == "auto":
        target = _rating_target(table.header, overrides, name)
    roles = (_COMMON_ROLES | _ROLES_BY_TARGET[target]) - ({"split"} if every_row else set())
    choice = _choose(table.header, roles, overrides, name)
    _require(target, choice, table.header, name)

    scale, account = values.parse_scale(data.scale), Account()
    keep_repeats = every_row or "split" in choice.roles
    reviews, bare_ratings, seen = [], [], set()
    aspect_values: set[str] = set()
    progress = Progress("Reading", "rows")
    for row, cells in _rows(table, choice, account, name):
        if cells is None:
            continue
        by_role = {role: cells[i] for role, i in choice.roles.items()}
        parsed = review.parse(row, by_role, {x: cells[i] for x, i in choice.aspects.items()}, scale)
        aspect_values.update(values.label(cells[i].strip()) for i in choice.aspects.values())
        reason = _reason_to_leave_out(parsed, by_role.get("status", ""), target)
        if parsed.bare_rating is not None and reason != _EMPTY:  # a row of totals has no text
            bare_ratings.append(parsed.bare_rating)
        if not reason and not keep_repeats:
            words = " ".join(text.words(parsed.review.whole)) or parsed.review.whole
            # With the labels, or the order of the rows would decide which of them is kept.
            key = words, parsed.review.labels if target else ()
            reason = "repeated" if key in seen else None
            seen.add(key)
        if reason:
            account.leave_out(row, reason)
            continue
        for value in parsed.unreadable:
            account.note_flaw(row, f"with unreadable {value}")
        reviews.append(parsed.review)
        progress.reach(row)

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
    return Dataset(reviews, target, tuple(choice.aspects), "split" in choice.roles, account)


def stream_texts(data: Data, usual_columns: str = "") -> Iterator[Review]:
    """Every data row in order, without holding them. One that cannot be read has no text."""
    table, overrides, name = _open(data, usual_columns)
    choice = _choose(table.header, {"text", "summary", "description"}, overrides, name)
    account = Account()
    for row, cells in _rows(table, choice, account, name):
        found = {role: cells[i] for role, i in choice.roles.items()} if cells else {"text": ""}
        if cells is not None and not text.body(found["text"]):
            account.leave_out(row, _EMPTY)
        yield Review(
            row, found["text"], found.get("summary", ""), description=found.get("description", "")
        )
    log.info("%s", account)


def _open(
    data: Data, usual_columns: str, for_aspects: bool = False
) -> tuple[Table, columns.Overrides, str]:
    usual, overrides = map(columns.parse_overrides, (usual_columns, data.columns))
    options = formats.Options({**usual, **overrides}, data.aspect_table, for_aspects)
    if isinstance(data, frames.FrameData):
        table = frames.table(data.frame)
    else:
        table = formats.read(public.locate(data.path), options)
    present = {"", *map(columns.key, table.header)}
    usual = {role: name for role, name in usual.items() if columns.key(name) in present}
    return table, {**usual, **overrides}, data.path or "The embedded sample"


def _choose(
    header: Sequence[str], roles: Collection[str], overrides: columns.Overrides, name: str
) -> columns.Choice:
    choice = columns.choose(header, roles, overrides, name)
    chosen = ", ".join(f"{role}={header[i].strip()}" for role, i in choice.roles.items())
    aspects = f"; aspects: {', '.join(choice.aspects)}" if choice.aspects else ""
    log.info("Columns: %s%s.", chosen, aspects)
    return choice


def _rows(
    table: Table, choice: columns.Choice, account: Account, name: str
) -> Iterator[tuple[int, Sequence[str] | None]]:
    """Numbered rows, with None for the cells of a broken one."""
    texts = [i for role, i in choice.roles.items() if role in ("text", "summary")]
    for row, cells in enumerate(table.rows):
        account.read += 1
        if isinstance(cells, Broken):
            account.leave_out(row, cells.reason)
            yield row, None
            continue
        if (size := max(len(cells[i]) for i in texts)) > limits.REVIEW_CHARACTERS:
            where = f"The review in data row {row} of {name}"
            limits.check(size, limits.REVIEW_CHARACTERS, where, "characters")
        yield row, cells


def _rating_target(header: Sequence[str], overrides: columns.Overrides, name: str) -> str:
    found = columns.choose(header, {"text", "stars", "label"}, overrides, name).roles
    asked_for_label = overrides.get("label") and not overrides.get("stars")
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


def _reason_to_leave_out(parsed: review.Parsed, status: str, target: str | None) -> str | None:
    found = parsed.review
    if not text.body(found.text):
        return _EMPTY
    if status.strip().lower() in _HIDDEN:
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


def _check_scale(ratings: Sequence[float], name: str) -> None:
    """Shops write 0 for "not rated", so zeros are suspect only where nothing reaches 5."""
    highest = max(ratings, default=5)
    stray = sum(x > 5 or x < 0 or (x < 1 and highest < 5) for x in ratings)
    if stray > max(1, _STRAY_RATINGS * len(ratings)):
        raise SentimentError(
            f"The ratings in {name} run from {min(ratings):g} to {highest:g}, so their scale is "
            "unclear.\nGive it, as in --scale=10 for ratings out of 10, or --scale=0-4."
        )
