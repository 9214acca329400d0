"""Sizes past which input is refused. They lie far above real use; docs/data.md lists them."""

from sentiment.errors import SentimentError

REVIEW_CHARACTERS = 1_000_000
LINE_CHARACTERS = 16_000_000
WHOLE_FILE_CHARACTERS = 1_000_000_000  # for formats that cannot be read a row at a time
NESTING = 100
COLUMNS = 20_000
ASPECTS = 1_000
_UNPACKED_BYTES = 256_000_000
_UNPACKED_RATIO = 100


def check(size: int, limit: int, what: str, unit: str) -> None:
    if size > limit:
        raise SentimentError(f"{what} is past the limit of {limit:,} {unit}. Split or remove it.")


def check_unpacked(unpacked: int, packed: int, name: str) -> None:
    """Real reviews compress about fourfold."""
    if unpacked > max(_UNPACKED_BYTES, _UNPACKED_RATIO * packed):
        raise SentimentError(
            f"{name} unpacks to more than the limit of {_UNPACKED_BYTES // 10**6} MB and "
            f"{_UNPACKED_RATIO} times its size. If it does hold reviews, save them as plain CSV."
        )
