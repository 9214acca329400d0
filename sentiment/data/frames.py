"""Reviews in a pandas or polars frame, as the table that their CSV file would give."""

from dataclasses import dataclass
from typing import Any

from sentiment.data.formats.table import Table, as_text
from sentiment.errors import SentimentError
from sentiment.settings import Data

NAME = "the data frame"


@dataclass(frozen=True, eq=False)
class FrameData(Data):
    frame: Any = None


def is_frame(given: object) -> bool:
    return hasattr(type(given), "columns")


def table(frame: Any) -> Table:
    """Every row is a data row, so that answers line up with the frame."""
    import narwhals  # only callers with a frame wait for it

    try:
        eager = narwhals.from_native(frame).lazy().collect()
    except (TypeError, narwhals.exceptions.NarwhalsError) as error:
        raise SentimentError(f"Cannot read {NAME}: {' '.join(str(error).split())}") from None
    columns = ([as_text(x) for x in _values(column)] for column in eager.iter_columns())
    return Table(list(map(str, eager.columns)), zip(*columns, strict=True))


def without_missing(values: Any) -> Any:
    """A series as a list, with None for its library's missing values. Anything else as it is."""
    if not hasattr(values, "to_frame"):
        return values
    import narwhals

    series = narwhals.from_native(values, series_only=True, pass_through=True)
    return values if series is values else _values(series)


def _values(series: Any) -> list[object]:
    pairs = zip(series.to_list(), series.is_null().to_list(), strict=True)
    return [None if is_missing else value for value, is_missing in pairs]
