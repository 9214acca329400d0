"""Columns that split the reviews into groups. They are shown, so none may tell of a person."""

import re
from collections.abc import Sequence

from sentiment.data import column_names, columns, contacts
from sentiment.data.columns import Column
from sentiment.errors import SentimentError

_PERSONAL = re.compile(
    r"(?:first|last|middle|sur|fore|given|family|contact|sender|recipient|passenger|patient)name"
    r"|mail|addr|street|(?:post|zip)(?:al)?code|(?:phone|mobile|tel)(?:number|no)?$|^ip$|birth"
)
_FULL_NAME = re.compile(r"[^\W\d_]+\.? [^\W\d_][\w .'-]*")
_STREET = re.compile(r"\d+\w? \D+ (?:st|street|rd|road|ave|avenue|lane|drive|way)\b", re.IGNORECASE)
_ENOUGH = 8  # values, to tell that nearly all differ


def positions(
    header: Sequence[str], first_rows: Sequence[Sequence[str]], names: Sequence[str], file: str
) -> list[int]:
    found = [columns.named(header, name, file) for name in names]
    for i in found:
        if _is_personal(Column(i, header[i], [row[i] for row in first_rows])):
            raise SentimentError(
                f"The column {header[i].strip()!r} looks like names, addresses or ids of people, "
                "which a report must not show.\nSplit by a column that many reviews share, such "
                "as a version or a country."
            )
    return found


def _is_personal(column: Column) -> bool:
    cells, name = column.filled, column_names.key(column.name)
    is_of_a_product = column_names.plays("product", name) and name != "handle"
    if name in ("phone", "mobile"):  # which may also be its model
        return any(sum(map(str.isdigit, x)) > 6 for x in cells)
    if not is_of_a_product and (column_names.plays("author", name) or _PERSONAL.search(name)):
        return True
    if any(contacts.masked(x) != x or _STREET.search(x) for x in cells):
        return True
    share_apart = len(set(cells)) / max(len(cells), 1)
    are_names = all(map(_FULL_NAME.fullmatch, cells))
    return len(cells) >= _ENOUGH and share_apart > (0.5 if are_names else 0.9)
