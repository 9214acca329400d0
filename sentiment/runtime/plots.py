"""One look for all figures. It uses no global figure, and leaves matplotlib's settings alone."""

import warnings
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_STYLE: Any = {
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "svg.hashsalt": "",  # the same ids in every run
    "text.parse_math": False,  # a category may have a dollar sign in its name
}


def style() -> AbstractContextManager:
    """Figures are drawn inside this."""
    return matplotlib.rc_context(_STYLE)


def panels(count: int, width: float, height: float, **options: Any) -> tuple[Figure, Any]:
    """A row of panels, `width` inches in all."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(1, count, squeeze=False, **options)[0]


def save(figure: Figure, stem: Path) -> Path:
    """As SVG and as PNG. Returns the path of the PNG."""
    with style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the tables have the name, if the font lacks it
        figure.savefig(stem.with_suffix(".svg"), metadata={"Date": None})
        figure.savefig(stem.with_suffix(".png"), dpi=150)
    return stem.with_suffix(".png")
