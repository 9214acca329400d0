"""A report as one HTML file that needs no network, with its tables and figures also as files."""

import base64
import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2
from matplotlib.figure import Figure

from sentiment.output import written_whole
from sentiment.report import plots

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("sentiment.report", "."), autoescape=True, trim_blocks=True
)


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Picture(NamedTuple):
    name: str
    caption: str
    figure: Figure


Part = str | Table | Picture


class Section(NamedTuple):
    title: str
    parts: Sequence[Part]


def write(
    folder: Path, title: str, introduction: Sequence[str], sections: Sequence[Section]
) -> None:
    images = {}
    for picture in (x for section in sections for x in section.parts if isinstance(x, Picture)):
        png = plots.save(picture.figure, folder / picture.name)
        images[picture.name] = base64.b64encode(png.read_bytes()).decode()
    page = templates.get_template("study.html")
    with written_whole(folder / "report.html") as file:
        file.write(
            page.render(title=title, introduction=introduction, sections=sections, images=images)
        )


def write_csv(path: Path, rows: Iterable[Mapping[str, object]], header: Sequence[str] = ()) -> None:
    """With no `header`, the columns are the first row's."""
    rows = list(rows)
    with written_whole(path) as file:
        writer = csv.DictWriter(file, header or list(rows[0]))
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return round(value, 4) if isinstance(value, float) else value
