"""From a review's text to an example: which words count, how much, and what else is known."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from sentiment.data import text
from sentiment.data.text import Cleaned
from sentiment.data.vocabulary import UNKNOWN, Vocabulary
from sentiment.errors import SentimentError
from sentiment.kernels.tiles import ROWS, KernelFunction
from sentiment.models.kernel import subjectivity
from sentiment.models.kernel.examples import Example, collect
from sentiment.models.kernel.subjectivity import Subjectivity
from sentiment.models.saved import Saved
from sentiment.settings import KernelSettings, Subjective, Text, Words

# So that a word which both classes use alike, such as "very", still links a phrase.
_CONTRAST_FLOOR = 0.2
# Added to each count, so that a rare word does not pass for a telling one.
_CONTRAST_SMOOTHING = 2
# Reviews open and close with their verdict. That emphasis fades over about so many words.
_EDGE_WORDS = 15
# The margin learner's constant feature, and the spread of the others, beside a text of norm 1.
_EXTRA_SCALE = 0.3


class Options(NamedTuple):
    text: Text
    words: Words
    subjectivity: Subjective
    description: bool
    has_constant: bool  # an extra feature that gives the margin learner its bias

    @classmethod
    def of(cls, run: KernelSettings) -> "Options":
        is_margin = run.train.learner == "margin"
        return cls(run.text, run.words, run.subjectivity, run.description, is_margin)


@dataclass(frozen=True)
class Features:
    options: Options
    vocabulary: Vocabulary
    word_weights: Float[np.ndarray, " words"]
    subjectivity: Subjectivity | None
    extra_means: Float[np.ndarray, " extras"]
    extra_scales: Float[np.ndarray, " extras"]

    def example(self, review: Cleaned) -> Example:
        return self.traced(review)[0]

    def traced(self, review: Cleaned) -> tuple[Example, list[str], Int[np.ndarray, " time"]]:
        """The example, all the review's words, and which of them each token is."""
        words = text.words(review.title)
        title_length, is_read = len(words), [True] * len(words)
        for passage, is_kept in self._passages(review.body):
            words += text.words(passage)
            is_read += [is_kept] * (len(words) - len(is_read))
        ids = self.vocabulary.ids(words)
        places = np.flatnonzero(is_read & (ids != UNKNOWN) if words else ids)
        places = places[: self.options.text.max_words]

        tokens, emphasis = ids[places], self.options.words
        _, word, counts = np.unique(tokens, return_inverse=True, return_counts=True)
        weights = self.word_weights[tokens] / counts[word] ** emphasis.repeats
        inwards = np.maximum([places - title_length, len(words) - 1 - places], 0)
        near_edges = np.exp(-inwards / _EDGE_WORDS).sum(axis=0)
        progress = inwards[0] / max(len(words) - title_length, 1)
        in_body = 1 + emphasis.edges * near_edges + emphasis.closing * progress**3
        weights *= np.where(places < title_length, emphasis.summary, in_body)
        extras = (self._measures(review) - self.extra_means) * self.extra_scales
        return Example(tokens, weights.astype(np.float32), extras), words, places

    def _passages(self, body: str) -> list[tuple[str, bool]]:
        if self.subjectivity and self.options.subjectivity.only:
            sentences = self.subjectivity.sentences(body)
            if any(is_subjective for _, is_subjective in sentences):
                return sentences
        return [(body, True)]

    def _measures(self, review: Cleaned) -> Float[np.ndarray, " extras"]:
        measures = [1.0] if self.options.has_constant else []
        if self.subjectivity and self.options.subjectivity.share:
            opinions = [
                is_subjective for _, is_subjective in self.subjectivity.sentences(review.body)
            ]
            measures.append(sum(opinions) / max(len(opinions), 1))
        if self.options.description:
            own, other = (set(text.words(x)) for x in (review.whole, review.description))
            # The cosine of the sets of words. A review with no description gets the mean.
            cosine = len(own & other) / np.sqrt(max(len(own) * len(other), 1))
            measures.append(cosine if other else self.extra_means[-1])
        return np.array(measures)

    def saved(self) -> Saved:
        metadata = {"vocabulary": self.vocabulary.words}
        arrays = {x: getattr(self, x) for x in ("word_weights", "extra_means", "extra_scales")}
        if self.subjectivity:
            metadata["subjectivity_vocabulary"] = self.subjectivity.vocabulary.words
            arrays["subjectivity"] = self.subjectivity.log_odds
        return Saved(metadata, arrays)

    @classmethod
    def restored(cls, options: Options, saved: Saved) -> "Features":
        metadata, arrays = saved
        words = metadata.get("subjectivity_vocabulary")
        return cls(
            options,
            Vocabulary(metadata["vocabulary"]),
            arrays["word_weights"],
            Subjectivity(Vocabulary(words), arrays["subjectivity"]) if words else None,
            arrays["extra_means"],
            arrays["extra_scales"],
        )


def fit(
    options: Options,
    reviews: Sequence[Cleaned],
    targets: Float[np.ndarray, " n"],
    kernel: KernelFunction,
) -> Features:
    if options.description and not any(review.description for review in reviews):
        raise SentimentError(
            "config.description needs a column with the product's description. "
            'Name it with --columns="description=NAME".'
        )
    vocabulary = Vocabulary.count((text.words(x.whole) for x in reviews), options.text.min_count)
    word_weights = np.ones(vocabulary.size)
    if options.words.contrast:
        word_weights = _contrasts(vocabulary, reviews, targets) ** options.words.contrast
    option = options.subjectivity
    judge = subjectivity.fit(option.path) if option.only or option.share else None
    zeros = np.zeros(options.has_constant + option.share + options.description)
    features = Features(options, vocabulary, word_weights, judge, zeros, zeros)
    return _with_scaled_extras(features, reviews, kernel) if len(zeros) else features


def _contrasts(
    vocabulary: Vocabulary, reviews: Sequence[Cleaned], targets: np.ndarray
) -> Float[np.ndarray, " words"]:
    """The size of each word's naive Bayes log-count ratio (Wang and Manning 2012)."""
    counts = np.zeros((2, vocabulary.size))
    for review, target in zip(reviews, targets, strict=True):
        counts[int(target > 0), np.unique(vocabulary.text_ids(review.whole))] += abs(target)
    totals = counts.sum(axis=1, keepdims=True)
    negative, positive = np.log(counts * totals.mean() / totals + _CONTRAST_SMOOTHING)
    return np.abs(positive - negative) + _CONTRAST_FLOOR


def _with_scaled_extras(
    features: Features, reviews: Sequence[Cleaned], kernel: KernelFunction
) -> Features:
    """Standardised, and then brought to the size of the kernel's values."""
    unknown = dataclasses.replace(features, extra_means=features.extra_means + np.nan)
    measures = np.array([unknown._measures(review) for review in reviews])
    means, spreads = np.nanmean(measures, axis=0), np.nanstd(measures, axis=0)
    if features.options.has_constant:
        means[0] = 0  # the constant
    some = collect(map(features.example, reviews[:ROWS]))
    norm = np.sqrt(np.median(np.diag(kernel(some, some))))
    scales = _EXTRA_SCALE * (norm or 1) / np.where(spreads > 1e-9, spreads, 1)
    return dataclasses.replace(features, extra_means=means, extra_scales=scales)
