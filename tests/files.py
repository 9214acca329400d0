"""Writes reviews the ways that users' programs do, and reads them back."""

import csv
import io

from sentiment.data.reading import read_reviews, stream_texts
from sentiment.settings import Data


def csv_text(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content if isinstance(content, str | bytes) else csv_text(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path, target=None, **data):
    return read_reviews(Data(str(path), **data), target)


def texts(path, **data):
    return [review.text for review in stream_texts(Data(str(path), **data))]
