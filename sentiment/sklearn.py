"""The subsequence kernel and the kernel models as scikit-learn estimators, on raw strings."""

from collections.abc import Iterable, Sequence
from typing import Any, Self, cast

import numpy as np
import scipy.sparse
from jaxtyping import Float
from scipy.special import expit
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
from sentiment.models import families
from sentiment.models.kernel import examples, features, similarity
from sentiment.models.linear import listing
from sentiment.models.scorer import Scorer
from sentiment.models.targets import Target
from sentiment.settings import TUNED_KERNEL as _TUNED

_SECTIONS = {
    "kernel": ("decay", "weights", "normalize", "span"),
    "text": ("min_count", "max_words"),
    "words": ("contrast", "repeats", "edges", "closing"),
    "train": ("learner", "epochs", "cost", "bayes"),
}


class _OnStrings(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _settings(self) -> settings.KernelSettings:
        given = self.get_params()
        values = {x: {y: given[y] for y in names if y in given} for x, names in _SECTIONS.items()}
        values["kernel"]["contrast"] = given.get("kernel_contrast", 0.0)
        return cast(settings.KernelSettings, settings.from_dict({"family": "kernel", **values}))

    def _fit_words(self, X: Iterable[str]) -> features.Encoded:
        reviews, options = _some_reviews(X), features.Options.of(self._settings())
        self.features_, parts = features.fit(options, reviews, np.zeros(len(reviews)), lambda _: 1)
        return features.joined(list(parts))

    def _encoded(self, X: Iterable[str]) -> features.Encoded:
        check_is_fitted(self)
        return self.features_.encoded([x.cleaned for x in as_reviews(X)])


def _some_reviews(texts: Iterable[str]) -> list[Review]:
    if not (reviews := as_reviews(texts)):
        raise SentimentError("There are no texts.")
    return reviews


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
        self.similarity_ = similarity.of(self._settings())
        self.examples_ = examples.from_arrays(self._fit_words(X)._asdict())
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Float[np.ndarray, "n n"]:
        return self.fit(X)._against_fitted(self.examples_)

    def transform(self, X: Iterable[str]) -> Float[np.ndarray, "n fitted"]:
        return self._against_fitted(examples.from_arrays(self._encoded(X)._asdict()))

    def _against_fitted(self, rows: np.ndarray) -> Float[np.ndarray, "n fitted"]:
        found = strips(self.similarity_, rows, self.examples_)
        return np.concatenate([np.zeros((0, len(self.examples_))), *found])


class SubsequenceFeatures(TransformerMixin, _OnStrings):
    """Turns texts into a sparse matrix, with a named column for each short gappy subsequence.

    Nothing is hashed. A subsequence is kept if at least `min_texts` of the fitted texts hold it.
    The other parameters are those of docs/settings.md.
    """

    def __init__(
        self,
        *,
        decay: float = _TUNED.kernel.decay,
        weights: Sequence[float] = _TUNED.kernel.weights,
        normalize: str = _TUNED.kernel.normalize,
        span: int = _TUNED.kernel.span,
        min_count: int = 1,
        min_texts: int = 1,
        max_words: int = _TUNED.text.max_words,
        repeats: float = _TUNED.words.repeats,
    ) -> None:
        self.decay = decay
        self.weights = weights
        self.normalize = normalize
        self.span = span
        self.min_count = min_count
        self.min_texts = min_texts
        self.max_words = max_words
        self.repeats = repeats

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        self.listed_ = listing.listed(self._settings().kernel, self._fit_words(X), self.min_texts)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> scipy.sparse.csr_array:
        texts = self._fit_words(X)
        self.listed_ = listing.listed(self._settings().kernel, texts, self.min_texts)
        return self.listed_.matrix(texts)

    def transform(self, X: Iterable[str]) -> scipy.sparse.csr_array:
        texts = self._encoded(X)
        return self.listed_.matrix(texts)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Such as "not worth", which also counts in "not really worth"."""
        check_is_fitted(self)
        words = ["", "", *self.features_.vocabulary.words]
        names = (" ".join(words[x] for x in row if x) for row in self.listed_.tokens.tolist())
        return np.fromiter(names, object)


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
        span: int = _TUNED.kernel.span,
        kernel_contrast: float = _TUNED.kernel.contrast,
        bayes: float = _TUNED.train.bayes,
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
        self.span = span
        self.kernel_contrast = kernel_contrast
        self.bayes = bayes
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> Self:
        reviews, y = _some_reviews(X), column_or_1d(y)
        weights = (
            np.ones(len(y)) if sample_weight is None else column_or_1d(sample_weight, dtype=float)
        )
        check_consistent_length(reviews, y, weights)
        check_classification_targets(y)
        if not np.all(np.isfinite(weights) & (weights >= 0)):
            raise SentimentError("`sample_weight` must be finite, and not negative.")
        kept = check_random_state(self.random_state).permutation(np.flatnonzero(weights))
        self.classes_ = np.unique(y[kept])
        if len(self.classes_) < 2:
            raise SentimentError("`y` has a single class. At least two are needed.")
        reviews = [reviews[i]._replace(weight=weights[i]) for i in kept]
        chosen = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        self.models_ = [self._fitted(reviews, y[kept] == label) for label in chosen]
        return self

    def _fitted(self, reviews: Sequence[Review], is_positive: np.ndarray) -> Scorer:
        reviews = [x._replace(label=str(y)) for x, y in zip(reviews, is_positive, strict=True)]
        dev = int(_TUNED.data.dev_fraction * len(reviews))
        goal, splits = Target("label", ("False", "True")), Splits(reviews[dev:], reviews[:dev], [])
        return families.prepare_scorer(self._settings(), goal, splits).fitted()

    def decision_function(self, X: Iterable[str]) -> Float[np.ndarray, "n ..."]:
        """Calibrated log-odds."""
        check_is_fitted(self)
        reviews = _some_reviews(X)
        scores = np.stack([model.log_odds(reviews) for model in self.models_], axis=1)
        return scores[:, 0] if len(self.models_) == 1 else scores

    def predict_proba(self, X: Iterable[str]) -> Float[np.ndarray, "n classes"]:
        scores = self.decision_function(X)
        chances = expit(np.column_stack([-scores, scores]) if scores.ndim == 1 else scores)
        return chances / chances.sum(axis=1, keepdims=True)

    def predict(self, X: Iterable[str]) -> np.ndarray:
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]
