"""A summary as one page, whose script counts the mentions again for every filter."""

from pathlib import Path

import jinja2

from sentiment.data.public import SAMPLE_NOTICE
from sentiment.runtime.output import written_whole
from sentiment.summary import corpus
from sentiment.summary.findings import Findings
from sentiment.summary.report import page_data, terminal

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("web")),
    autoescape=True,
    trim_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}


def write(path: Path, summary: Findings) -> None:
    data = page_data.gathered(summary)
    notes = [summary.warning, *summary.notes, SAMPLE_NOTICE * (not summary.source)]
    if left_out := data["texts"].count(0):
        notes.append(
            f"To stay small, this page leaves out the words of {left_out:,} reviews, keeping "
            "complaints first. All reviews are counted, but those cannot be quoted or found by a "
            "search. mentions.csv has every quote."
        )
    page = _TEMPLATES.get_template("page.html").render(
        summary=summary,
        data=data,
        notes=filter(None, notes),
        foreign=summary.account.left_out[corpus.NOT_ENGLISH],
        plain_table=terminal.text(summary),
    )
    with written_whole(path) as file:
        file.write(page)
