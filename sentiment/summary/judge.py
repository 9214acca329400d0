"""From an encoder's states to a verdict on a mention, by a few small fitted weights."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.special import expit, logit

from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE

SHIPPED = Path(__file__).with_name("weights.json")
# Three linear probes: whether a passage is positive, whether it holds an opinion, and whether a
# token names a feature.
SIGN, OPINION, FEATURE = PROBES = range(3)
# How many mentions of doubt an aspect's mood starts from, and the most logits that it adds.
_MOOD_DOUBT, _MOST_MOOD = 2.0, 1.5
_MOOD_ROUNDS = 30


class Weights(NamedTuple):
    probes: Float[np.ndarray, "hidden+1 probes"]  # the last row is the bias
    feature: Float[np.ndarray, " 2"]  # turns that probe into a probability
    gate: Float[np.ndarray, " 2"]  # how far a clause speaks for itself
    sign: Float[np.ndarray, " 2"]
    opinion: Float[np.ndarray, " 5"]


class Shipped(NamedTuple):
    fingerprint: str  # of the encoder, since the weights fit no other
    credit: str
    weights: Weights

    def as_json(self) -> str:
        arrays = {name: x.round(5).tolist() for name, x in self.weights._asdict().items()}
        return json.dumps({**self._asdict(), "weights": arrays})


def shipped() -> Shipped:
    stored = json.loads(SHIPPED.read_bytes())
    weights = Weights(**{name: np.array(x) for name, x in stored.pop("weights").items()})
    return Shipped(**stored, weights=weights)


class Evidence(NamedTuple):
    """What the probes read, for each of some mentions."""

    clause: Float[np.ndarray, "n probes"]
    sentence: Float[np.ndarray, "n probes"]
    term: Float[np.ndarray, "n probes"]


def readings(
    states: Float[np.ndarray, "rows hidden"], probes: np.ndarray
) -> Float[np.ndarray, "rows probes"]:
    return (states @ probes[:-1] + probes[-1]).astype(np.float32)


def feature_probability(term: Float[np.ndarray, "n probes"], weights: Weights) -> np.ndarray:
    return expit(weights.feature[0] * term[:, FEATURE] + weights.feature[1])


def clause_share(evidence: Evidence, gate: np.ndarray) -> Float[np.ndarray, " n"]:
    """A clause with an opinion decides alone. A fragment leans on its sentence."""
    return expit(gate[0] * evidence.clause[:, OPINION] + gate[1])


def blended(evidence: Evidence, gate: np.ndarray) -> Float[np.ndarray, "n probes"]:
    share = clause_share(evidence, gate)[:, None]
    return share * evidence.clause + (1 - share) * evidence.sentence


def sign_logits(evidence: Evidence, gate: np.ndarray, sign: np.ndarray) -> np.ndarray:
    return sign[0] * blended(evidence, gate)[:, SIGN] + sign[1]


def opinion_features(evidence: Evidence, gate: np.ndarray, sign: np.ndarray) -> np.ndarray:
    sureness = np.abs(sign_logits(evidence, gate, sign))
    opinions = evidence.clause[:, OPINION], evidence.sentence[:, OPINION]
    return np.column_stack([*opinions, evidence.term[:, FEATURE], sureness, np.ones_like(sureness)])


def verdicts(
    evidence: Evidence, weights: Weights, groupings: Sequence[Int[np.ndarray, " n"]] = ()
) -> tuple[Int[np.ndarray, " n"], Float[np.ndarray, " n"]]:
    """Each mention's polarity, and how sure that is, from 0 to 1.

    `groupings` number the mentions that share a mood, from coarse to fine.
    """
    signs = sign_logits(evidence, weights.gate, weights.sign)
    opinions = opinion_features(evidence, weights.gate, weights.sign) @ weights.opinion
    mood = np.zeros_like(signs)
    for groups in groupings:
        mood = _mood(signs, (opinions > 0) * expit(opinions) ** 4, groups, mood)
    signs = signs + mood
    polarities = np.where(opinions < 0, NEUTRAL, np.where(signs > 0, POSITIVE, NEGATIVE))
    return polarities, expit(np.abs(opinions)) * np.where(opinions < 0, 1, expit(np.abs(signs)))


def _mood(signs: np.ndarray, says: np.ndarray, groups: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The log-odds of praise in each mention's group, by EM (Saerens et al. 2002).

    The probes assume as much praise as blame. Left so, their errors pull every score towards 0.
    """
    mood, total = start, np.bincount(groups, says)[groups] + _MOOD_DOUBT
    for _ in range(_MOOD_ROUNDS):
        praise = np.bincount(groups, says * expit(signs + mood))[groups]
        mood = np.clip(
            logit((praise + _MOOD_DOUBT * expit(start)) / total), -_MOST_MOOD, _MOST_MOOD
        )
    return mood
