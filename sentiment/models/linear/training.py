"""Trains a linear model on reviews."""

from collections.abc import Sequence

import jax
import numpy as np
from jaxtyping import Array, Float

from sentiment.data.review import Review
from sentiment.kernels import gappy
from sentiment.kernels.gappy import BLOCK_TEXTS, Shape
from sentiment.kernels.tiles import padded
from sentiment.learners import margin
from sentiment.models.base import Training
from sentiment.models.kernel import features, similarity
from sentiment.models.kernel.features import Encoded
from sentiment.models.linear.model import LinearModel, block_of, explicit
from sentiment.models.scorer import Head
from sentiment.models.targets import Target
from sentiment.runtime.progress import log
from sentiment.settings import KernelSettings

# Added to each count, so that a rare subsequence does not pass for a telling one.
_SMOOTHING = 1.0
_FLOOR = 0.1  # so that one which both classes use alike can still count
_BAYES_FADES = (150, 300)  # words in the mean review: it helps on short ones, and harms long ones

_counted = jax.jit(gappy.counted, static_argnums=0, donate_argnums=1)
_squared_norms = jax.jit(gappy.squared_norms, static_argnums=0)
_features = jax.jit(gappy.features, static_argnums=0)


def prepare(run: KernelSettings, goal: Target, reviews: Sequence[Review]) -> Training[LinearModel]:
    targets, importance = goal.values(reviews), np.array([x.weight for x in reviews])
    is_taught = (np.abs(targets) == 1) | (run.train.ratings == "all")
    norm_of = similarity.of(run).usual_norm if run.kernel.normalize == "none" else lambda _: 1.0
    fitted, parts = features.fit(features.Options.of(run), reviews, targets * importance, norm_of)
    blocks = [part.take(*x) for part in map(_compact, parts) for x in gappy.portions(part.lengths)]
    words = len(fitted.vocabulary.words)
    log.info("Training on %s reviews, with %s words.", f"{is_taught.sum():,}", f"{words:,}")

    def by_block(values: np.ndarray) -> Float[np.ndarray, "blocks texts ..."]:
        own = np.split(values, np.cumsum([len(x.lengths) for x in blocks])[:-1])
        return np.stack([padded(x, BLOCK_TEXTS) for x in own]).astype(np.float32)

    shape, parameters = explicit(run.kernel)
    needs_counts = run.kernel.contrast or run.train.bayes
    counts = _counts(shape, blocks if needs_counts else (), by_block(targets * importance))
    scales, ratios, seen = _contrasts(counts, run.kernel.contrast)
    parameters = jax.device_put(parameters._replace(scales=scales))
    squares = np.stack([np.asarray(_squared_norms(shape, parameters, block_of(x))) for x in blocks])

    flat, extras = squares.reshape(-1, shape.orders), np.concatenate([x.extras for x in blocks])
    normalised = flat * gappy.factors_of(flat, np.asarray(parameters.weights), shape.normalize) ** 2
    examples = margin.Example(
        np.stack([gappy.bounds_of(x.lengths) for x in blocks]),
        by_block(extras),
        normalised.sum(axis=1).reshape(len(blocks), -1) + by_block(np.sum(extras**2, axis=1)),
        *map(by_block, _merged(reviews, targets, run.train.cost * importance * is_taught)),
    )

    def occurrences(i: int) -> gappy.Occurrences:
        return _features(shape, parameters, block_of(blocks[i]), squares[i])

    def finish(state: margin.State) -> LinearModel:
        sparse, dense = margin.averaged(state)
        usual_length = sum(len(x.tokens) for x in blocks) / len(reviews)
        share = run.train.bayes * float(np.interp(usual_length, _BAYES_FADES, (1, 0)))
        weights = margin.Weights(_with_bayes(sparse, ratios, seen, share), dense)
        return LinearModel(
            Head.of(goal, reviews), fitted, shape, jax.device_get(parameters), weights
        )

    return Training(margin.Blocked(occurrences, examples, 2**shape.bits, run.train.epochs), finish)


def _merged(
    reviews: Sequence[Review], targets: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first copy of a text gets the mean target of all its copies, and their summed cost.

    Apart, copies with opposite targets would undo each other's steps for many epochs.
    """
    digests = np.fromiter((hash(x.cleaned) for x in reviews), np.int64)
    _, firsts, text = np.unique(digests, return_index=True, return_inverse=True)
    sums, totals = (np.bincount(firsts[text], x, len(text)) for x in (targets * costs, costs))
    return sums / np.where(totals, totals, 1), totals


def _compact(texts: Encoded) -> Encoded:
    tokens = texts.tokens.astype(np.min_scalar_type(texts.tokens.max(initial=0)))
    return texts._replace(tokens=tokens, weights=texts.weights.astype(np.float16))


def _counts(
    shape: Shape, blocks: Sequence[Encoded], votes: Float[np.ndarray, "blocks texts"]
) -> Float[Array, "2 features"]:
    counts = jax.device_put(np.zeros((2, 2**shape.bits), np.float32))
    for texts, own in zip(blocks, votes, strict=False):
        counts = jax.block_until_ready(_counted(shape, counts, block_of(texts), own))
    return counts


@jax.jit
def _contrasts(counts: Float[Array, "2 features"], power: float) -> tuple[Array, Array, Array]:
    """Each feature's scale, its log-count ratio, and how many reviews hold it."""
    ratios = features.log_count_ratios(counts, _SMOOTHING)
    return (abs(ratios) + _FLOOR) ** power, ratios, counts.sum(axis=0)


def _with_bayes(weights: np.ndarray, ratios: Array, seen: Array, share: float) -> np.ndarray:
    """Naive Bayes errs on other reviews than the margin learner does, so their sum beats both."""
    ours, theirs = (np.sum(np.asarray(seen) * np.asarray(x) ** 2) for x in (weights, ratios))
    return weights + share * np.sqrt(ours / (theirs + 1e-9)) * np.asarray(ratios)
