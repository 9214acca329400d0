"""The subsequence kernel beside strkernels, a dense implementation in C."""

import importlib.util
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import jax
import numpy as np
from jaxtyping import Int

from experiments.benchmarks.timing import in_turns, once
from sentiment.data import text
from sentiment.data.vocabulary import Vocabulary
from sentiment.errors import SentimentError
from sentiment.kernels.subsequence import gram
from sentiment.settings import KernelSettings

_PAPER = KernelSettings()
_EQUAL_WEIGHTS = (1.0,) * len(_PAPER.kernel.weights)  # the only kind that strkernels has
_SIDE, _GRADIENT_SIDE, _RIVAL_SIDE = 384, 64, 20  # texts on each side of the timed matrices
_TOLERANCE = 1e-5
# ASCII, less the two characters that stand for the words which a pair does not share.
_SHARED_CHARACTERS = [chr(code) for code in range(3, 128)]


def lines(texts: Sequence[str], rounds: int) -> Iterator[str]:
    width, rng = _PAPER.text.max_words, np.random.default_rng(0)
    vocabulary = Vocabulary.count(texts, _PAPER.text.min_count)
    tokens = vocabulary.known_ids(map(text.words, texts), width)
    tokens = tokens[tokens[:, 0] != 0]
    full = tokens[tokens[:, -1] != 0]
    if len(full) < 2 * _RIVAL_SIDE:  # short reviews are joined to make long ones
        words = tokens[tokens != 0]
        full = np.resize(words, (max(2, len(words) // width), width))
    for name, pool in ((f"{width}-word reviews", full), ("reviews as they come", tokens)):
        side = min(max(len(pool), _GRADIENT_SIDE), _SIDE)
        order = np.resize(rng.permutation(len(pool)), 2 * side)
        yield f"Kernel, {name}"
        yield from _compare(pool[order[:side]], pool[order[side:]], rounds)


def _compare(a: np.ndarray, b: np.ndarray, rounds: int) -> Iterator[str]:
    kernel = partial(gram, decay=_PAPER.kernel.decay, weights=_EQUAL_WEIGHTS)
    on_one_device = jax.jit(kernel)
    rivals: dict[str, Callable[[], object]] = {
        "all": lambda: np.asarray(kernel(a, b)),
        "one": lambda: np.asarray(on_one_device(a, b)),
    }
    first_call = once(rivals["all"]).wall
    rivals["one"]()
    has_rival = importlib.util.find_spec("strkernels") is not None
    if has_rival:
        rivals["strkernels"], cells, difference = _strkernels(a, b, np.asarray(kernel(a, b)))
    seconds, pairs = in_turns(rivals, rounds), len(a) * len(b)

    ours = seconds["all"]
    yield f"  pairs a second: {pairs / ours.wall:,.0f} ({ours.cpu / pairs * 1e6:.2f} CPU µs a pair)"
    yield f"  compilation: {max(0, first_call - ours.wall):.1f} s"
    slope = jax.jit(jax.grad(lambda x: gram(a[:_GRADIENT_SIDE], b[:_GRADIENT_SIDE], x).sum()))
    slope(0.8)
    sloped = in_turns({"": lambda: float(slope(0.8))}, rounds)[""].cpu / _GRADIENT_SIDE**2
    yield f"  the gradient in the decay: {sloped * 1e6:.1f} CPU µs a pair"
    if (devices := jax.device_count()) > 1:
        yield f"  {devices} devices against 1: {seconds['one'].wall / ours.wall:.2f} times as fast"
    if not has_rival:
        yield "  strkernels is not installed, so there is no comparison (pip install strkernels)"
        return
    # Its work is in proportion to the word-by-word cells, so its sample is scaled by those.
    theirs = seconds["strkernels"].cpu * np.count_nonzero(a) * np.count_nonzero(b) / cells
    yield (
        f"  against strkernels ({theirs / pairs * 1e6:.0f} CPU µs a pair): "
        f"{theirs / ours.cpu:.0f} times as fast per CPU second"
    )
    yield f"  largest relative difference from strkernels: {difference:.1e}"


def _strkernels(
    a: np.ndarray, b: np.ndarray, ours: np.ndarray
) -> tuple[Callable[[], object], int, float]:
    """A job to time, how many cells it covers, and how far strkernels' values are from ours."""
    from strkernels import SubsequenceStringKernel

    kernel = SubsequenceStringKernel(
        maxlen=len(_EQUAL_WEIGHTS), ssk_lambda=_PAPER.kernel.decay, normalizer=None
    )
    differences = []
    for i in range(len(a)):
        if pair := _as_characters(a[i], b[i]):
            theirs = float(kernel(np.array(pair[:1]), np.array(pair[1:]))[0, 0])
            differences.append(abs(float(ours[i, i]) - theirs) / (theirs or 1))
    if not (difference := float(np.max(differences or [np.nan]))) <= _TOLERANCE:
        raise SentimentError(f"The kernel and strkernels differ by {difference:.1e}.")

    # One call for each pair would mostly time its set-up. So it is timed on one whole matrix,
    # with the words folded into its alphabet.
    rows, columns = (
        np.array(
            ["".join(_SHARED_CHARACTERS[x % len(_SHARED_CHARACTERS)] for x in s if x) for s in side]
        )
        for side in (a[: 2 * _RIVAL_SIDE], b[:_RIVAL_SIDE])
    )
    cells = sum(map(len, rows)) * sum(map(len, columns))
    return lambda: kernel(rows, columns), cells, difference


def _as_characters(s: Int[np.ndarray, " time"], t: Int[np.ndarray, " time"]) -> tuple[str, ...]:
    """Two strings with the kernel value of s and t, or none if those share too many words."""
    shared = np.intersect1d(s[s != 0], t).tolist()
    if len(shared) > len(_SHARED_CHARACTERS):
        return ()
    characters = dict(zip(shared, _SHARED_CHARACTERS, strict=False))
    return tuple(
        "".join(characters.get(x, filler) for x in tokens.tolist() if x)
        for tokens, filler in ((s, "\x01"), (t, "\x02"))
    )
