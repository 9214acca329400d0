"""Brings a model or a checkpoint in an older format up to the current one."""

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
    elif "weights" in arrays:  # a learner on a budget
        arrays["mistakes"] = np.array(0)
    return Saved({**saved.metadata, "history": history}, arrays)
