import subprocess
import sys
from functools import partial
from math import comb

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentiment
from sentiment.kernels import dense, inputs, subsequence
from tests.conftest import compilations
from tests.oracles import gram_by, kernel_by_enumeration, kernel_by_recursion, subsequence_features

PAPER_WEIGHTS = (1, 2, 4, 8)
FEW_LANES = dense.CPU._replace(rows=2)
_dense = jax.jit(dense.gram, static_argnums=(3, 4))
_without_gaps = jax.jit(inputs.without_gaps)


def dense_gram(a, b, decay=0.8, weights=PAPER_WEIGHTS, normalize=False, layout=FEW_LANES):
    rounded = np.float32(decay)
    parameters = inputs.Parameters(
        rounded, np.float32(decay - float(rounded)), np.float32([weights])
    )
    a, b = (_without_gaps(inputs.Texts(x)) for x in (a, b))
    return _dense(a, b, parameters, normalize, layout)[..., 0]


@pytest.fixture(params=["public", "dense"], scope="module")
def gram(request):
    """On CPU the public function is the sparse form."""
    return sentiment.gram if request.param == "public" else dense_gram


def padded(texts, width):
    return np.array([[*text, *[0] * (width - len(text))] for text in texts], np.int32)


def letters(*texts):
    return padded([[ord(c) for c in text] for text in texts], 32)


def assert_close(actual, expected):
    assert actual.dtype == np.float32
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-37)


def texts(count, width):
    """Few distinct words, so that matches abound, and padding anywhere."""
    row = st.lists(st.integers(0, 4), min_size=width, max_size=width)
    return st.lists(row, min_size=count, max_size=count).map(lambda x: np.array(x, np.int32))


@pytest.mark.parametrize(("order", "normalize"), [(1, False), (2, True), (4, False), (6, True)])
@given(a=texts(2, 9), b=texts(4, 7), decay=st.floats(0.05, 1), data=st.data())
def test_matches_enumeration(gram, order, normalize, a, b, decay, data):
    weights = data.draw(st.tuples(*[st.sampled_from([0, 0.25, 1, 3])] * order))
    expected = gram_by(kernel_by_enumeration, a, b, decay, weights, normalize)
    assert_close(gram(a, b, decay, weights, normalize), expected)


@given(a=texts(2, 9), b=texts(2, 7), decay=st.floats(0.05, 1))
def test_the_two_oracles_agree(a, b, decay):
    np.testing.assert_allclose(
        gram_by(kernel_by_recursion, a, b, decay, PAPER_WEIGHTS),
        gram_by(kernel_by_enumeration, a, b, decay, PAPER_WEIGHTS),
    )


@pytest.mark.parametrize("decay", [0.05, 0.999, 1.0])
def test_long_texts(gram, decay):
    rng = np.random.default_rng(0)
    a = padded([rng.zipf(1.3, 2048) % 5000 + 1, [1] * 2048], 2048)
    b = padded([rng.zipf(1.3, 2047) % 5000 + 1, [1] * 700], 2047)
    assert_close(gram(a, b, decay), gram_by(kernel_by_recursion, a, b, decay, PAPER_WEIGHTS))


@pytest.mark.parametrize("decay", [0.05, 0.13, 0.15, 0.2, 0.9])
def test_every_length_up_to_the_width(gram, decay):
    """The sparse form changes scale between decays 0.13 and 0.15 at this width."""
    rng = np.random.default_rng(1)
    a = padded([rng.integers(1, 30, n) for n in (0, 1, 3, 64, 127, 128, 129, 255, 256)], 256)
    weights = (0, 0, 0, 1)
    assert_close(gram(a, a, decay, weights), gram_by(kernel_by_recursion, a, a, decay, weights))


def test_a_chain_across_the_whole_of_two_long_texts(gram):
    a = np.array([[1, *[2] * 2046, 3]], np.int32)
    b = np.array([[1, *[4] * 2046, 3]], np.int32)
    assert_close(gram(a, b, 0.99, (0, 1)), [[0.99**4096]])


def test_one_word_repeated_without_decay(gram):
    a = np.ones((1, 256), np.int32)
    expected = sum(w * comb(256, k) ** 2 for k, w in enumerate(PAPER_WEIGHTS, 1))
    assert_close(gram(a, a, 1.0), [[float(expected)]])
    assert_close(gram(a, a, 1.0, PAPER_WEIGHTS, True), [[1.0]])


@pytest.mark.parametrize(
    ("s", "t", "decay", "weights", "normalize", "expected"),
    [
        # Lodhi et al. 2002
        ("car", "cat", 0.7, (0, 1), False, 0.7**4),
        ("cat", "cat", 0.7, (0, 1), False, 2 * 0.7**4 + 0.7**6),
        # The test suites of Harry, flakes and Shogun, and a run of BOSS
        ("gatta", "cata", 0.3, (1,), False, 6 * 0.3**2),
        ("gatta", "cata", 0.3, (0, 1), False, 0.3**7 + 2 * 0.3**5 + 2 * 0.3**4),
        ("gatta", "cata", 0.3, (0, 0, 1, 0), False, 2 * 0.3**7),
        ("gatta", "cata", 0.8, (1, 1, 1, 1, 1), False, 5.9437056),
        ("ABCDEFG", "EFGHIJK", 1.0, (1, 1), True, 6 / 28),
        ("gatta", "cata", 0.8, PAPER_WEIGHTS, False, 8.886272),
    ],
)
def test_published_values(gram, s, t, decay, weights, normalize, expected):
    assert_close(gram(letters(s), letters(t), decay, weights, normalize), [[expected]])


def test_lodhis_sentences(gram):
    a, b = letters("science is organized knowledge"), letters("wisdom is organized life")
    values = np.array([gram(a, b, 0.5, weights, True)[0, 0] for weights in np.eye(6)])
    assert_close(values, [0.848679, 0.579814, 0.478455, 0.438871, 0.405745, 0.369156])


def test_any_int32_ids_over_many_rows():
    rng = np.random.default_rng(2)
    a, b = rng.integers(0, 40, (900, 250)), rng.integers(0, 50, (2, 30))
    renamed = np.array([0, 2**31 - 1, -7, 65535, 65536, *range(2**20, 2**20 * 46, 2**20)])
    values = sentiment.gram(renamed[a], renamed[b])
    np.testing.assert_array_equal(values, sentiment.gram(a, b))
    assert_close(values[::100], gram_by(kernel_by_recursion, a[::100], b, 0.8, PAPER_WEIGHTS))


def test_is_positive_semidefinite(gram):
    a = np.random.default_rng(3).integers(0, 9, (30, 20), np.int32)
    assert np.linalg.eigvalsh(np.float64(gram(a, a, normalize=True))).min() > -1e-6


@pytest.mark.parametrize("shapes", [((0, 4), (2, 4)), ((2, 4), (0, 4)), ((2, 0), (3, 4))])
def test_no_texts_or_no_words(shapes):
    a, b = (np.ones(shape, np.int32) for shape in shapes)
    assert_close(sentiment.gram(a, b, normalize=True), np.zeros((len(a), len(b))))


def test_under_jit_and_vmap():
    a = np.random.default_rng(4).integers(0, 5, (2, 3, 8), np.int32)
    expected = np.array([gram_by(kernel_by_enumeration, x, x, 0.5, (1, 2)) for x in a])
    pinned = jax.device_put(a[0], jax.devices()[-1])
    assert_close(jax.jit(sentiment.gram)(pinned, pinned, 0.5, (1.0, 2.0)), expected[0])
    assert_close(jax.jit(lambda: sentiment.gram(a[0], a[0], 0.5, (1, 2)))(), expected[0])
    assert_close(jax.vmap(lambda x: sentiment.gram(x, x, 0.5, (1, 2)))(a), expected)
    by_decay = jax.vmap(lambda decay: sentiment.gram(a[0], a[0], decay, (1, 2)))
    assert_close(by_decay(jnp.array([0.9, 0.5]))[1], expected[0])
    with jax.enable_x64(True):
        assert_close(sentiment.gram(a[0], a[0], 0.5, (1, 2)), expected[0])


def test_gradients():
    a, b = letters("gatta"), letters("cata")
    by_decay, by_weights = jax.grad(lambda *x: sentiment.gram(a, b, *x)[0, 0], (0, 1))(
        0.8, jnp.float32(PAPER_WEIGHTS)
    )
    assert_close(by_decay, 44.33408)
    orders = [kernel_by_enumeration("gatta", "cata", 0.8, weights) for weights in np.eye(4)]
    assert_close(by_weights, orders)
    bend = jax.grad(jax.grad(lambda decay: sentiment.gram(a, b, decay, (0, 0, 1))[0, 0]))(0.8)
    assert_close(bend, 2 * 7 * 6 * 0.8**5)  # of 2 decay^7


def test_normalised_gradient_with_an_empty_text():
    a = letters("gatta", "cata", "")

    def oracle(decay):
        return gram_by(kernel_by_enumeration, a, a, decay, PAPER_WEIGHTS, True).sum()

    slope = jax.jit(jax.grad(lambda decay: sentiment.gram(a, a, decay, normalize=True).sum()))(0.5)
    np.testing.assert_allclose(slope, (oracle(0.5 + 1e-6) - oracle(0.5 - 1e-6)) / 2e-6, rtol=1e-4)


def test_tiles_do_not_change_dense_values():
    a = np.random.default_rng(5).integers(0, 5, (7, 10), np.int32)
    expected = gram_by(kernel_by_enumeration, a, a[:5], 0.8, PAPER_WEIGHTS, True)
    for layout in (dense.Layout(2, 3, (3, 2)), dense.Layout(4, 1, (1, 1), skips_padding=False)):
        assert_close(dense_gram(a, a[:5], normalize=True, layout=layout), expected)


def test_texts_that_mostly_match_take_the_dense_form():
    a = np.random.default_rng(6).integers(0, 3, (130, 7), np.int32)
    assert subsequence._suits_the_dense_form(a, a)
    assert not subsequence._suits_the_dense_form(*[np.arange(900).reshape(100, 9)] * 2)
    expected = gram_by(kernel_by_enumeration, a[:4], a, 0.8, PAPER_WEIGHTS, True)
    assert_close(sentiment.gram(a, a, normalize=True)[:4], expected)


def test_small_calls_of_any_shape_compile_at_most_twice():
    rng = np.random.default_rng(7)
    with compilations() as compiled:
        for n, m, time in rng.integers(1, 90, (20, 3)):
            a, b = rng.integers(0, 9, (n, time)), rng.integers(0, 9, (m, time + 3))
            assert sentiment.gram(a, b, weights=(1, 2, 3, 4, 5)).shape == (n, m)
    assert 1 <= len(compiled) <= 2


@pytest.mark.parametrize("moving", ["nothing", "decay", "word weights"])
def test_memory_does_not_grow_with_pairs_times_length_squared(moving):
    def total(decay, weights, a):
        texts = inputs.Texts(a, weights)
        return subsequence.outputs(texts, texts, decay, np.ones((1, 4), np.float32), True).sum()

    function = total if moving == "nothing" else jax.grad(total, int(moving != "decay"))
    a = jax.ShapeDtypeStruct((1000, 256), np.int32)
    compiled = jax.jit(function).lower(0.8, jax.ShapeDtypeStruct(a.shape, np.float32), a).compile()
    assert compiled.memory_analysis().temp_size_in_bytes < 2**30  # untiled: 260 GB


@pytest.mark.parametrize(("platform", "is_dense"), [("cpu", False), ("tpu", True), ("cuda", True)])
def test_the_platform_chooses_the_form(platform, is_dense):
    a = jax.ShapeDtypeStruct((4, 16), np.int32)
    text = jax.export.export(jax.jit(sentiment.gram), platforms=[platform])(a, a).mlir_module()
    assert "dot_general" not in text
    assert ("xf64>" not in text) == is_dense


def test_using_the_library_changes_no_global_setting():
    script = """
import os, jax
before = dict(jax.config.values), dict(os.environ)
import sentiment
sentiment.gram([[1, 2]], [[1, 2]])
assert before == (dict(jax.config.values), dict(os.environ))
assert jax.numpy.ones(1).dtype == "float32"
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"a": [1, 2]}, "shape"),
        ({"b": [[0.5]]}, "integer"),
        ({"a": [[2**32 + 1]]}, "int32"),
        ({"decay": 0}, "decay"),
        ({"decay": 1.01}, "decay"),
        ({"decay": float("nan")}, "decay"),
        ({"weights": ()}, "weights"),
        ({"weights": (1, -1)}, "negative"),
    ],
)
def test_bad_arguments_are_named(change, named):
    with pytest.raises(sentiment.SentimentError, match=named):
        sentiment.gram(**{"a": [[1]], "b": [[1]], **change})


def dense_outputs(a, b, parameters, normalize):
    return _dense(_without_gaps(a), _without_gaps(b), parameters, normalize, dense.CPU)


# Filler words that match nothing make the texts long enough for the moving scale.
@pytest.mark.parametrize(("order", "decay", "filler"), [(1, 0.5, 0), (3, 0.5, 0), (3, 2**-4, 200)])
@pytest.mark.parametrize(
    "form", [partial(subsequence._on_all_devices, form="sparse"), dense_outputs]
)
@given(a=texts(2, 9), b=texts(4, 9), seed=st.integers(0, 99))
def test_word_weights_and_each_order_apart(form, order, decay, filler, a, b, seed):
    rng = np.random.default_rng(seed)
    long = (np.pad(x, ((0, 0), (0, filler)), constant_values=i) for i, x in ((8, a), (9, b)))
    rows, columns = (inputs.Texts(x, rng.random(x.shape, np.float32)) for x in long)
    parameters = inputs.Parameters(
        np.float32(decay), np.float32(0), np.eye(order, dtype=np.float32)
    )

    def features(texts, i, k):
        kept = texts.tokens[i, :9] != 0
        return subsequence_features(texts.tokens[i, :9][kept], k, decay, texts.weights[i, :9][kept])

    expected = np.zeros((2, 4, order))
    for i, j, k in np.ndindex(expected.shape):
        s, t = features(rows, i, k + 1), features(columns, j, k + 1)
        expected[i, j, k] = sum(s[words] * t[words] for words in s)
    assert_close(form(rows, columns, parameters, False), expected)


def test_ragged_lists_are_padded():
    ragged, padded = (
        [[1, 2, 3], [], np.array([3]), (2, 3)],
        [[1, 2, 3], [0] * 3, [3, 0, 0], [2, 3, 0]],
    )
    np.testing.assert_array_equal(sentiment.gram(ragged, ragged), sentiment.gram(padded, padded))


def test_the_gradient_in_the_word_weights():
    rng = np.random.default_rng(0)
    tokens, weights = rng.integers(1, 4, (3, 6), np.int32), rng.random((3, 6), np.float32) + 0.5

    def total(weights):
        texts = inputs.Texts(tokens, weights)
        return subsequence.outputs(texts, texts, 0.8, np.ones((1, 3), np.float32), False).sum()

    nudge = 0.01 * rng.normal(size=weights.shape).astype(np.float32)
    slope = (total(weights + nudge) - total(weights - nudge)) / 2
    assert np.sum(jax.grad(total)(weights) * nudge) == pytest.approx(slope, rel=5e-3)
