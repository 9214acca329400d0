"""The kernel study's figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from experiments.studies.statistics import Estimate
from sentiment.models import metrics
from sentiment.runtime.plots import COLOURS, panels

_STAR_COLOURS = {1: COLOURS[1], 2: COLOURS[4], 3: "#8A9099", 4: COLOURS[5], 5: COLOURS[0]}
_STAR_MARKERS = {1: "v", 2: "s", 3: "D", 4: "^", 5: "o"}

Curves = Mapping[str, tuple[np.ndarray, np.ndarray]]  # which texts are positive, and scores by seed


def distributions(scores: Mapping[int, np.ndarray]) -> Figure:
    figure, (axes,) = panels(1, 7, 3.2)
    places = list(scores)
    boxes = axes.boxplot(
        list(scores.values()),
        positions=places,
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        medianprops={"color": "black"},
        flierprops={"markersize": 2, "markeredgecolor": "0.45"},
    )
    for box, stars in zip(boxes["boxes"], places, strict=True):
        box.set_facecolor(_STAR_COLOURS[stars])
    axes.axvline(0, color="0.35", linewidth=0.8, zorder=0)
    axes.set_yticks(places, [f"{_stars(x)} (n = {len(y):,})" for x, y in scores.items()])
    axes.set(xlabel="Score")
    return figure


def roc_panels(curves: Mapping[str, Curves]) -> Figure:
    """Each curve is the mean over seeds."""
    figure, row = panels(len(curves), 4.1 * len(curves), 4, sharey=True)
    grid = np.linspace(0, 1, 501)
    for axes, (title, found) in zip(row, curves.items(), strict=True):
        for name, (positive, scores) in found.items():
            rates = np.mean([np.interp(grid, *metrics.roc(positive, x)) for x in scores], axis=0)
            axes.plot([0, *grid], [0, *rates], linewidth=1.3, label=name[:40])
        axes.plot([0, 1], [1, 0], color="0.6", linestyle=":", linewidth=0.8)
        axes.set(title=title, xlabel="False positive rate", xlim=(-0.01, 1), ylim=(0, 1.01))
        axes.legend(loc="lower right", fontsize=8, frameon=True, edgecolor="white", framealpha=0.9)
    row[0].set(ylabel="True positive rate")
    return figure


def effects(series: Mapping[str, Mapping[Any, Estimate]]) -> Figure:
    figure, row = panels(len(series), 7.5, 3, sharey=True)
    for axes, (name, points) in zip(row, series.items(), strict=True):
        low, high = 100 * np.array([x.interval for x in points.values()]).T
        axes.plot(list(points), [100 * x.value for x in points.values()], marker="o")
        axes.fill_between(list(points), low, high, color=COLOURS[0], alpha=0.15, linewidth=0)
        axes.set(xlabel=name, xticks=list(points))
    row[0].set(ylabel="Accuracy at equal error rate (%)")
    return figure


def helpfulness(shares: np.ndarray, scores: np.ndarray, stars: Sequence[int | None]) -> Figure:
    figure, (axes,) = panels(1, 7, 4)
    # Most shares are 0, 1/2 or 1, where the points would hide each other.
    heights = shares + np.random.default_rng(0).uniform(-0.015, 0.015, len(shares))
    for value in (5, 4, 3, 2, 1, None):
        if rows := [i for i, x in enumerate(stars) if x == value]:
            look = (
                {"c": _STAR_COLOURS[value], "marker": _STAR_MARKERS[value]} if value else {"c": "k"}
            )
            label = _stars(value) if value else "no rating"
            axes.scatter(
                scores[rows], heights[rows], 12, alpha=0.6, linewidths=0, label=label, **look
            )
    axes.set(xlabel="Score", ylabel="Share of helpful votes")
    figure.legend(loc="outside upper center", ncols=6, reverse=True, markerscale=1.6)
    return figure


def _stars(count: int) -> str:
    return f"{count} star{'s' * (count > 1)}"
