import flax.linen as nn
import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, log_softmax

from sentiment.data import labels
from sentiment.learners import gradient
from sentiment.models.neural import passages, training
from sentiment.models.neural.classifier import Classifier, recurrent_network
from sentiment.networks.cells import CELLS
from sentiment.networks.packing import pack
from sentiment.settings import Network


def final_state(vectors, inputs, recurrent, cell):
    """The paper's equations 1 and 7 to 12, for one text."""
    h = c = np.zeros(len(recurrent))
    for x in vectors:
        if cell == "rnn":
            h = expit(x @ inputs + h @ recurrent)
        else:
            i, f, o, new = np.split(x @ inputs + h @ recurrent, 4)
            c = expit(f) * c + expit(i) * np.tanh(new)
            h = expit(o) * np.tanh(c)
    return h


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("cell", ["rnn", "lstm"])
def test_follows_the_papers_equations_whatever_shares_the_batch(cell, bidirectional):
    rng = np.random.default_rng(0)
    texts = [rng.integers(1, 20, size) for size in rng.integers(1, 13, 150)]
    network = recurrent_network(Network(cell, bidirectional, 7, 5), 20, 2)
    shapes = jax.eval_shape(network.init, jax.random.key(0), pack(texts[:1], 1))
    params = jax.tree.map(lambda x: rng.normal(size=x.shape).astype(np.float32) / 2, shapes)
    weights = params["params"]
    assert len(weights["input"]) == (2 if cell == "lstm" and bidirectional else 1)

    def expected(text):
        vectors = weights["words"][text]
        states = [final_state(vectors, weights["input"][0], weights["recurrent"][0], cell)]
        if bidirectional:
            states += [
                final_state(vectors[::-1], weights["input"][-1], weights["recurrent"][1], cell)
            ]
        logits = np.concatenate(states) @ weights["output"]["kernel"] + weights["output"].get(
            "bias", 0
        )
        return log_softmax(logits.reshape(2, 3), axis=-1)

    actual = Classifier(None, 20, network, weights).log_probabilities(texts)
    np.testing.assert_allclose(actual, list(map(expected, texts)), atol=1e-5)


@given(st.lists(st.integers(1, 300), min_size=1, max_size=32))
def test_packing_keeps_every_text_whole_in_few_shapes(lengths):
    texts = [np.arange(1, size + 1) + 1000 * i for i, size in enumerate(lengths)]
    batch = pack(texts, 32)
    for i, text in enumerate(texts):
        assert batch.tokens[batch.first[i] : batch.last[i] + 1, batch.lane[i]].tolist() == list(
            text
        )
    assert batch.starts.sum() == batch.ends.sum() == len(texts)
    assert len(batch.tokens) in (64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536)


def test_the_loss_weighs_classes_skips_padding_and_takes_a_conflict_as_a_mention():
    probabilities = np.array([[[0.1, 0.2, 0.3, 0.4]]] * 4)
    truth = np.array([[labels.POSITIVE], [labels.ABSENT], [labels.CONFLICT], [0]])
    loss = training.cross_entropy(
        np.log(probabilities), labels.likelihood_table(4)[truth], np.array([[1.1], [0.8], [1], [0]])
    )
    assert loss == pytest.approx(-(1.1 * np.log(0.3) + 0.8 * np.log(0.4) + np.log(0.6)) / 3)


GOOD, BAD, AWFUL = [0.1, 0.1, 0.7, 0.1], [0.5, 0.1, 0.3, 0.1], [0.97, 0.01, 0.01, 0.01]
PLAIN, SILENT = [0.1, 0.6, 0.1, 0.2], [0.1, 0.0, 0.1, 0.8]


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        ([SILENT] * 50 + [BAD], BAD),
        ([PLAIN, GOOD, PLAIN], GOOD),
        ([BAD, GOOD, BAD], GOOD),
        ([GOOD, AWFUL], AWFUL),
        ([SILENT, PLAIN], PLAIN),
        ([SILENT, SILENT], SILENT),
    ],
)
def test_how_the_sentences_of_a_review_combine(sentences, expected):
    probabilities = np.array([GOOD, *sentences, BAD])[:, None]
    combined = passages.combine(probabilities, np.array([1, len(sentences), 1]))
    np.testing.assert_allclose(combined[:, 0], [GOOD, expected, BAD])


def test_the_gru_is_flaxs_without_biases():
    rng = np.random.default_rng(0)
    x, h, inputs, recurrent = (
        rng.normal(size=s).astype(np.float32) for s in [4, 5, (4, 15), (5, 15)]
    )
    params = jax.tree.map(np.zeros_like, nn.GRUCell(5).init(jax.random.key(0), h, x))
    for side, weights in (("i", inputs), ("h", recurrent)):
        for gate, kernel in zip("rzn", np.split(weights, 3, axis=1), strict=True):
            params["params"][side + gate]["kernel"] = kernel
    (ours,) = CELLS["gru"].step(x @ inputs, h @ recurrent, (h,))
    np.testing.assert_allclose(ours, nn.GRUCell(5).apply(params, h, x)[0], atol=1e-6)


def test_the_linear_schedule_and_a_faster_head():
    """Under a constant gradient, each step of Adam is the rate."""
    adam = gradient.Adam(0.1, 20, gradient.SCHEDULES["linear"], speeds=(("head", 10.0),))
    state, done = gradient.init(adam, {"body": 0.0, "head": 0.0}), (np.arange(20) + 0.5) / 20
    for total in 0.1 * np.cumsum(np.minimum(done / 0.1, (1 - done) / 0.9)):
        state = gradient.step(adam, state, lambda x: -x["body"] - x["head"])
        assert state.params == pytest.approx({"body": total, "head": 10 * total}, rel=1e-4)


def test_clipping_bounds_what_adam_sees():
    adam = gradient.Adam(0.1, 20, clip_norm=2.0)
    state = gradient.step(adam, gradient.init(adam, {"x": 0.0}), lambda x: 50 * x["x"])
    assert state.optimizer["adam"].mu["x"] == pytest.approx(0.1 * 2)
