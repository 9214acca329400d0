"""The gappy word-subsequence kernel: checks its arguments, then picks an implementation."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, PartitionSpec
from jax.typing import ArrayLike
from jaxtyping import Array, Float

from sentiment.errors import SentimentError
from sentiment.kernels import dense
from sentiment.kernels.forms import FORMS, transformable
from sentiment.kernels.inputs import Parameters, Texts, without_gaps
from sentiment.runtime import hosts

# Small calls are padded to one of these, since compiling would take far longer than they do.
_SMALL_SHAPES = ((32, 64), (128, 256))
_DENSE_SHARE = 0.3  # of the cells; where more match, the dense form is the faster on CPU too


def gram(
    a: ArrayLike,
    b: ArrayLike,
    decay: float | Array = 0.8,
    weights: Sequence[float | Array] | ArrayLike = (1, 2, 4, 8),
    normalize: bool = False,
) -> Float[Array, "n m"]:
    """The subsequence kernel between every text of `a` and every text of `b`.

    K_k(s, t) sums decay^(span in s + span in t) over every pair of occurrences of a common
    subsequence of k words, and K = sum of weights[k - 1] K_k.

    The function is pure and already compiled. Called directly, it uses all local devices. Under
    `jax.jit`, `jax.vmap` or `jax.grad` it runs wherever the caller's computation does.

    Args:
        a: int32 token ids, [n, time]. 0 is padding, wherever it stands. Lists of different
            lengths are padded.
        b: the same, [m, time]. Its width may differ.
        decay: the penalty for each word of a span, in (0, 1]. Differentiable.
        weights: one for each order, from order 1; none negative. Differentiable.
        normalize: whether to divide by sqrt(K(s, s) K(t, t)), with 0 where that is 0.

    Returns:
        float32 [n, m].
    """
    rows, columns = _checked_tokens(a, "a"), _checked_tokens(b, "b")
    one_output = _checked_weights(weights)[None]
    if rows.size == 0 or columns.size == 0:
        _checked_decay(decay)
        return jnp.zeros((len(rows), len(columns)), jnp.float32)
    if _is_traced(rows, columns, decay, one_output):
        traced = outputs(Texts(rows), Texts(columns), decay, one_output, bool(normalize))
        return jnp.asarray(traced[..., 0])
    parameters = Parameters(*_checked_decay(decay), one_output)
    values = _directly(np.asarray(rows), np.asarray(columns), parameters, bool(normalize))
    return jax.device_put(values[: len(rows), : len(columns), 0])


def _directly(a: np.ndarray, b: np.ndarray, parameters: Parameters, normalize: bool) -> np.ndarray:
    """With the texts in hand, the shape and the form can be chosen to suit them."""
    form = _usual_form()
    for shape in _SMALL_SHAPES:
        if np.all(np.maximum(a.shape, b.shape) <= shape):
            sides = (Texts(np.pad(x, np.c_[[0, 0], np.subtract(shape, x.shape)])) for x in (a, b))
            return np.asarray(_on_one_device(*sides, parameters, normalize, form))
    if form == "sparse" and _suits_the_dense_form(a, b) and _cannot_overflow(a, b, parameters):
        form = "dense"
    return _on_all_devices(Texts(a), Texts(b), parameters, normalize, form)


def _usual_form() -> str:
    return "sparse" if jax.default_backend() == "cpu" else "tiled"


def _suits_the_dense_form(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether so many cells match that visiting all is cheaper than finding those."""
    counts = [np.bincount(x[x != 0] % 65521, minlength=65521).astype(float) for x in (a, b)]
    is_enough = len(b) >= dense.CPU.columns
    return is_enough and counts[0] @ counts[1] > _DENSE_SHARE * counts[0].sum() * counts[1].sum()


def _cannot_overflow(a: np.ndarray, b: np.ndarray, parameters: Parameters) -> bool:
    """The dense form normalises in float32, and the sparse form in float64."""
    return bool(2 * parameters.weights.shape[1] * np.log10(max(a.shape[1], b.shape[1])) < 30)


def outputs(
    a: Texts, b: Texts, decay: float | Array, weights: Any, normalize: bool
) -> Float[Array | np.ndarray, "n m outputs"]:
    """`gram` for texts with word weights, and for each row of `weights` in one pass."""
    parameters = Parameters(*_checked_decay(decay), weights)
    if _is_traced(a, b, parameters):
        return transformable(a, b, parameters, normalize)
    if hosts.count() * jax.local_device_count() == 1:
        return _on_one_device(a, b, parameters, normalize, _usual_form())
    a, b, parameters = jax.device_get((a, b, parameters))
    return _on_all_devices(a, b, parameters, normalize, _usual_form())


@partial(jax.jit, static_argnums=(3, 4))
def _on_one_device(a: Texts, b: Texts, parameters: Parameters, normalize: bool, form: str) -> Array:
    return FORMS[form](without_gaps(a), without_gaps(b), parameters, normalize)


def _on_all_devices(
    a: Texts, b: Texts, parameters: Parameters, normalize: bool, form: str
) -> np.ndarray:
    """Deal the texts of the longer side to the devices in order of length, for an even load."""
    mesh = hosts.mesh()
    axis = int(len(b.tokens) > len(a.tokens))
    count = len((a, b)[axis].tokens)
    padded = jax.tree.map(lambda x: np.pad(x, ((0, -count % mesh.size), (0, 0))), (a, b)[axis])
    lengths = np.count_nonzero(padded.tokens, axis=1)
    rounds = np.argsort(lengths, kind="stable").reshape(-1, mesh.size)
    rounds[1::2] = rounds[1::2, ::-1]
    order = rounds.T.ravel()
    dealt = jax.tree.map(lambda x: x[order], padded)
    sides = (a, dealt) if axis else (dealt, b)
    if hosts.count() > 1:
        sides = tuple(hosts.placed(x, mesh, y) for x, y in zip(sides, _specs(axis), strict=True))
    values = _sharded(*sides, parameters, normalize, form, mesh, axis)
    return hosts.gathered(values).take(np.argsort(order)[:count], axis)


def _specs(axis: int) -> tuple[PartitionSpec, PartitionSpec]:
    whole, split = PartitionSpec(), PartitionSpec(hosts.AXIS)
    return (whole, split) if axis else (split, whole)


@partial(jax.jit, static_argnums=(3, 4, 5, 6))
def _sharded(
    a: Texts,
    b: Texts,
    parameters: Parameters,
    normalize: bool,
    form: str,
    mesh: Mesh,
    axis: int,
) -> Array:
    return jax.shard_map(
        lambda a, b, parameters: _on_one_device(a, b, parameters, normalize, form),
        mesh=mesh,
        in_specs=(*_specs(axis), PartitionSpec()),
        out_specs=PartitionSpec(*[None] * axis, hosts.AXIS),
        check_vma=False,
    )(a, b, parameters)


def _is_traced(*values: object) -> bool:
    """Whether a JAX transformation is at work. Constants under `jax.jit` count as traced too."""
    probe = jax.device_put(np.float32(0))
    return any(isinstance(x, jax.core.Tracer) for x in jax.tree.leaves((values, probe)))


def _checked_tokens(tokens: ArrayLike, name: str) -> Any:
    array = tokens if isinstance(tokens, jax.Array) else _as_array(tokens)
    if array.ndim != 2 or (array.size and not jnp.issubdtype(array.dtype, jnp.integer)):
        raise SentimentError(
            f"`{name}` must hold integer token ids of shape [texts, time], padded with 0; "
            f"it is {array.dtype} of shape {list(array.shape)}."
        )
    narrow = array if array.dtype == np.int32 else array.astype(np.int32)
    if isinstance(array, np.ndarray) and not np.array_equal(narrow, array):
        raise SentimentError(f"The token ids in `{name}` must fit in int32. Renumber them.")
    return narrow


def _as_array(tokens: Any) -> np.ndarray:
    """Rows of different lengths are padded."""
    if getattr(tokens, "ndim", 1) != 1 or not isinstance(tokens, Iterable):
        return np.asarray(tokens)
    try:
        rows = [np.asarray(row) for row in tokens]
    except ValueError:  # nested deeper, and ragged there
        return np.zeros(1, object)
    if any(row.ndim != 1 for row in rows):
        return np.zeros(len(rows), object)
    width = max(map(len, rows), default=0)
    # An empty list would otherwise make the whole array float.
    padded = [np.pad(x, (0, width - len(x))) if x.size else np.zeros(width, np.uint8) for x in rows]
    return np.array(padded).reshape(len(rows), width)


def _checked_decay(decay: float | Array) -> tuple[Any, Any]:
    if np.ndim(decay) != 0:
        raise SentimentError("`decay` must be a single number.")
    if isinstance(decay, jax.core.Tracer):
        return decay.astype(jnp.float32), np.float32(0)
    rounded = np.float32(decay)
    if not (rounded > 0 and float(decay) <= 1):
        raise SentimentError(f"`decay` must be above 0 and at most 1; it is {decay}.")
    return rounded, np.float32(float(decay) - float(rounded))


def _checked_weights(weights: Sequence[float | Array] | ArrayLike) -> Any:
    traced = any(isinstance(x, jax.core.Tracer) for x in jax.tree.leaves(weights))
    array: Any = (jnp if traced else np).asarray(weights, np.float32)
    if array.ndim != 1 or array.size == 0:
        raise SentimentError("`weights` must list one number for each order, as in (1, 2, 4, 8).")
    if not traced and not np.all(np.isfinite(array) & (array >= 0)):
        raise SentimentError(f"`weights` must be finite and not negative; they are {weights}.")
    return array
