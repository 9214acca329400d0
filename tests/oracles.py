"""Slow, plain versions of the algorithms, written from the papers' definitions."""

from collections import defaultdict
from itertools import combinations

import numpy as np
from scipy.signal import lfilter


def subsequence_features(text, order, decay, weights=None):
    features = defaultdict(float)
    for indices in combinations(range(len(text)), order):
        weight = 1 if weights is None else np.prod(weights[list(indices)], dtype=float)
        features[tuple(text[i] for i in indices)] += weight * decay ** (
            indices[-1] - indices[0] + 1
        )
    return features


def kernel_by_enumeration(s, t, decay, weights):
    total = 0.0
    for order, weight in enumerate(weights, 1):
        in_s, in_t = subsequence_features(s, order, decay), subsequence_features(t, order, decay)
        total += weight * sum(value * in_t.get(words, 0.0) for words, value in in_s.items())
    return total


def kernel_by_recursion(s, t, decay, weights):
    """Lodhi et al.'s dynamic programme in float64, for texts too long to enumerate."""
    if not (len(s) and len(t)):
        return 0.0
    same = np.equal.outer(s, t)
    prefixes = np.ones((len(s) + 1, len(t) + 1))
    total = 0.0
    for weight in weights:
        ending = same * decay**2 * prefixes[:-1, :-1]
        total += weight * ending.sum()
        for axis in (0, 1):
            ending = lfilter([1], [1, -decay], ending, axis=axis)
        prefixes = np.pad(ending, ((1, 0), (1, 0)))
    return total


def gram_by(kernel, a, b, decay, weights, normalize=False):
    def value(s, t):
        return kernel([x for x in s if x], [x for x in t if x], decay, weights)

    values = np.array([[value(s, t) for t in b] for s in a])
    if normalize:
        norms = np.sqrt(np.outer([value(s, s) for s in a], [value(t, t) for t in b]))
        values = np.divide(values, norms, out=np.zeros_like(values), where=norms > 0)
    return values


def voted_perceptron(x, y, epochs):
    """Figure 1 of the kernel paper: the list of (weight vector, survival count)."""
    history = [[np.zeros(x.shape[1]), 0]]
    for _ in range(epochs):
        clean = True
        for example, label in zip(x, y, strict=True):
            weights = history[-1][0]
            if label * (weights @ example) > 0:
                history[-1][1] += 1
            else:
                history.append([weights + label * example, 1])
                clean = False
        if clean:
            break
    return history


def perceptron_mistakes(gram, labels, epochs):
    counts = np.zeros(len(labels), int)
    for _ in range(epochs):
        for i, label in enumerate(labels):
            counts[i] += label * (gram[i] @ (counts * labels)) <= 0
    return counts.tolist()
