"""Fits the summary's weights, on Hu and Liu's products and on model-written clauses.

The probes are ridge regressions, whose sums add up over products. So leaving a product out is
cheap, and what sits on the probes is fitted to readings of products that they have not seen.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize

from sentiment.data.formats import hu_liu
from sentiment.data.labels import NEGATIVE, NEUTRAL, POLARITIES, POSITIVE
from sentiment.summary import judge, sentences, terms
from sentiment.summary.encoding import Passage
from sentiment.summary.judge import Evidence, Weights
from sentiment.summary.sentences import Sentence

States = Mapping[Passage, np.ndarray]

_CLAUSES = Path(__file__).with_name("model_written_clauses.csv")
_CLAUSE_GROUPS = 4
_CLAUSE_WEIGHT = 5.0  # they are few, and the only examples from beyond electronics
_JOINTS = (" but ", ", ", " and ", ", although ", ", but ")
_RIDGE = 0.3  # in units of the states' variance
_SIGNED_SHARE = 0.9  # of the annotated opinions; the least clear of them count as neutral


class Example(NamedTuple):
    sentence: Sentence
    first: int
    end: int
    polarity: int

    @property
    def clause(self) -> Passage:
        return self.sentence.tokens[slice(*self.sentence.clause(self.first, self.end))]


class Group(NamedTuple):
    """What is left out together."""

    examples: list[Example]
    passages: list[tuple[Passage, int]]  # whole sentences that have one polarity
    is_real: bool


def product_group(annotated: Sequence[hu_liu.Sentence]) -> Group:
    """A feature counts as mentioned without opinion in a sentence with no annotation at all."""
    counts = Counter(terms.key_of(term) for x in annotated for term, _ in x.features)
    usual = terms.Finder(key for key, count in counts.items() if count > 1)
    examples, passages = [], []
    for text, features, _ in annotated:
        signs = {terms.key_of(x): POSITIVE if y > 0 else NEGATIVE for x, y in features if y}
        finder, parts = terms.Finder(signs) if features else usual, sentences.split(text)
        for part in parts:
            firsts = {x.key: x for x in reversed(list(finder.find(part.tokens)))}
            for key, first, end in firsts.values():
                examples.append(Example(part, first, end, signs.get(key, NEUTRAL)))
        if len(parts) == 1 and len(polarities := set(signs.values()) or {NEUTRAL}) == 1:
            passages.append((parts[0].tokens, polarities.pop()))
    return Group(examples, passages, True)


def written_groups() -> list[Group]:
    """The clauses alone, and joined in pairs that disagree."""
    with _CLAUSES.open(encoding="utf-8", newline="") as file:
        rows = [(x["text"], POLARITIES.index(x["polarity"])) for x in csv.DictReader(file)]
    rng, groups = np.random.default_rng(0), []
    for some in np.array_split(rng.permutation(len(rows)), _CLAUSE_GROUPS):
        own = [rows[i] for i in some]
        alone = [x for text, polarity in own for x in _marked(text, [polarity])]
        # A bare name takes the polarity of what follows it, and so has none of its own in a pair.
        whole = [(text, y) for text, y in own if y != NEUTRAL or text.endswith(".")]
        pairs = [
            x
            for (a, first), (b, second) in pairwise(whole)
            if first != second
            for x in _marked(a.rstrip(".") + rng.choice(_JOINTS) + b, [first, second])
        ]
        groups.append(Group(alone + pairs, [(x.sentence.tokens, x.polarity) for x in alone], False))
    return groups


def _marked(text: str, polarities: Sequence[int]) -> Iterator[Example]:
    parts = sentences.split(re.sub(r"[\[\]]", "", text))
    for term, polarity in zip(re.findall(r"\[(.*?)\]", text), polarities, strict=True):
        found = list(terms.Finder([terms.key_of(term)]).find(parts[0].tokens))
        if len(parts) == len(found) == 1:
            yield Example(parts[0], *found[0][1:], polarity)


def passages_of(groups: Sequence[Group]) -> list[Passage]:
    own = [x for group in groups for x, _ in group.passages]
    around = [y for group in groups for x in group.examples for y in (x.sentence.tokens, x.clause)]
    return list(dict.fromkeys(own + around))


class Prepared(NamedTuple):
    """A group as arrays."""

    squares: np.ndarray  # [probe, class, hidden + 1, hidden + 1]: sums of outer products
    states: Evidence  # of the examples, before the probes
    polarities: np.ndarray
    words: np.ndarray  # the states of some words,
    is_feature: np.ndarray  # and whether an opinion is about each
    is_real: bool


def prepared(group: Group, states: States) -> Prepared:
    examples = group.examples
    around = Evidence(
        np.array([states[x.clause][0] for x in examples], np.float32),
        np.array([states[x.sentence.tokens][0] for x in examples], np.float32),
        np.array([states[x.sentence.tokens][1:][x.first : x.end].mean(0) for x in examples]),
    )
    polarities = np.array([x.polarity for x in examples])
    wholes = np.vstack([around.clause, *(states[x][0] for x, _ in group.passages)])
    labels = np.append(polarities, [y for _, y in group.passages])
    words, is_feature = _words(group, states)
    classes = (
        (wholes[labels == NEGATIVE], wholes[labels == POSITIVE]),
        (wholes[labels == NEUTRAL], wholes[labels != NEUTRAL]),
        (words[~is_feature], words[is_feature]),
    )
    squares = np.array([[_square(x) for x in pair] for pair in classes])
    weight = 1 if group.is_real else _CLAUSE_WEIGHT
    return Prepared(
        weight * squares, around, polarities, words[::4], is_feature[::4], group.is_real
    )


def _words(group: Group, states: States) -> tuple[np.ndarray, np.ndarray]:
    marks = {x: np.zeros(len(x), bool) for x, _ in group.passages}
    for (tokens, _), first, end, polarity in group.examples:
        marks.setdefault(tokens, np.zeros(len(tokens), bool))[first:end] |= polarity != NEUTRAL
    is_word = np.array([sentences.is_word(token) for x in marks for token in x])
    rows = np.vstack([states[x][1:] for x in marks], dtype=np.float32)
    return rows[is_word], np.concatenate(list(marks.values()))[is_word]


def _square(rows: np.ndarray) -> np.ndarray:
    with_ones = np.column_stack([rows, np.ones(len(rows))])
    return with_ones.T @ with_ones


def _probes(squares: np.ndarray) -> np.ndarray:
    """Least squares onto -1 and 1, with both classes weighing alike."""
    columns = []
    for low, high in squares / squares[..., -1:, -1:]:
        both = (low + high) / 2
        variances = np.diag(both) - both[-1] ** 2  # that of the constant is 0
        columns.append(np.linalg.solve(both + _RIDGE * np.diag(variances), (high - low)[-1] / 2))
    return np.column_stack(columns)


def fit(groups: Sequence[Prepared]) -> Weights:
    squares = np.sum([group.squares for group in groups], axis=0)
    unseen = [_probes(squares - group.squares) for group in groups]
    read = [[judge.readings(x, y) for x in g.states] for g, y in zip(groups, unseen, strict=True)]
    evidence = Evidence(*map(np.vstack, zip(*read, strict=True)))
    polarities = np.concatenate([group.polarities for group in groups])
    is_real = np.concatenate([[x.is_real] * len(x.polarities) for x in groups])
    weights = np.where(is_real, 1, _CLAUSE_WEIGHT)

    is_signed, is_positive = polarities != NEUTRAL, polarities == POSITIVE
    balanced = is_signed * weights / np.bincount(polarities, weights)[polarities]
    both = _logistic(lambda x: judge.sign_logits(evidence, x[:2], x[2:]), 4, is_positive, balanced)
    gate, sign = both[:2], both[2:]
    features = judge.opinion_features(evidence, gate, sign)
    opinion = _logistic(lambda x: features @ x, features.shape[1], is_signed, weights)
    opinion[-1] -= np.quantile((features @ opinion)[is_signed & is_real], 1 - _SIGNED_SHARE)

    words = np.vstack([judge.readings(x.words, y) for x, y in zip(groups, unseen, strict=True)])
    is_feature = np.concatenate([group.is_feature for group in groups])
    feature = _logistic(lambda x: x[0] * words[:, judge.FEATURE] + x[1], 2, is_feature, 1.0)
    fitted = Weights(_probes(squares), feature, gate, sign, opinion)
    real = Evidence(*(x[is_real] for x in evidence))
    return _without_lean(fitted, real, polarities[is_real])


def _without_lean(weights: Weights, evidence: Evidence, polarities: np.ndarray) -> Weights:
    """With the threshold at which as large a share of complaints is found as of praise."""

    def shifted(shift: float) -> Weights:
        return weights._replace(sign=weights.sign + np.array([0, shift]))

    def lean(shift: float) -> float:
        said = judge.verdicts(evidence, shifted(shift))[0]
        praise, blame = (np.mean(said[polarities == x] == x) for x in (POSITIVE, NEGATIVE))
        return float(praise - blame)

    return shifted(brentq(lean, -5, 5, xtol=1e-3))


def _logistic(
    logits: Callable[[np.ndarray], np.ndarray], size: int, truth: np.ndarray, weights: Any
) -> np.ndarray:
    signs, shares = np.where(truth, 1, -1), np.broadcast_to(weights, truth.shape)

    def loss(x: np.ndarray) -> float:
        return np.average(np.logaddexp(0, -signs * logits(x)), weights=shares) + 1e-5 * x @ x

    return minimize(loss, np.full(size, 0.5), method="L-BFGS-B", options={"eps": 1e-4}).x
