"""Parquet files."""

from collections.abc import Iterator
from typing import cast

from sentiment.data.formats.table import Options, Rank, Table, as_text
from sentiment.data.source import Source
from sentiment.errors import SentimentError

RANK = Rank.BINARY


def matches(source: Source, options: Options) -> bool:
    return source.magic.startswith(b"PAR1")


def read(source: Source, options: Options) -> Table:
    rows = _header_and_rows(source)
    return Table(next(rows), cast(Iterator, rows))


def _header_and_rows(source: Source) -> Iterator[list[str]]:
    import pyarrow.parquet  # slow to import, and most files are text

    with source.binary() as stream:
        try:
            file = pyarrow.parquet.ParquetFile(stream)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            source.check_unpacked(sum(group.total_byte_size for group in groups))
            yield file.schema_arrow.names
            for batch in file.iter_batches(batch_size=256):
                for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    yield [as_text(value) for value in row]
        except (pyarrow.ArrowException, UnicodeError, OverflowError) as error:
            raise SentimentError(f"Cannot read {source} as Parquet: {error}") from None
