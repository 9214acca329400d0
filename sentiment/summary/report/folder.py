"""The folder that a summary is written to. No file that a user made or changed is lost in it."""

import contextlib
import hashlib
import json
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from sentiment.errors import SentimentError
from sentiment.runtime import buckets
from sentiment.runtime.output import local_path, written_whole
from sentiment.runtime.progress import log
from sentiment.runtime.tables import write_csv
from sentiment.summary import aspect_list
from sentiment.summary.findings import Findings
from sentiment.summary.report import page, workbook
from sentiment.summary.report import tables as tables

_CACHE, _WRITTEN = ".readings.npz", ".written.json"
_ASPECTS, _CORRECTIONS = "aspects.csv", "corrections.csv"
_NOT_SHEETS = ("labels", "corrections")


def _write_table(name: str, path: Path, summary: Findings) -> None:
    header, rows = tables.named(summary)[name]
    write_csv(path, rows, header)


def _write_workbook(path: Path, summary: Findings) -> None:
    workbook.write(path, {x: y for x, y in tables.named(summary).items() if x not in _NOT_SHEETS})


_WRITERS: dict[str, Callable[[Path, Findings], None]] = {
    **{f"{name}.csv": partial(_write_table, name) for name in tables.NAMES},
    "report.xlsx": _write_workbook,
    "report.html": page.write,
}


def correction_files(given: str) -> list[str]:
    """A report's mentions.csv lacks those that were removed, so its corrections count too."""
    earlier = local_path(given).with_name(_CORRECTIONS) if given else None
    is_in_a_report = earlier and earlier.is_file() and earlier.with_name(_WRITTEN).is_file()
    return [*[str(earlier)] * bool(is_in_a_report), given] if given else []


class SummaryFolder:
    def __init__(self, out: str, data: str, aspects: str) -> None:
        """`data` and `aspects` are the command's inputs, which must stay as they are."""
        self.path = local_path(out)
        self._aspect_file = (
            local_path(aspects) if aspects and aspect_list.is_file(aspects) else None
        )
        place, source = (
            self.path.resolve(),
            (Path(data) if buckets.is_address(data) else local_path(data)).resolve(),
        )
        if data and (source in [place / name for name in _WRITERS] or place.is_relative_to(source)):
            raise SentimentError(f"--out would write over or into {data}. Choose another folder.")
        if any(x.is_file() for x in (place, *place.parents)):
            raise SentimentError(f"--out={out} cannot be a folder: a file is in the way.")

    @property
    def caches(self) -> list[Path]:
        """An edited list of aspects usually lies in the folder of an earlier run."""
        beside = [self._aspect_file.with_name(_CACHE)] if self._aspect_file else []
        return [self.path / _CACHE, *beside]

    def write(self, summary: Findings) -> None:
        written: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError, TypeError):
            written.update(json.loads((self.path / _WRITTEN).read_bytes()))
        for name, writer in _WRITERS.items():
            path = self.path / name
            if (
                name == _ASPECTS
                and self._aspect_file
                and self._aspect_file.resolve() == path.resolve()
            ):
                continue
            if name == _CORRECTIONS and not summary.corrections:
                continue
            if path.is_file() and _digest(path) != written.get(name):
                _set_aside(path)
            writer(path, summary)
            written[name] = _digest(path)
            with written_whole(self.path / _WRITTEN) as file:
                json.dump(written, file)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.kept-{i}") for i in count(1))
    kept = path.rename(next(x for x in names if not x.exists()))
    log.info("%s had your changes, so it is kept as %s.", path, kept.name)
