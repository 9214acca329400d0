"""Linear models from scikit-learn, on the same words and the same rows as our models."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from sentiment.data import text
from sentiment.data.labels import three_way
from sentiment.data.splits import Splits
from sentiment.models import metrics
from sentiment.models.neural.aspects import label_array
from sentiment.models.targets import Target

_COSTS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
_WORDS: dict[str, Any] = {"tokenizer": text.words, "token_pattern": None}


def _vectors(splits: Splits, tfidf: bool = True) -> list[Any]:
    vectorizer = (
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2, **_WORDS)
        if tfidf
        else CountVectorizer(**_WORDS)
    )
    vectorizer.fit(review.whole for review in splits.train)
    return [vectorizer.transform(review.whole for review in part) for part in splits]


def svm_scores(
    splits: Splits, goal: Target, tfidf: bool, all_ratings: bool = False
) -> Float[np.ndarray, " test"]:
    """On word counts with LIBSVM's default cost, or on TF-IDF with the cost chosen on dev."""
    train, dev, test = _vectors(splits, tfidf)
    targets, wanted = goal.values(splits.train), goal.values(splits.dev)
    taught = targets != 0 if all_ratings else np.abs(targets) == 1

    def fitted(cost: float) -> LinearSVC:
        model = LinearSVC(C=cost, loss="squared_hinge" if tfidf else "hinge", random_state=0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            return model.fit(train[taught], targets[taught] > 0)

    if not (tfidf and -1 in wanted and 1 in wanted):
        return fitted(1.0).decision_function(test)
    ends = np.abs(wanted) == 1

    def dev_auc(model: LinearSVC) -> float:
        return metrics.two_class_metrics(wanted[ends] > 0, model.decision_function(dev[ends]))[
            "auc"
        ]

    return max(map(fitted, _COSTS), key=dev_auc).decision_function(test)


def logistic_labels(splits: Splits, aspects: Sequence[str]) -> Int[np.ndarray, "test aspects"]:
    """Class-balanced logistic regression for each aspect, with one cost chosen on dev."""
    train, dev, test = _vectors(splits)
    taught, wanted = (three_way(label_array(x, aspects)) for x in (splits.train, splits.dev))

    def answers(cost: float, vectors: Any) -> np.ndarray:
        def one_aspect(column: np.ndarray) -> np.ndarray:
            if len(set(column)) == 1:
                return np.full(vectors.shape[0], column[0])
            with warnings.catch_warnings():
                # scikit-learn is renaming C, and not every supported release has the new name.
                warnings.simplefilter("ignore", FutureWarning)
                model = LogisticRegression(C=cost, class_weight="balanced", max_iter=1000)
                return model.fit(train, column).predict(vectors)

        return np.stack([one_aspect(column) for column in taught.T], axis=1)

    best = max(
        _COSTS, key=lambda x: metrics.class_f1(metrics.confusion(wanted, answers(x, dev))).mean()
    )
    return answers(best, test)
