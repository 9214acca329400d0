"""How the perceptrons of a whole run give one score: by averaging, or by voting.

The steps at which mistakes were made describe the run: every perceptron, and how long it survived.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int


class Voters(NamedTuple):
    """The perceptron after each mistake, each given by its change to the one before."""

    support: Int[np.ndarray, " mistakes"]  # which of the kept examples was added
    label: Float[np.ndarray, " mistakes"]  # with which weight
    survival: Int[np.ndarray, " mistakes"]  # for how many steps the result stood, in int64


def from_mistakes(
    mistakes: Int[np.ndarray, " mistakes"], steps: int, labels: Float[np.ndarray, " n"]
) -> tuple[Int[np.ndarray, " supports"], Voters]:
    """The examples to keep and the voters, from the steps at which mistakes were made."""
    examples = mistakes % len(labels)
    kept, support = np.unique(examples, return_inverse=True)
    return kept, Voters(support, labels[examples], np.diff(mistakes.astype(np.int64), append=steps))


def coefficients(model: Voters) -> Float[np.ndarray, " supports"]:
    """Each support's weight in the average of the voters."""
    remaining = np.cumsum(model.survival[::-1])[::-1] / model.survival.sum()
    return np.bincount(model.support, model.label * remaining)


def averaged(values: Float[np.ndarray, "n supports"], model: Voters) -> Float[np.ndarray, " n"]:
    """The voters' scores averaged by survival, from kernel values against the supports."""
    return np.sum(values * coefficients(model), axis=1)


def voted(values: Float[np.ndarray, "n supports"], model: Voters) -> Float[np.ndarray, " n"]:
    """The signs of the voters' scores averaged by survival: from -1 to 1."""
    signs = np.sign(np.cumsum(values[:, model.support] * model.label, axis=1))
    return signs @ model.survival / model.survival.sum()


RULES = {"averaged": averaged, "voted": voted}
