import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from sentiment.sklearn import SubsequenceClassifier, SubsequenceFeatures, SubsequenceKernel
from tests.oracles import kernel_by_enumeration

# Both classes have the same words, so only their order tells them apart.
TEXTS = [f"{x} good not {y} bad" for x in "abcd" for y in "efg"]
TEXTS += [f"{x} bad not {y} good" for x in "abcd" for y in "efg"]
LABELS = ["like"] * 12 + ["dislike"] * 12


def test_the_transformer_gives_the_kernel_against_the_fitted_texts():
    kernel = SubsequenceKernel(decay=0.8, weights=(1, 2), normalize="none", repeats=0).fit(
        TEXTS[10:14]
    )
    expected = [
        [kernel_by_enumeration(s.split(), t.split(), 0.8, (1, 2)) for t in TEXTS[10:14]]
        for s in TEXTS[9:12]
    ]
    np.testing.assert_allclose(kernel.transform(TEXTS[9:12]), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (
            make_pipeline(SubsequenceKernel(), SVC(kernel="precomputed")),
            "subsequencekernel__weights",
        ),
        (SubsequenceClassifier(), "weights"),
    ],
)
def test_a_grid_search_finds_that_word_order_matters(estimator, name):
    search = GridSearchCV(estimator, {name: [(1, 0, 0), np.array([1, 3, 1])]}, cv=3).fit(
        TEXTS, LABELS
    )
    assert (search.best_index_, search.best_score_) == (1, 1)
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert restored.predict(np.array(["Good, not bad!", "BAD not good"])).tolist() == [
        "like",
        "dislike",
    ]


def test_more_classes_and_the_usual_errors():
    model = clone(SubsequenceClassifier().set_params(epochs=np.int64(3)))
    with pytest.raises(NotFittedError):
        model.predict(TEXTS)
    model.fit([*TEXTS, "so so", "so so so", ""], [5] * 12 + [1] * 12 + [3] * 3)
    assert model.predict([TEXTS[0], TEXTS[-1], "so"]).tolist() == [5, 1, 3]
    for x, y, cause in (
        (TEXTS, [1] * 24, "single class"),
        (TEXTS, [0, 1], "inconsistent"),
        ("ab", [0, 1], "list of"),
    ):
        with pytest.raises(ValueError, match=cause):
            model.fit(x, y)
    with pytest.raises(ValueError, match="decay"):
        SubsequenceClassifier(decay=2).fit(TEXTS, LABELS)


def test_the_features_are_named_and_their_inner_product_is_the_kernel():
    same = {"decay": 0.7, "weights": (1, 2, 3), "normalize": "orders", "repeats": 0.5}
    texts, explicit = [*TEXTS[9:14], "good good good not"], SubsequenceFeatures(span=5, **same)
    x = explicit.fit_transform(texts)
    np.testing.assert_allclose(
        (x @ x.T).toarray(), SubsequenceKernel(**same).fit_transform(texts), 1e-5
    )
    found = explicit.get_feature_names_out()[explicit.transform(["not zzz good", ""]).indices]
    assert set(found) == {"not", "good", "not good"}


def test_probabilities_agree_with_labels_and_weights_count():
    texts, labels = [*TEXTS, "odd one", "odd one"], [*LABELS, "like", "dislike"]
    for weights, wanted in (([9, 1], "like"), ([1, 9], "dislike"), ([0, 1], "dislike")):
        model = SubsequenceClassifier().fit(texts, labels, sample_weight=[1] * 24 + weights)
        assert model.predict(["odd one"]).tolist() == [wanted]
    chances = model.predict_proba(TEXTS)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert model.classes_[chances.argmax(axis=1)].tolist() == LABELS
