"""`summarize`, and the summary that it returns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentiment.data import arguments
from sentiment.settings import SUMMARY_ASPECTS, SUMMARY_ENCODER, Data
from sentiment.summary import analysis, aspect_list
from sentiment.summary.corrections import read as read_corrections
from sentiment.summary.findings import Findings
from sentiment.summary.report import tables, terminal
from sentiment.summary.report.folder import SummaryFolder, correction_files


@dataclass(frozen=True, repr=False)
class Summary:
    """Its tables are lists of rows, which `pandas.DataFrame` and `polars.DataFrame` accept."""

    findings: Findings
    inputs: tuple[str, str]  # the files of reviews and of aspects, which must not be written over

    @property
    def table(self) -> list[dict[str, object]]:
        """The rows of summary.csv."""
        return list(tables.summary_rows(self.findings))

    @property
    def mentions(self) -> list[dict[str, object]]:
        """The rows of mentions.csv."""
        return list(tables.mention_rows(self.findings))

    @property
    def reasons(self) -> list[dict[str, object]]:
        """The rows of reasons.csv."""
        return list(tables.reason_rows(self.findings))

    @property
    def segments(self) -> list[dict[str, object]]:
        """The rows of segments.csv."""
        return list(tables.segment_rows(self.findings))

    @property
    def changes(self) -> list[dict[str, object]]:
        """The rows of changes.csv."""
        return list(tables.change_rows(self.findings))

    def write(self, folder: str | Path) -> None:
        """The report and its tables."""
        SummaryFolder(str(folder), *self.inputs).write(self.findings)

    def __repr__(self) -> str:
        return terminal.text(self.findings)


def summarize(
    data: Any = None,
    aspects: aspect_list.Given | None = None,
    *,
    by: str | Sequence[str] = (),
    corrections: str | Path = "",
    top: int = SUMMARY_ASPECTS,
    workdir: str | Path = "",
    encoder: str | Path = SUMMARY_ENCODER,
    caches: Sequence[Path] = (),
    **reading: str,
) -> Summary:
    """What customers like and dislike. Nothing is written, except to `caches`.

    Args:
        data: a path, or a pandas or polars frame. Default: the embedded sample.
        aspects: a list of names, examples by name, or a file. Default: discover them.
        by: the columns to split the table by.
        corrections: a file of edited rows from an earlier mentions.csv.
        top: how many aspects to discover.
        workdir: a trained aspect model to do the labelling instead.
        encoder: a folder with a copy of the pretrained encoder.
        caches: files that keep the model's readings between calls. The first is updated.
        reading: `columns`, `scale` and `aspect_table`, as on the command line.
    """
    how = Data(**reading)  # type: ignore[arg-type]
    source = how if data is None else arguments.as_data(data, how)
    named = [] if aspects is None else aspect_list.parse(aspects)
    listed = by.split(",") if isinstance(by, str) else by
    columns = list(dict.fromkeys(filter(None, map(str.strip, listed))))
    corrected = read_corrections(correction_files(str(corrections)))
    request = analysis.Request(
        source, named, top, str(encoder), str(workdir), caches, columns, corrected
    )
    paths = (os.fspath(x) if isinstance(x, str | os.PathLike) else "" for x in (data, aspects))
    return Summary(analysis.analyse(request), (next(paths), next(paths)))
