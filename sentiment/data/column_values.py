"""What a column's first values say of its role. Each function takes the cells that are filled."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from sentiment.data import dates, values

Cells = Sequence[str]

_CODE = re.compile(
    r"[\d\s.,:+/-]+(?:k|likes?|votes?)?|true|false|yes|no|[yn]|https?://\S+", re.IGNORECASE
)
# Names and addresses are all in capitalised words, or all in small ones without these.
_SENTENCE = re.compile(r"^\W*[A-Z]\S* .*\b[a-z]{3}|(?:^| )(?:the|and|is|was|it|to|not|but|very) ")
_SLUG = re.compile(r"[a-z\d]+(?:-[a-z\d]+)*")
_SOME = 20  # cells, for tests that are slow


def _share(test: Callable[[str], object], cells: Cells) -> float:
    return sum(map(bool, map(test, cells))) / max(len(cells), 1)


def is_code(cell: str) -> bool:
    return bool(_CODE.fullmatch(cell.strip()))


def are_codes(cells: Cells) -> bool:
    """Numbers, links, or yes and no."""
    return _share(is_code, cells) > 0.8


def are_prose(cells: Cells) -> bool:
    return _share(lambda x: _SENTENCE.search(x[:200]), cells) >= 0.3


def are_dates(cells: Cells) -> bool:
    return _share(dates.could_be_one, cells[:_SOME]) >= 0.5


def are_slugs(cells: Cells) -> bool:
    return _share(_SLUG.fullmatch, cells) == 1 and _share(lambda x: "-" in x, cells) >= 0.5


def ratings(cells: Cells) -> list[float]:
    return [x.value for cell in set(cells) if (x := values.rating(values.plain(cell[:60])))]


def are_stars(cells: Cells) -> bool:
    """Surely enough for a column without a name: 1 and 2 alone may be two classes."""
    found = ratings(cells)
    return len(found) == len(set(cells)) > 0 and min(found) >= 1 and 4 <= max(found) <= 5


def are_labels(cells: Cells) -> bool:
    found = {values.plain(x) for x in cells}
    return len(found) == 2 and all(map(values.polarity, found))


def repeat(cells: Cells) -> bool:
    """As products do, and customers do not."""
    return len(set(cells)) <= len(cells) / 2


def name_products(titles: Cells) -> bool:
    """Customers repeat short titles too, but not long ones, and never only one."""
    is_long = _share(lambda x: len(x.split()) > 3, titles) > 0.5
    is_one = len(set(titles)) == 1 and " " in titles[0]
    return len(titles) >= 6 and (is_one or (is_long and repeat(titles)))


def varies_within(groups: Iterable[str], cells: Iterable[str]) -> bool:
    """Both have a cell for every row."""
    found = defaultdict(set)
    for group, cell in zip(groups, cells, strict=True):
        if group.strip() and cell.strip():
            found[group].add(cell.strip())
    return any(len(x) > 1 for x in found.values())
