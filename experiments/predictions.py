"""How `predict` writes its answers: as JSON lines, as a spreadsheet, or in colour."""

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TextIO

from sentiment.errors import SentimentError
from sentiment.runtime import tables

Prediction = dict[str, Any]
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip")


def delimiter_for(out: Path) -> str | None:
    """None for JSON lines."""
    if out.suffix.lower() in _NOT_WRITTEN:
        raise SentimentError(
            f"--out cannot be a {out.suffix} file. End it in .csv, .tsv or .jsonl."
        )
    return _DELIMITERS.get(out.suffix.lower())


def write_table(
    file: TextIO,
    predictions: Iterable[Prediction],
    cells_of: Callable[[Prediction], dict[str, Any]],
    blank: Prediction,
    delimiter: str,
) -> None:
    """`blank` gives the header. An explanation is JSON in one cell."""

    def row_of(row: int, prediction: Prediction) -> dict[str, Any]:
        cells = {"row": row, **cells_of(prediction)}
        if "explanation" in prediction:
            cells["explanation"] = prediction["explanation"] and json.dumps(
                prediction["explanation"]
            )
        return cells

    rows = (row_of(*x) for x in enumerate(predictions))
    tables.write_rows(file, rows, list(row_of(0, blank)), delimiter)


def write_lines(file: TextIO, predictions: Iterable[Prediction]) -> None:
    takes_colour = file.isatty() and not os.environ.get("NO_COLOR")
    for row, prediction in enumerate(predictions):
        in_colour = takes_colour and "explanation" in prediction
        print(
            coloured(row, prediction) if in_colour else json.dumps({"row": row, **prediction}),
            file=file,
        )


def coloured(row: int, prediction: Mapping[str, Any]) -> str:
    """An explained prediction for a terminal: green words raise the score, and red lower it."""
    values = (f"{name} {json.dumps(x)}" for name, x in prediction.items() if name != "explanation")
    lines = [f"Row {row}: {', '.join(values)}"]
    if explanation := prediction["explanation"]:
        largest = max((abs(x["share"]) for x in explanation["words"]), default=0) or 1
        lines.append(
            "  " + " ".join(_tinted(x["word"], x["share"] / largest) for x in explanation["words"])
        )
        for phrase in explanation["phrases"]:
            tinted = _tinted(phrase["phrase"], math.copysign(0.5, phrase["share"]))
            lines.append(f"  {phrase['share']:+10.3g}  {tinted}")
        lines.append(f"  {explanation['bias']:+10.3g}  (bias)")
    return "\n".join(lines)


def _tinted(words: str, strength: float) -> str:
    if abs(strength) < 0.1:
        return words
    return f"\x1b[{'1;' * (abs(strength) > 0.5)}{32 if strength > 0 else 31}m{words}\x1b[0m"
