"""The tuned kernel model in its explicit form, and what every model for a rating promises."""

import dataclasses
from itertools import combinations

import jax
import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

import sentiment
from sentiment import SentimentError
from sentiment.data.reading import read_reviews
from sentiment.data.review import Review
from sentiment.data.splits import folds
from sentiment.kernels import gappy
from sentiment.models import calibration, label_order
from sentiment.models.linear import training
from sentiment.models.targets import Target
from sentiment.settings import TUNED_KERNEL, Data, Dual, Kernel, KernelSettings, Text
from sentiment.sklearn import SubsequenceFeatures
from tests.files import write
from tests.test_models import configured

TEXTS = st.lists(st.lists(st.integers(1, 4), max_size=7), min_size=4, max_size=4)
STARS = Target("stars", ("1-star", "5-star"))


def block_of(texts):
    tokens = np.array([x for text in texts for x in text], int)
    return gappy.block_of(np.array(list(map(len, texts))), tokens, np.ones(len(tokens)))


def explicit(shape, parameters, block):
    return gappy.features(shape, parameters, block, gappy.squared_norms(shape, parameters, block))


@pytest.mark.parametrize("normalize", ["none", "sum"])
@given(texts=TEXTS, decay=st.floats(0.1, 1))
def test_with_no_limit_on_the_span_the_features_give_the_kernel(normalize, texts, decay):
    shape, block, weights = gappy.Shape(3, 7, 20, normalize), block_of(texts), np.float32([1, 2, 4])
    parameters = gappy.Parameters(np.float32(decay), weights, np.ones(2**20, np.float32))
    ids, values = map(np.asarray, jax.jit(explicit, static_argnums=0)(shape, parameters, block))
    rows = np.array(
        [np.bincount(ids[a:b].ravel(), values[a:b].ravel(), 2**20) for a, b in block.bounds[:4]]
    )
    expected = sentiment.gram(texts, texts, decay, weights, normalize == "sum")
    np.testing.assert_allclose(rows @ rows.T, expected, rtol=1e-4)


def test_a_text_counts_once_for_each_of_its_features():
    shape, block = gappy.Shape(1, 1, 16, "none"), block_of([[5] * 150 + [6], [], [5, 7, 7], [6]])
    votes = np.pad([1, 1, -0.5, 1], (0, gappy.BLOCK_TEXTS - 4))
    counts = np.asarray(training._counted(shape, np.zeros((2, 2**16), np.float32), block, votes))
    ids = np.asarray(gappy.occurrences(shape, 1.0, block).ids)[[0, 150, 152], 0]
    np.testing.assert_allclose(counts[:, ids], [[0.5, 0, 0.5], [1, 2, 0]], rtol=1e-5)
    assert counts.sum() == pytest.approx(4)


@pytest.mark.parametrize("stars", [(1, 5), (2, 3, 4)])
def test_the_margin_learner_is_an_svm_at_the_ends_and_ridge_regression_inside(stars):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(list("abcdefg"), rng.integers(1, 150))) for _ in range(700)]
    ratings, weights = rng.choice(stars, 700), rng.integers(1, 4, 700)
    reviews = [
        Review(0, x, stars=y, weight=z) for x, y, z in zip(texts, ratings, weights, strict=True)
    ]
    kernel, train = (
        Kernel(decay=0.5, weights=(1, 2), normalize="orders"),
        Dual("margin", "all", 0.01, 80),
    )
    settings = KernelSettings(text=Text(1), kernel=kernel, train=train)
    prepared = training.prepare(settings, STARS, reviews)
    assert prepared.learner.steps_per_epoch == 2

    x = (
        SubsequenceFeatures(decay=0.5, weights=(1, 2), span=4, repeats=0)
        .fit_transform(texts)
        .toarray()
    )
    x, y = np.pad(x, ((0, 0), (0, 1)), constant_values=0.3).astype(float), (ratings - 3) / 2
    svm = LinearSVC(C=0.01, fit_intercept=False, tol=1e-9)
    oracle = svm if 5 in stars else Ridge(1 / 0.02, fit_intercept=False)
    expected = x @ oracle.fit(x, y, sample_weight=weights).coef_.ravel()
    np.testing.assert_allclose(prepared.fitted().review_scores(reviews), expected, atol=1e-3)


@pytest.fixture(scope="module")
def model():
    return sentiment.train(configured("kernel_tuned"))


def test_shares_and_phrases_match_enumeration(model):
    text, linear = "it is not zzz a good camera and it is not", model.predictor
    (_, tokens, weights, _), ((words, places),) = linear.features.traced([Review(0, text).cleaned])
    block = gappy.block_of(np.array([len(tokens)]), tokens, weights)
    ids, values = map(np.asarray, explicit(linear.shape, linear.parameters, block))
    shares, phrases = np.zeros(len(words)), {}
    for chosen in (x for size in range(3) for x in combinations(range(len(tokens)), size + 1)):
        if (pattern := tuple(np.subtract(chosen, chosen[0]))) in linear.shape.patterns:
            at, own = (chosen[0], linear.shape.patterns.index(pattern)), places[list(chosen)]
            shares[own] += (share := values[at] * linear.weights.sparse[ids[at]]) / len(own)
            name = " ".join("... " * bool(x - 1 not in own and x > own[0]) + words[x] for x in own)
            phrases[name] = phrases.get(name, 0) + share * (len(own) > 1)

    found = model.predict(["Great " * 40_000, text], explain=True)[1]["explanation"]
    np.testing.assert_allclose([x["share"] for x in found["words"]], shares, atol=1e-6)
    heaviest = {x: phrases[x] for x in sorted(phrases, key=lambda x: -abs(phrases[x]))[:5]}
    assert {x["phrase"]: x["share"] for x in found["phrases"]} == pytest.approx(heaviest, abs=1e-6)


def test_a_common_text_gets_its_usual_rating_whichever_copy_came_last():
    for last in range(4):
        stars = np.roll([1] + [5] * 19, last).tolist() * 15
        reviews = [Review(0, "good", stars=x) for x in stars] + [Review(0, "bad", stars=1)] * 50
        trained = training.prepare(TUNED_KERNEL, STARS, reviews).fitted()
        assert trained.review_scores(reviews[:1])[0] > 0.7


def test_many_devices_give_the_scores_of_one(model):
    texts = [x.text for x in read_reviews(Data()).reviews]
    assert model.predict(texts * 8)[-len(texts) :] == model.predict(texts)


def frame_with(**columns):
    """The sample's texts, with a column made from their stars."""
    reviews = read_reviews(Data(), "stars").reviews
    ((name, by_stars),) = columns.items()
    return pandas.DataFrame([{"text": x.whole, name: by_stars[int(x.stars) - 1]} for x in reviews])


@pytest.mark.parametrize(
    "labels",
    [
        ("unsatisfied", "satisfied"),
        ("sad", "happy"),
        ("-", "+"),
        ("not recommended", "recommended"),
        ("complaint", "no complaint"),
        ("zulu", "alpha"),  # only the texts tell
        ("2", "10"),
        ("negative", "neutral", "positive"),
        ("poor", "ok", "good"),
    ],
)
def test_a_high_score_is_the_happy_label(tmp_path, labels):
    frame = frame_with(label=[labels[0], labels[0], labels[1], labels[-1], labels[-1]])
    path = write(tmp_path / "a.csv", [frame.columns, *frame.to_numpy()])
    assert label_order.ordered(read_reviews(Data(str(path)), "label").reviews) == labels


def test_a_dash_among_other_labels_is_blank(tmp_path):
    path = write(tmp_path / "a.csv", [["text", "label"], ["a", "good"], ["b", "-"], ["c", "bad"]])
    assert [x.label for x in read_reviews(Data(str(path)), "label").reviews] == ["good", "bad"]


@pytest.mark.parametrize("name", ["kernel", "kernel_tuned"])
@pytest.mark.parametrize(
    "labels", [["no", "yes", "yes", "yes", "yes"], ["bad", "ok", "ok", "ok", "good"]]
)
def test_the_reported_accuracy_is_that_of_the_labels_given(name, labels):
    frame = frame_with(label=labels)
    frame.loc[0, "text"] = "qqq"
    model = sentiment.train(configured(name), frame[1:])
    answers = pandas.DataFrame(model.predict(frame))
    assert set(answers.label[1:]) == set(labels)
    assert answers.probability.isna().tolist() == [True] + [False] * (len(frame) - 1)
    assert model.evaluate(frame)["test"]["accuracy"] == np.mean(answers.label == frame.label)


def test_only_four_and_five_stars():
    model = sentiment.train(configured("kernel_tuned"), frame_with(stars=[4, 4, 4, 5, 5]))
    low, high = (x["stars"] for x in model.predict(["It broke. Do not buy.", "Great, I love it."]))
    assert 4 <= low < 4.5 < high <= 5
    wider = model.evaluate(frame_with(stars=[1, 2, 3, 5, 5]))
    assert wider["test"]["auc"] > 0.9
    assert wider["mean_star_error"]["test"] > 1


def test_few_reviews_move_the_threshold_little():
    scores = np.tile([-0.5, 0.5, 1.5, 2.5], 500)
    targets = np.tile([-1, -1, 1, 1], 500) * np.where(np.arange(2000) % 7, 1, -1)
    few, many = (calibration.fit(scores[:n], targets[:n], np.ones(n)).offset for n in (12, 2000))
    assert many < -1 < -0.2 < few < 0


@pytest.mark.parametrize(("third", "is_learned"), [("train", True), ("dev", False)])
def test_a_small_dev_split_is_trained_on_unless_the_file_marks_it(third, is_learned):
    rows = [
        {"text": f"own{i} own{i}", "label": i % 2, "split": ("train", "test", third)[i % 3]}
        for i in range(30)
    ]
    model = sentiment.train(configured("kernel_tuned"), pandas.DataFrame(rows))
    known = [x["label"] is not None for x in model.predict([x["text"] for x in rows])]
    assert known == [True, False, is_learned] * 10


def test_folds_hold_each_review_out_once_with_its_repeats():
    reviews = [Review(i, f"text {i // 2}", stars=1 + 4 * (i // 2 % 2)) for i in range(60)]
    parts = list(folds(reviews, STARS.class_of, 300))
    assert sorted(x.row for _, held in parts for x in held) == list(range(60))
    for rest, held in parts:
        assert not {x.text for x in rest} & {x.text for x in held}
        assert (len(rest), STARS.values(held).sum()) == (48, 0)
    assert len(list(folds(reviews, STARS.class_of, 13))) == 2


def test_a_kernel_without_explicit_features_is_refused():
    with pytest.raises(SentimentError, match="learner=perceptron"):
        dataclasses.replace(configured("kernel_tuned"), kernel=Kernel("polynomial"))
