"""The opinion model's parts, its training data and its fitting."""

import csv
import json
from itertools import pairwise

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_expit

from experiments.opinion_model import batches, examples, job, table_scores, training, variations
from sentiment.data import text
from sentiment.data.labels import ABSENT, NEGATIVE, NEUTRAL, POSITIVE
from sentiment.networks import adapters, bfloat16
from sentiment.networks.encoder import Encoder
from sentiment.networks.opinion_heads import REASON_SIZE, TOPIC_SIZE, Tags, topic_layer, unit
from sentiment.networks.packing import side_by_side
from sentiment.networks.pretrained import bert
from sentiment.runs.workdir import Workdir
from sentiment.settings import DEFAULT_ENCODER, SUMMARY_ENCODER
from sentiment.summary import opinions, spans
from sentiment.summary.opinion_model import SHIPPED, FrozenEncoder
from tests.pretrained import from_hub, tiny_bert


def test_adapters_in_training_are_the_merged_weights_with_their_gradient(tmp_path, monkeypatch):
    monkeypatch.setattr(bfloat16, "is_fast", lambda: False)
    _, shape, frozen = bert.load(tiny_bert(tmp_path / "tiny"))
    rng, batch = np.random.default_rng(0), side_by_side([np.arange(5, 14), np.arange(3, 7)], 3, 12)
    own = jax.tree.map(
        lambda x: rng.normal(0, 0.2, x.shape).astype("f"), adapters.init(frozen, 3, rng)
    )

    def total(params):
        return (Encoder(shape).apply({"params": params}, batch) ** 3).sum()

    def in_training(own):
        with adapters.applied(own):
            return total(frozen)

    ours, plain = (
        jax.value_and_grad(f)(own)
        for f in (in_training, lambda x: total(adapters.merged(frozen, x)))
    )
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-3, atol=1e-3), ours, plain)


def decoded(labels, begins, lengths, sure=8.0, side=NEUTRAL):
    count = len(labels)
    logits = np.eye(4)[list(labels)] * np.reshape(sure, (-1, 1))
    vectors = np.ones((count, TOPIC_SIZE)), np.ones((count, REASON_SIZE))
    tags = Tags(logits, 6.0 * np.array(begins) - 3, np.arange(count) % 3 - 1.5, *vectors)
    return opinions.decode(tags, np.array(lengths), np.full(len(lengths), side))


def test_how_tags_become_opinions():
    def marked(*given):
        found = decoded(*given)
        return list(
            zip(*(x.tolist() for x in (found.sentence, found.words, found.polarity)), strict=True)
        )

    good, bad = POSITIVE, NEGATIVE
    assert marked([good] * 4, [1, 0, 1, 0], [4]) == [(0, [0, 2], good), (0, [2, 4], good)]
    assert marked([good, ABSENT, good, good], [1, 0, 0, 1], [3, 1], [8, 1, 8, 8]) == [
        (0, [0, 3], good),
        (1, [0, 1], good),
    ]
    assert marked([good, good, bad], [1, 0, 0], [3]) == [(0, [0, 2], good), (0, [2, 3], bad)]
    assert marked([good, bad, good], [1, 0, 0], [3], [8, 1, 8]) == [(0, [0, 3], good)]
    assert marked([ABSENT] * 2, [1, 1], [2]) == []


@pytest.mark.parametrize("seed", range(10))
def test_the_spans_are_the_likeliest_of_all_that_could_be(seed):
    rng, lengths = np.random.default_rng(seed), np.array([5, 1, 3])
    chances, begins = rng.dirichlet([0.3] * 4, lengths.sum()), rng.normal(0, 2, lengths.sum())

    def ways(first, end):
        """Each way to mark those words: its log-probability with the costs, and its spans."""
        if first == end:
            yield 0, []
            return
        outside = np.log(chances[first, ABSENT]) - spans._COST_OF_A_WORD_OUTSIDE
        yield from ((outside + x, rest) for x, rest in ways(first + 1, end))
        for stop in range(first + 1, end + 1):
            own = np.log(chances[first:stop, :ABSENT]).sum(axis=0).max()
            own += log_expit([begins[first], *-begins[first + 1 : stop]]).sum()
            for x, rest in ways(stop, end):
                yield own + x - spans._COST_OF_AN_OPINION, [[first, stop], *rest]

    wanted = [x for ends in pairwise([0, *np.cumsum(lengths)]) for x in max(ways(*ends))[1]]
    assert spans.likeliest(chances, begins, lengths).tolist() == wanted


@given(st.lists(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1), min_size=1))
def test_opinions_never_overlap_or_leave_their_sentence(sentences):
    found = decoded(
        *zip(*(x for own in sentences for x in own), strict=True), list(map(len, sentences))
    )
    done = (0, 0)
    for i, (first, end), (left, right) in zip(*(x.tolist() for x in found[:3]), strict=True):
        assert done <= (i, first)
        assert 0 <= first <= left <= right <= end <= len(sentences[i])
        done = (i, end)


def test_the_markup():
    words, (first, second) = examples.parse(
        "Well, [the *zip pull* broke|-|a,b|Broke] but [fine|+|general]."
    )
    assert words[slice(*first.words)] == ("the", "zip", "pull", "broke")
    assert (words[slice(*first.target)], *first[2:]) == (
        ("zip", "pull"),
        NEGATIVE,
        ("a", "b"),
        "broke",
    )
    assert (words[slice(*second.words)], words[slice(*second.target)]) == (("fine",), ())


@pytest.fixture(scope="module")
def written():
    return examples.written()


def test_every_written_opinion_has_a_topic_of_its_domain(written):
    for domain in written:
        assert {z for x in domain.examples for y in x.opinions for z in y.topics} <= set(
            domain.topics
        )
    assert SHIPPED.stat().st_size <= 12e6


def test_no_written_sentence_is_one_that_the_model_is_scored_on(written, real_data):
    tables = [x.read_text("utf-8").splitlines() for x in real_data.glob("opinions/*.csv")]
    cases = [
        y for x in real_data.parent.glob("cases/*.jsonl") for y in x.read_text("utf-8").splitlines()
    ]
    rows = [*(x for lines in tables for x in csv.DictReader(lines)), *map(json.loads, cases)]
    scored = {tuple(words) for x in rows if len(words := text.words(x["text"])) > 7}
    assert scored
    assert not scored & {tuple(text.words(" ".join(x.words))) for y in written for x in y.examples}


def test_varied_sentences_keep_their_labels_on_their_words(written):
    rng, changed, stock = np.random.default_rng(0), 0, variations.stock_of(written)
    for domain in written[::10]:
        for example in domain.examples[:100]:
            words, own = found = variations.varied(stock, domain, example, rng)
            changed += found != example
            assert all(
                0 <= x.words[0] <= x.target[0] <= x.target[1] <= x.words[1] <= len(words)
                for x in own
            )
            assert all(a.words[1] <= b.words[0] for a, b in pairwise(own))
    assert 300 < changed < 600


def test_the_naming_loss_wants_own_then_broader_then_none_then_rivals():
    relations = np.array([[batches.OWN, batches.BROADER, batches.RIVAL]])

    def loss(*logits):
        return training.naming_loss(np.array([logits], float), relations, np.eye(3))

    assert loss(16, 8, -8) < 0.01
    assert min(loss(8, 16, -8), loss(16, -8, -8), loss(16, 8, 4)) > 1


def test_fitting_learns_and_resumes(written, tmp_path, monkeypatch):
    for name in (SUMMARY_ENCODER, DEFAULT_ENCODER):
        from_hub(name, "model.safetensors")
    data = [x._replace(examples=x.examples[:8]) for x in written[:8]]
    arguments, save_step = (data, FrozenEncoder(), training.Recipe(6, rank=2)), Workdir.save_step

    def stopping(*given):
        save_step(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Workdir, "save_step", stopping)
        job.fit(*arguments, tmp_path / "a")
    assert job.fit(*arguments, tmp_path / "a").digest == job.fit(*arguments, tmp_path / "b").digest
    losses = np.loadtxt(next(tmp_path.glob("a/*/history.csv")), delimiter=",", skiprows=1)[:, 1]
    assert losses[-1] < 0.95 * losses[0]


def test_the_first_topic_layer_recovers_a_linear_map():
    rng = np.random.default_rng(0)
    readings = rng.normal(3, 1, (2000, 8))
    meanings = (readings - 3) @ rng.normal(0, 1, (8, 5))
    layer = topic_layer(readings, meanings)
    found = unit(readings @ layer["kernel"] + layer["bias"])
    assert (found * unit(meanings)).sum(axis=1).mean() > 0.99


def test_the_measures():
    truth = {(i, "zip", POSITIVE if i < 15 else NEGATIVE) for i in range(20)}
    found = {(i, "zip", POSITIVE if i < 5 else NEGATIVE) for i in (*range(6), 17, 18, 19, 30)}
    assert table_scores.measure(truth, found) == pytest.approx((0.8, 0.4, 16 / 30, 0.6, 0.5))
