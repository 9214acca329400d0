"""A report as one HTML file that needs no network, with its tables and figures also as files."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from sentiment.output import written_whole
from sentiment.report import plots
from sentiment.report.files import templates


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
