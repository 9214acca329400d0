"""A report as one HTML file that needs no network, with its tables and figures also as files."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2
from matplotlib.figure import Figure

from sentiment.runtime import plots
from sentiment.runtime.output import written_whole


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
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    page = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(
        "study.html"
    )
    with written_whole(folder / "report.html") as file:
        file.write(
            page.render(title=title, introduction=introduction, sections=sections, images=images)
        )
