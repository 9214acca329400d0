"""The aspect study's figures."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from experiments.studies.aspect_runs import CANDIDATES, Outcome
from sentiment.data.labels import POLARITIES
from sentiment.runtime.plots import COLOURS, panels

_POLARITY_COLOURS = (COLOURS[1], "#B8BEC6", COLOURS[0])


def results(
    names: Sequence[str],
    ours: Sequence[np.ndarray],
    paper: Sequence[float],
    lines: Mapping[str, float],
) -> Figure:
    figure, (axes,) = panels(1, 7.5, 4.8)
    places = np.arange(len(names))
    means, errors = ([100 * f(x) for x in ours] for f in (np.mean, _deviation))
    axes.errorbar(means, places, xerr=errors, fmt="o", capsize=2, label="Here")
    axes.plot(paper, places, "D", fillstyle="none", label="The paper")
    for (name, value), dashes in zip(lines.items(), (":", "--"), strict=True):
        axes.axvline(100 * value, color="0.35", linestyle=dashes, linewidth=1, label=name)
    axes.set(
        xlabel="Test macro-F1 (%)", yticks=places, yticklabels=names, ylim=(len(names) - 0.5, -0.5)
    )
    axes.grid(axis="y", color="0.92")
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def label_distribution(aspects: Sequence[str], labels: np.ndarray) -> Figure:
    figure, (axes,) = panels(1, 7, 1.2 + 0.55 * min(len(aspects), 40))
    for i, (name, colour) in enumerate(zip(POLARITIES, _POLARITY_COLOURS, strict=True)):
        counts = np.sum(labels == i, axis=0)
        bars = axes.barh(
            np.arange(len(aspects)) + (i - 1) * 0.28, counts, 0.28, color=colour, label=name
        )
        axes.bar_label(bars, fmt="{:,.0f}", padding=2, fontsize=8)
    axes.set(
        xlabel="Training texts", yticks=range(len(aspects)), yticklabels=[x[:30] for x in aspects]
    )
    axes.invert_yaxis()
    axes.margins(x=0.08, y=0.02)
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def losses(outcomes: Mapping[str, Outcome]) -> Figure:
    figure, row = panels(len(outcomes), 9, 2.8, sharey=True)
    for axes, (name, outcome) in zip(row, outcomes.items(), strict=True):
        epochs = np.arange(1, outcome.history.shape[1] + 1)
        for i, label in enumerate(("Training", "Dev")):
            loss = outcome.history[..., i]
            axes.plot(epochs, loss.mean(axis=0), marker=".", label=label)
            axes.fill_between(
                epochs, loss.min(axis=0), loss.max(axis=0), color=COLOURS[i], alpha=0.2, lw=0
            )
        axes.set(title=name, xlabel="Epoch", xticks=epochs)
    row[0].set(ylabel="Cross-entropy", ylim=(0, None))
    row[0].legend()
    return figure


def confusion(matrix: np.ndarray) -> Figure:
    figure, (axes,) = panels(1, 4, 3.4)
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-9)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (i, j), share in np.ndenumerate(shares):
        label = f"{matrix[i, j]:,.0f}\n{share:.0%}"
        axes.text(j, i, label, ha="center", va="center", color="white" if share > 0.6 else "black")
    axes.set(xticks=range(3), xticklabels=POLARITIES, yticks=range(3), yticklabels=POLARITIES)
    axes.set(xlabel="Predicted", ylabel="True")
    return figure


def weights(neutral: Sequence[float], dev_f1: Sequence[np.ndarray], papers: float) -> Figure:
    figure, (axes,) = panels(1, 4.5, 3)
    means, errors = ([100 * f(x) for x in dev_f1] for f in (np.mean, _deviation))
    axes.errorbar(neutral, means, errors, marker="o", capsize=2)
    axes.axvline(papers, color="0.35", linestyle=":", linewidth=1, label="The paper's choice")
    axes.set(xlabel="Weight of the neutral class", ylabel="Dev macro-F1 (%)", xticks=neutral)
    axes.legend()
    return figure


def batch_entropy(entropies: Mapping[str, np.ndarray]) -> Figure:
    figure, row = panels(2, 9, 3.2, sharey=True)
    for axes, way in zip(row, ("with replacement", "without replacement"), strict=True):
        for count in CANDIDATES:
            values = entropies[f"entropy, {count} {way}"]
            label = f"{count} candidate{'s' * (count > 1)}"
            axes.plot(np.arange(1, len(values) + 1), values, linewidth=1, label=label)
        for name, dashes in (("uniform", ":"), ("class-balanced", "--")):
            axes.axhline(
                entropies[name].mean(), color="black", ls=dashes, lw=1, label=f"{name} (mean)"
            )
        axes.set(title=f"Entropy batches {way}", xlabel="Batch within the epoch")
    row[0].set(ylabel="Entropy of the batch's labels (bits)")
    figure.legend(
        *row[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=6,
        columnspacing=1,
        fontsize=8,
    )
    return figure


def _deviation(values: np.ndarray) -> float:
    return float(np.std(values, ddof=len(values) > 1))
