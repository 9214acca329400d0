"""The kernel models' options, and their explanations."""

import dataclasses
from itertools import combinations

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import sentiment
from experiments.predictions import coloured
from sentiment import SentimentError
from sentiment.data import text
from sentiment.data.reading import read_reviews
from sentiment.data.review import Review
from sentiment.learners import voting
from sentiment.models import families
from sentiment.models.kernel import features, similarity
from sentiment.models.kernel.examples import Example, collect, from_arrays
from sentiment.settings import Kernel, KernelSettings, Text, Words
from tests.files import write
from tests.oracles import subsequence_features
from tests.test_models import configured

TEXTS = ["good good lens", "bad lens, good price", "bad bad bad", "price"]
REVIEW = "It is not at all worth the zzz money, not worth it. I returned it."


def fitted(name, **changes):
    return sentiment.train(configured(name, **changes))


def examples_of(settings, reviews):
    settings = dataclasses.replace(settings, text=Text(min_count=1))
    reviews = [Review(0, x.body, x.title) for x in reviews]
    _, parts = features.fit(
        features.Options.of(settings), reviews, np.array([1, -1, -1, 1]), lambda _: 1
    )
    return from_arrays(next(parts)._asdict())


def test_the_bag_of_words_kernels():
    counts = CountVectorizer().fit_transform(TEXTS).toarray()
    expected = {"linear": counts @ counts.T, "polynomial": (cosine_similarity(counts) + 1) ** 4}
    for name, values in expected.items():
        settings = KernelSettings(kernel=Kernel(name))
        x = examples_of(settings, [Review(0, review).cleaned for review in TEXTS])
        np.testing.assert_allclose(similarity.of(settings)(x, x), values, rtol=1e-5)


def test_every_size_of_tile_lands_in_its_place():
    rng = np.random.default_rng(0)
    lengths = rng.permutation([*rng.integers(1, 9, 2500), 270, 290, 300])
    texts = [rng.integers(1, 30, n) for n in lengths]
    x = collect(Example(text, np.ones(len(text)), np.zeros(0)) for text in texts)
    counts = np.array([np.bincount(text, minlength=30) for text in texts])
    rows = np.argsort(lengths)[-6:]
    kernel = similarity.of(KernelSettings(kernel=Kernel("linear"), text=Text(max_words=300)))
    np.testing.assert_array_equal(kernel(x[rows], x), counts[rows] @ counts.T)


def test_word_weights_follow_contrast_repeats_title_and_edges():
    reviews = [Review(0, review, "price").cleaned for review in TEXTS]
    settings = KernelSettings(words=Words(0.5, 0.5, 2.8, 0.7, 0.3))
    price, good, _, lens = examples_of(settings, reviews)[0].weights
    # In how many reviews of each class the word stands, with the classes brought to one size.
    contrast = {
        x: abs(np.log((2 + x[0] * 5 / 4) / (2 + x[1] * 5 / 6))) + 0.2 for x in [(2, 2), (1, 1)]
    }
    assert price == pytest.approx(2.8 * contrast[2, 2] ** 0.5)
    at_an_end = 1 + 0.7 * (1 + np.exp(-2 / 15))
    assert lens == pytest.approx(contrast[1, 1] ** 0.5 * (at_an_end + 0.3 * (2 / 3) ** 3))
    assert good == pytest.approx(contrast[1, 1] ** 0.5 * at_an_end / 2**0.5)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("kernel", {}),
        ("kernel", {"kernel.normalize": "sum"}),
        ("kernel", {"kernel.name": "linear"}),
        ("kernel_tuned", {}),
    ],
)
def test_the_shares_and_the_bias_add_up_to_the_score(name, changes):
    texts = [REVIEW, "zzz", "😡", "Great zoom. " * 150]
    *answers, blank = fitted(name, **changes).predict([*texts, ""], ["Poor"] * 5, explain=True)
    assert blank["explanation"] is None
    for answer, body in zip(answers, texts, strict=True):
        words = answer["explanation"]["words"]
        assert [x["word"] for x in words] == text.words(f"Poor {body}")
        total = answer["explanation"]["bias"] + sum(x["share"] for x in words)
        assert total == pytest.approx(answer["score"], rel=1e-4, abs=1e-4)
    assert "\x1b[" in coloured(0, answers[0])


def test_shares_and_phrases_match_enumeration():
    model = fitted("kernel", **{"text.max_words": 12, "kernel.weights": (1, 2, 4)})
    review = Review(0, "It is not a good zzz camera").cleaned
    texts, ((words, places),) = model.predictor.features.traced([review])
    (example,) = from_arrays(texts._asdict())
    shares, phrases = np.zeros(len(words)), []
    for order, weight in enumerate((1, 2, 4), 1):
        supports = [subsequence_features(x.tokens, order, 0.8) for x in model.predictor.supports]
        for chosen in map(list, combinations(range(len(places)), order)):
            learned = [x.get(tuple(example.tokens[chosen]), 0) for x in supports]
            share = (
                weight
                * 0.8 ** (np.ptp(chosen) + 1)
                * voting.coefficients(model.predictor.voters)
                @ learned
            )
            shares[places[chosen]] += share / order
            phrases += [(share, [words[i] for i in places[chosen]])] * (order > 1)

    found = model.predict(["It is not a good zzz camera"], explain=True)[0]["explanation"]
    np.testing.assert_allclose([x["share"] for x in found["words"]], shares, atol=1e-5)
    heaviest = sorted(phrases, key=lambda x: -abs(x[0]))[:5]
    assert [x["share"] for x in found["phrases"]] == pytest.approx(
        [x for x, _ in heaviest], abs=1e-5
    )
    assert [text.words(x["phrase"]) for x in found["phrases"]] == [x for _, x in heaviest]


def test_a_score_that_is_no_sum_is_not_explained():
    with pytest.raises(SentimentError, match="voted rule"):
        fitted("kernel", **{"train.rule": "voted"}).predict(["Good"], explain=True)


def test_training_on_all_ratings_uses_their_weights():
    labels = {
        x: set(fitted("kernel", **{"train.ratings": x}).predictor.voters.label)
        for x in ("extremes", "all")
    }
    assert labels == {"extremes": {-1, 1}, "all": {-1, -0.5, 0.5, 1}}


@pytest.fixture
def subjectivity(tmp_path):
    rows = [["I love it, I hate it", "subjective"], ["The box came on a Monday", "objective"]]
    return {"subjectivity.path": str(write(tmp_path / "s.csv", [["text", "label"], *rows]))}


def test_objective_sentences_are_dropped(subjectivity):
    model = fitted("kernel", **subjectivity, **{"subjectivity.only": True})
    mixed, opinion, fact = model.predict(
        ["The box came. I love it.", "I love it.", "The box came."]
    )
    assert mixed == opinion
    assert fact["score"] != 0


@pytest.mark.parametrize("option", ["description", "subjectivity.share"])
def test_an_extra_feature_decides_where_the_words_cannot(tmp_path, subjectivity, option):
    rows = [["text", "description", "helpful"]]
    for i in range(300):
        # Both classes have the same words. Only their sentences and their products differ.
        body = f"I love it{'.' * (i % 2)} The box came on a Monday x{i}"
        rows.append([body, f"x{i}" if i % 2 else "other", f"{i % 2}/1"])
    data = {"data.path": str(write(tmp_path / "a.csv", rows)), **subjectivity}
    pair = [Review(0, rows[i][0], description=rows[i][1]) for i in (1, 2)]
    assert np.ptp(fitted("utility", **data).predictor.review_scores(pair)) == 0
    model = fitted("utility", **data, **{option: True})
    unhelpful, helpful = model.predictor.review_scores(pair)
    assert unhelpful < 0 < helpful
    settings = configured("utility", **data, **{option: True})
    trained = families.job(settings, read_reviews(settings.data, "helpful")).prepare().fitted()
    assert trained.review_scores(pair).tolist() == [unhelpful, helpful]  # as before it was saved
