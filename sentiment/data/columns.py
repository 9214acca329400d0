"""Which column plays which role, by its name and its values. No other column is ever read."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sentiment.data import column_names as names
from sentiment.data import column_values as looks
from sentiment.data import limits, values
from sentiment.data.column_names import ROLES, key
from sentiment.errors import SentimentError

SIDES = ("liked", "disliked")
NAMELESS = "column {}"  # in a file without a header, from 1
_NAMELESS = re.compile(NAMELESS.format(r"\d+"))
# These may as well be the merchant's words, so they do not outrank the rare names of a text.
_REPLY_LIKE = {"comment", "comments", "feedback"}
_USUAL = ((0, False), (0, True))  # the ranks of the names that are not rare
_MAY_BE_THE_CUSTOMERS = ("company", "business", "firm", "location")

# By role, a column's name, which is empty for "use none". Further texts are "text 2" and so on.
Overrides = Mapping[str, str]


class Column(NamedTuple):
    position: int
    name: str
    cells: Sequence[str]  # those of the first rows

    @property
    def filled(self) -> list[str]:
        return [x.strip() for x in self.cells if values.plain(x[:20])]


class Choice(NamedTuple):
    roles: dict[str, int]  # positions in the header
    aspects: dict[str, int]


def is_text(role: str) -> bool:
    return role.startswith("text") or role in SIDES


def parse_overrides(text: str) -> Overrides:
    """From "text=Body,stars=Score". A column's name may hold commas."""
    overrides: dict[str, str] = {}
    for item in re.split(r",(?=\s*\w+\s*=)", text) if text.strip() else []:
        role, equals, name = (part.strip() for part in item.partition("="))
        if not equals or (role := role.lower()) not in ROLES:
            raise SentimentError(
                f"Cannot read {item!r} as a choice of column. Write ROLE=NAME, as in "
                f"text=Body,stars=Score. The roles are {', '.join(sorted(ROLES))}."
            )
        if overrides.get(role, name) != name:
            if role != "text":
                raise SentimentError(f"Two columns are named as the {role}. Choose one of them.")
            role = f"text {1 + sum(x.startswith('text') for x in overrides)}"
        overrides[role] = name
    return overrides


def header_score(cells: Sequence[str], overrides: Overrides) -> tuple[bool, int, bool]:
    """How much a row looks like a header; first, whether it names a text column."""
    asked = {key(name): role for role, name in overrides.items() if name}
    roles = [
        {role for role in ROLES if names.plays(role, x)} | {asked.get(key(x), "")} - {""}
        for x in {x for x in cells if len(x) < 200 and not x.rstrip().endswith((".", "!"))}
    ]
    known = sum(map(bool, roles)) + sum(bool(names.aspect_in(x)) for x in cells)
    found = set().union(*roles)
    # "Positive" alone is as likely a label in a row of data.
    names_text = "text" in found or found.issuperset(SIDES)
    return names_text, known, "text" in map(key, cells)


def choose(
    header: Sequence[str],
    first_rows: Sequence[Sequence[str]],
    roles: Collection[str],
    overrides: Overrides,
    file: str,
) -> Choice:
    """The columns for those of `roles` that the file has. "aspects" asks for all aspect columns."""
    limits.check(len(header), limits.COLUMNS, f"The header of {file}", "columns")
    every = [Column(i, x.strip(), [row[i] for row in first_rows]) for i, x in enumerate(header)]
    chosen = {
        role: every[named(header, name, file)]
        for role, name in overrides.items()
        if name and role.split()[0] in roles
    }
    taken = {key(name) for name in overrides.values() if name}
    free = [x for x in every if key(x.name) not in taken and not names.aspect_in(x.name)]
    is_one_side = any(names.plays(x, overrides.get("text", "")) for x in SIDES)
    # Every role is settled, so that a column plays the same one in every command.
    for role in (x for x in ROLES if x not in overrides and not (x in SIDES and is_one_side)):
        found = _likeliest(role, free, chosen)
        if len(found) > 1 and role in roles and role not in ("id", "author"):
            listed = " and ".join(repr(x.name) for x in found[:4])
            raise SentimentError(
                f"In {file}, the columns {listed} could each be the {role}. {_cure(role, found)}"
            )
        if found:
            chosen[role], free = found[0], [x for x in free if x not in found]
    if "text" in chosen and chosen.get("description") == chosen["text"]:
        del chosen["description"]
    if not any(map(is_text, chosen)):
        raise missing("text", header, file)
    wanted = sorted((x for x in chosen if x.split()[0] in roles), key=lambda x: not is_text(x))
    aspects = _aspects(header, file) if "aspects" in roles else {}
    return Choice({role: chosen[role].position for role in wanted}, aspects)


def _likeliest(role: str, free: Sequence[Column], chosen: Mapping[str, Column]) -> list[Column]:
    """More than one where the file leaves it open."""
    by_name = [x for x in free if names.plays(role, x.name)]
    if role in SIDES and not any(
        names.plays(SIDES[role == "liked"], x.name) for x in (*free, *chosen.values())
    ):
        by_name = [x for x in by_name if key(x.name) != "likes" or looks.are_prose(x.filled)]
    ranked = [(_rank(role, x, by_name, chosen), x) for x in by_name if _fits(role, x, chosen)]
    if ranked:
        best = min(rank for rank, _ in ranked)
        found = [x for rank, x in ranked if rank == best]
        # A date and the same as a number are one reading.
        return found[:1] if role == "date" and len({key(x.name) for x in found}) > 1 else found
    found = [x for x in free if _shows(role, x)]
    if role != "text":
        return found if len(found) == 1 or role != "date" else []
    hinted = [x for x in found if names.hints_at(role, x.name)]
    if any(x in chosen for x in SIDES):
        return hinted
    if (description := chosen.get("description")) and key(description.name) == "description":
        found += [description] * _shows(role, description)
    return hinted or [x for x in found if not looks.repeat(x.filled)] or found or by_name


def _fits(role: str, column: Column, chosen: Mapping[str, Column]) -> bool:
    """Whether its values allow what its name says."""
    cells, name, product = column.filled, key(column.name), chosen.get("product")
    if is_text(role):
        return not looks.are_codes(cells) and (role == "text" or not looks.are_labels(cells))
    if role == "product" and names.plays("summary", name):
        return looks.name_products(cells)
    if role == "product" and name == "handle":  # or it is the customer's
        return looks.repeat(cells) and looks.are_slugs(cells)
    if role == "product" and name.startswith(_MAY_BE_THE_CUSTOMERS):
        return len(cells) < 6 or len(set(cells)) < len(cells)
    if role == "summary" and name == "title" and product and looks.repeat(product.filled):
        return not looks.name_products(cells) or looks.varies_within(product.cells, column.cells)
    if role == "stars":
        is_whole = all(x.is_integer() for x in looks.ratings(cells))
        return is_whole or len(cells) < 3 or not _is_constant(column, product)
    if role == "date":
        return not cells or looks.are_dates(cells)
    return True


def _rank(
    role: str, column: Column, rivals: Sequence[Column], chosen: Mapping[str, Column]
) -> tuple:
    head, is_bare = names.rank(role, column.name) or (0, False)
    if role == "text":
        is_rare, usual = head > 0, [x for x in rivals if names.rank(role, x.name) in _USUAL]
        is_sure = any(key(x.name) not in _REPLY_LIKE for x in usual)
        is_a_comments_part = bool(re.match("comments?(?:text|body|content)", key(column.name)))
        return not column.filled, is_sure and is_rare, is_a_comments_part
    if role == "stars":  # a reviewer's stars vary within a product, and its average does not
        found = looks.ratings(column.filled)
        is_small = bool(found) and 1 <= min(found) <= max(found) <= 10
        is_average = _is_constant(column, chosen.get("product")) or _is_fractional(column)
        return not found, is_average or not is_small, head, is_bare
    if role == "status":  # a state may be part of an address
        return not any(values.is_hidden(x, column.name) for x in column.filled), head, is_bare
    return not column.filled, head, is_bare


def _is_constant(column: Column, product: Column | None) -> bool:
    groups = product.cells if product else ["all"] * len(column.cells)
    return len(set(groups)) < len(groups) and not looks.varies_within(groups, column.cells)


def _is_fractional(column: Column) -> bool:
    return any(x % 0.5 for x in looks.ratings(column.filled))


def _shows(role: str, column: Column) -> bool:
    """Whether its values give it a role that its name does not."""
    is_nameless = bool(_NAMELESS.fullmatch(column.name))
    if role == "text":
        return not names.is_another_matter(column.name) and looks.are_prose(column.filled)
    if role == "date" and (is_nameless or names.hints_at(role, column.name)):
        # Without a name, a long number may be an id.
        cells = [x for x in column.filled if not (is_nameless and x.isdigit())]
        return looks.are_dates(cells)
    tests = {"stars": looks.are_stars, "label": looks.are_labels}
    return is_nameless and role in tests and tests[role](column.filled)


def missing(role: str, header: Sequence[str], file: str) -> SentimentError:
    return SentimentError(f"{file} has no {role} column. {listing(header)}\n{_cure(role)}")


def listing(header: Sequence[str]) -> str:
    shown = [name.strip() for name in header if name.strip()]
    # What stands where a header should may be a person's review, name and address.
    if any(len(name) > 80 or re.search(r"\w@\w|^[\d.,/]+$|[.!]$", name) for name in shown):
        return "Its first row does not look like a header; add one."
    return f"Its columns are: {', '.join(shown[:30])}{', ...' if len(shown) > 30 else ''}."


def _cure(role: str, found: Sequence[Column] = ()) -> str:
    if len({x.name for x in found}) < len(found):
        return "Rename or remove one."
    one = f'Name it with --columns="{role}={found[0].name if found else "NAME"}"'
    if role == "text" and found:
        return f'{one}, or both with "text={found[0].name},text={found[1].name}".'
    return f"{one}."


def named(header: Sequence[str], name: str, file: str) -> int:
    exact = [i for i, column in enumerate(header) if column.strip() == name]
    found = exact or [i for i, column in enumerate(header) if key(column) == key(name)]
    if len(found) > 1:
        raise SentimentError(f"{file} has {len(found)} columns named {name!r}. Rename one.")
    if not found:
        close = difflib.get_close_matches(name, header, n=1, cutoff=0.8)
        hint = f"Did you mean {close[0]!r}?" if close else listing(header)
        raise SentimentError(f"{file} has no column {name!r}. {hint}")
    return found[0]


def _aspects(header: Sequence[str], file: str) -> dict[str, int]:
    aspects: dict[str, int] = {}
    for i, column in enumerate(header):
        if name := names.aspect_in(column):
            if name in aspects:
                raise SentimentError(f"{file} has two columns for the aspect {name}. Remove one.")
            aspects[name] = i
    limits.check(len(aspects), limits.ASPECTS, f"The header of {file}", "aspects")
    # By name, so that the order of the columns changes no model.
    return dict(sorted(aspects.items()))
