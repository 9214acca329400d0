"""Aspect labels as numbers. A model has the first three classes, or the first four."""

import numpy as np
from jaxtyping import Bool, Float, Int

NEGATIVE, NEUTRAL, POSITIVE, ABSENT, CONFLICT = range(5)
POLARITIES = ("negative", "neutral", "positive")
NAMES = (*POLARITIES, "not_mentioned", "conflict")


def three_way(labels: Int[np.ndarray, "..."]) -> Int[np.ndarray, "..."]:
    """As the aspect paper has them: whatever has no sign is neutral."""
    return np.where(labels < ABSENT, labels, NEUTRAL)


def likelihood_table(classes: int) -> Bool[np.ndarray, "labels classes"]:
    """The classes that agree with each label. A conflict is a mention of any polarity."""
    labels = np.arange(len(NAMES))
    if classes <= ABSENT:
        return three_way(labels)[:, None] == np.arange(classes)
    return np.vstack([np.eye(classes, dtype=bool), np.arange(classes) != ABSENT])


def decide(probabilities: Float[np.ndarray, "... classes"]) -> Int[np.ndarray, "..."]:
    """The likeliest polarity, unless a mention is less likely than none."""
    polarity = probabilities[..., :ABSENT].argmax(axis=-1)
    return np.where(probabilities[..., ABSENT:].sum(axis=-1) > 0.5, ABSENT, polarity)
