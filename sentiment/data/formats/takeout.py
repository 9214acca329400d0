"""A Google Business Profile from Takeout: a folder for each place, with its reviews and more."""

import json

from sentiment.data.formats import json_records
from sentiment.data.formats.table import Options, Rank, Table, joined, with_column
from sentiment.data.source import Source

RANK = Rank.FOLDER


def matches(source: Source, options: Options) -> bool:
    return any(map(_holds_reviews, source.files))


def read(source: Source, options: Options) -> Table:
    places = {x.parts[:-1]: _title(x) for x in source.files if x.parts[-1] == "data.json"}

    def table(file: Source) -> Table:
        folder = file.parts[:-1]
        place = places.get(folder) or "".join(folder[-1:])
        return with_column(json_records.read(file, options), place, "product")

    return joined([table(x) for x in source.files if _holds_reviews(x)])


def _holds_reviews(file: Source) -> bool:
    is_named = file.stem.startswith("reviews") and file.suffix == ".json"
    return is_named and '"starRating"' in file.head and '"createTime"' in file.head


def _title(file: Source) -> str:
    try:
        place = json.loads(file.read())
        return str(place.get("title") or place.get("locationName") or "")
    except (ValueError, AttributeError, RecursionError):
        return ""
