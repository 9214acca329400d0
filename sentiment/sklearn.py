"""The subsequence kernel and the kernel models as scikit-learn estimators, on raw strings."""

from collections.abc import Iterable, Sequence
from typing import Any, Self, cast

import numpy as np
from jaxtyping import Float
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from sentiment import settings
from sentiment.data.arguments import as_reviews
from sentiment.data.review import Review
from sentiment.data.splits import Splits
from sentiment.errors import SentimentError
from sentiment.kernels.tiles import strips
from sentiment.models.kernel import examples, features, similarity, training
from sentiment.models.kernel.model import KernelModel
from sentiment.models.targets import Target
from sentiment.runs import loop
from sentiment.settings import TUNED_KERNEL as _TUNED

_SECTIONS = {
    "kernel": ("decay", "weights", "normalize"),
    "text": ("min_count", "max_words"),
    "words": ("contrast", "repeats", "edges", "closing"),
    "train": ("learner", "epochs", "cost"),
}


class _OnStrings(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _settings(self) -> settings.KernelSettings:
        given = self.get_params()
        values = {x: {y: given[y] for y in names if y in given} for x, names in _SECTIONS.items()}
        return cast(settings.KernelSettings, settings.from_dict({"family": "kernel", **values}))


class SubsequenceKernel(TransformerMixin, _OnStrings):
    """Turns texts into their kernel values against the texts that it was fitted on.

    That is what `SVC(kernel="precomputed")` takes. The parameters are those of docs/settings.md.
    """

    def __init__(
        self,
        *,
        decay: float = _TUNED.kernel.decay,
        weights: Sequence[float] = _TUNED.kernel.weights,
        normalize: str = _TUNED.kernel.normalize,
        min_count: int = 1,
        max_words: int = _TUNED.text.max_words,
        repeats: float = _TUNED.words.repeats,
    ) -> None:
        self.decay = decay
        self.weights = weights
        self.normalize = normalize
        self.min_count = min_count
        self.max_words = max_words
        self.repeats = repeats

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        reviews = [review.cleaned for review in as_reviews(X)]
        run = self._settings()
        self.similarity_, no_targets = similarity.of(run), np.zeros(len(reviews))
        self.features_ = features.fit(
            features.Options.of(run), reviews, no_targets, self.similarity_
        )
        self.examples_ = examples.collect(map(self.features_.example, reviews))
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Float[np.ndarray, "n n"]:
        return self.fit(X)._against_fitted(self.examples_)

    def transform(self, X: Iterable[str]) -> Float[np.ndarray, "n fitted"]:
        check_is_fitted(self)
        found = (self.features_.example(review.cleaned) for review in as_reviews(X))
        return self._against_fitted(examples.collect(found))

    def _against_fitted(self, rows: np.ndarray) -> Float[np.ndarray, "n fitted"]:
        found = strips(self.similarity_, rows, self.examples_)
        return np.concatenate([np.zeros((0, len(self.examples_))), *found])


class SubsequenceClassifier(ClassifierMixin, _OnStrings):
    """The model of configs/kernel_tuned.py. More than two classes are learned one against the rest.

    The parameters are those of docs/settings.md; `random_state` decides the order of training.
    """

    def __init__(
        self,
        *,
        decay: float = _TUNED.kernel.decay,
        weights: Sequence[float] = _TUNED.kernel.weights,
        normalize: str = _TUNED.kernel.normalize,
        min_count: int = 1,
        max_words: int = _TUNED.text.max_words,
        contrast: float = _TUNED.words.contrast,
        repeats: float = _TUNED.words.repeats,
        edges: float = _TUNED.words.edges,
        closing: float = _TUNED.words.closing,
        learner: str = _TUNED.train.learner,
        epochs: int = _TUNED.train.epochs,
        cost: float = _TUNED.train.cost,
        random_state: int | None = 0,
    ) -> None:
        self.decay = decay
        self.weights = weights
        self.normalize = normalize
        self.min_count = min_count
        self.max_words = max_words
        self.contrast = contrast
        self.repeats = repeats
        self.edges = edges
        self.closing = closing
        self.learner = learner
        self.epochs = epochs
        self.cost = cost
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: Any) -> Self:
        reviews, y = as_reviews(X), column_or_1d(y)
        check_consistent_length(reviews, y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise SentimentError("`y` has a single class. At least two are needed.")
        chosen = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        self.models_ = [self._fitted(reviews, y == label) for label in chosen]
        return self

    def _fitted(self, reviews: Sequence[Review], is_positive: np.ndarray) -> KernelModel:
        order = check_random_state(self.random_state).permutation(len(reviews))
        train = [reviews[i]._replace(label=str(is_positive[i])) for i in order]
        goal = Target("label", ("False", "True"))
        return loop.fit(training.prepare(self._settings(), goal, Splits(train, [], [])))

    def decision_function(self, X: Iterable[str]) -> Float[np.ndarray, "n ..."]:
        check_is_fitted(self)
        reviews = as_reviews(X)
        if not reviews:
            raise SentimentError("There are no texts to score.")
        scores = np.stack([model.review_scores(reviews) for model in self.models_], axis=1)
        return scores[:, 0] if len(self.models_) == 1 else scores

    def predict(self, X: Iterable[str]) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]
