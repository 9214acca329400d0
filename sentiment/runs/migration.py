"""Brings a model or a checkpoint in an older format up to the current one."""

import copy
import re

import numpy as np

from sentiment.models.saved import Saved

_NETWORK_FIGURES = ("loss", "dev_loss", "dev_score")
_NETWORK_NAMES = {
    r"^step$": "sampler:step",
    r"^learner:params:params:": "descent:params:",
    r"^learner:optimizer:(count$|[mn]u:)(?:params:)?": r"descent:optimizer:adam:\1",
    r"^learner:loss_sum$": "descent:loss_sum",
    r"^best_params:params:": "best:params:",
}


def from_format_1(saved: Saved) -> Saved:
    """Format 1 kept a history only for networks, among the arrays, and no state for the sampler."""
    arrays = dict(saved.arrays)
    rows = arrays.pop("history", arrays.pop("model:history", np.zeros((0, 3))))
    history = [
        {"epoch": epoch, **dict(zip(_NETWORK_FIGURES, row, strict=True))}
        for epoch, row in enumerate(rows.tolist(), 1)
    ]
    if "learner:loss_sum" in arrays:
        for old, new in _NETWORK_NAMES.items():
            arrays = {re.sub(old, new, name): x for name, x in arrays.items()}
        scores = np.append(-1.0, rows[:, 2])
        arrays |= {
            "sampler:order": np.zeros(0, np.int64),
            "descent:optimizer:rate:count": arrays["descent:optimizer:adam:count"],
            "best:epoch": np.array(scores.argmax()),
            "best:score": np.array(scores.max()),
        }
    return Saved({**saved.metadata, "history": history}, arrays)


def from_format_2(saved: Saved) -> Saved:
    """Format 2 had a budget of supports and a dual margin learner. Their models need neither.

    Their unfinished states are marked, so that the learner that took their place starts again.
    """
    metadata, arrays = copy.deepcopy(dict(saved.metadata)), dict(saved.arrays)
    metadata.get("settings", {}).get("train", {}).pop("budget", None)
    if "mean" in arrays:
        metadata["is_superseded"] = True
    elif "mistakes" in arrays:
        arrays["rows"] = np.array(64)
    return Saved(metadata, arrays)


STEPS = {1: from_format_1, 2: from_format_2}
