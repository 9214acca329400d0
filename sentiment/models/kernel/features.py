"""From reviews' texts to arrays: which words count, how much, and what else is known."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from sentiment.data import bulk_words, text
from sentiment.data.bulk_words import PASSAGES_AT_ONCE
from sentiment.data.review import Review
from sentiment.data.text import Cleaned
from sentiment.data.vocabulary import UNKNOWN, Tally, Vocabulary
from sentiment.errors import SentimentError
from sentiment.models.kernel import subjectivity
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


class Encoded(NamedTuple):
    """Reviews end to end."""

    lengths: Int[np.ndarray, " n"]
    tokens: Int[np.ndarray, " words"]
    weights: Float[np.ndarray, " words"]
    extras: Float[np.ndarray, "n extras"]  # features beside the words

    def take(self, texts: slice, words: slice) -> "Encoded":
        return Encoded(
            self.lengths[texts], self.tokens[words], self.weights[words], self.extras[texts]
        )


class Trace(NamedTuple):
    words: Sequence[str]  # all of a review's
    places: Int[np.ndarray, " time"]  # which of them each token is


class _Numbered(NamedTuple):
    """Every word of some reviews, end to end."""

    ids: Int[np.ndarray, " words"]
    lengths: Int[np.ndarray, " n"]
    title_lengths: Int[np.ndarray, " n"]
    is_read: Bool[np.ndarray, "..."]  # for each word, or for all
    measures: Float[np.ndarray, "n extras"]  # NaN where one is not known


@dataclass(frozen=True)
class _Reader:
    options: Options
    subjectivity: Subjectivity | None

    def numbered(
        self, reviews: Sequence[Cleaned], ids_of: Callable[[bulk_words.Words], np.ndarray]
    ) -> tuple[_Numbered, bulk_words.Words]:
        own = [[(x.title, True), *self._passages(x.body)] for x in reviews]
        words = bulk_words.numbered(x for passages in own for x, _ in passages)
        titles = np.cumsum([0, *map(len, own)])[:-1]
        lengths = np.add.reduceat(words.lengths, titles, dtype=np.int32)
        is_kept = np.array([x for passages in own for _, x in passages], bool)
        is_read = np.array(True) if is_kept.all() else np.repeat(is_kept, words.lengths)
        measures = np.array(list(map(self._measures, reviews)))
        return _Numbered(ids_of(words), lengths, words.lengths[titles], is_read, measures), words

    def _passages(self, body: str) -> list[tuple[str, bool]]:
        if self.subjectivity and self.options.subjectivity.only:
            sentences = self.subjectivity.sentences(body)
            if any(is_subjective for _, is_subjective in sentences):
                return sentences
        return [(body, True)]

    def _measures(self, review: Cleaned) -> list[float]:
        measures = [1.0] if self.options.has_constant else []
        if self.subjectivity and self.options.subjectivity.share:
            opinions = [x for _, x in self.subjectivity.sentences(review.body)]
            measures.append(sum(opinions) / max(len(opinions), 1))
        if self.options.description:
            own, other = (set(text.words(x)) for x in (review.whole, review.description))
            cosine = len(own & other) / np.sqrt(max(len(own) * len(other), 1))
            measures.append(cosine if other else np.nan)
        return measures


@dataclass(frozen=True)
class Features(_Reader):
    vocabulary: Vocabulary
    word_weights: Float[np.ndarray, " words"]
    extra_means: Float[np.ndarray, " extras"]
    extra_scales: Float[np.ndarray, " extras"]

    def encoded(self, reviews: Sequence[Cleaned]) -> Encoded:
        starts, ids_of = range(0, len(reviews) or 1, PASSAGES_AT_ONCE), self.vocabulary.numbered
        parts = (self.numbered(reviews[i : i + starts.step], ids_of) for i in starts)
        return joined([self.weighed(x)[0] for x, _ in parts])

    def traced(self, reviews: Sequence[Cleaned]) -> tuple[Encoded, list[Trace]]:
        numbered, found = self.numbered(reviews, self.vocabulary.numbered)
        words = np.array(found.distinct, object)[found.numbers].tolist()
        encoded, places = self.weighed(numbered)
        bounds = pairwise(chain([0], np.cumsum(numbered.lengths).tolist()))
        own = np.split(places, np.cumsum(encoded.lengths)[:-1])
        return encoded, [Trace(words[a:b], x) for (a, b), x in zip(bounds, own, strict=True)]

    def weighed(self, numbered: _Numbered) -> tuple[Encoded, Int[np.ndarray, " words"]]:
        """The known words with their weights, and the place of each in its review."""
        ids, totals, titles, is_read, measures = numbered
        kept, ends = np.flatnonzero((ids != UNKNOWN) & is_read), np.cumsum(totals)
        lengths = np.diff(np.searchsorted(kept, ends), prepend=0)
        if lengths.max(initial=0) > (most := self.options.text.max_words):
            ranks = np.arange(len(kept)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
            kept, lengths = kept[ranks < most], np.minimum(lengths, most)

        tokens, emphasis = ids[kept], self.options.words
        places = kept - np.repeat(ends - totals, lengths)
        weights = self.word_weights[tokens]
        if emphasis.repeats:
            order, counts = _runs(tokens, lengths)
            weights[order] /= np.repeat(counts**emphasis.repeats, counts)
        into_body = places - np.repeat(titles, lengths)
        fading = emphasis.edges * np.exp(-np.arange(totals.max(initial=0) + 1) / _EDGE_WORDS)
        progress = into_body * np.repeat(1 / np.maximum(totals - titles, 1), lengths)
        in_body = 1 + fading[into_body] + fading[np.repeat(ends - 1, lengths) - kept]
        in_body += emphasis.closing * progress * progress * progress
        weights *= np.where(into_body < 0, emphasis.summary, in_body)
        extras = np.nan_to_num((measures - self.extra_means) * self.extra_scales)
        return Encoded(lengths.astype(np.int32), tokens, weights.astype(np.float32), extras), places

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
            Subjectivity(Vocabulary(words), arrays["subjectivity"]) if words else None,
            Vocabulary(metadata["vocabulary"]),
            arrays["word_weights"],
            arrays["extra_means"],
            arrays["extra_scales"],
        )


def joined(parts: Sequence[Encoded]) -> Encoded:
    return Encoded(*map(np.concatenate, zip(*parts, strict=True)))


def _runs(tokens: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order that brings each text's equal words together, and how many are in each run."""
    # Sorting numbers that hold the place too is several times faster than `argsort`.
    starts, bits = (
        np.repeat(np.cumsum(lengths) - lengths, lengths),
        int(lengths.max(initial=0)).bit_length(),
    )
    words = np.repeat(np.arange(len(lengths)) * (int(tokens.max(initial=0)) + 1), lengths) + tokens
    keys = np.sort((words << bits) + np.arange(len(tokens)) - starts)
    firsts = np.flatnonzero(np.diff(keys >> bits, prepend=-1))
    return starts + (keys & (2**bits - 1)), np.diff(firsts, append=len(tokens))


def fit(
    options: Options,
    reviews: Sequence[Review],
    votes: Float[np.ndarray, " n"],
    norm_of: Callable[[Encoded], float],
) -> tuple[Features, Iterator[Encoded]]:
    """The features, and the reviews encoded by them in parts. Each text is split only once.

    A review's vote is its target, times its weight. `norm_of` gives the usual size of a text.
    """
    if options.description and not any(review.description for review in reviews):
        raise SentimentError(
            "config.description needs a column with the product's description. "
            'Name it with --columns="description=NAME".'
        )
    option = options.subjectivity
    judge = subjectivity.fit(option.path) if option.only or option.share else None
    reader, tally, starts = (
        _Reader(options, judge),
        Tally(),
        range(0, len(reviews), PASSAGES_AT_ONCE),
    )
    cleaned = ([x.cleaned for x in reviews[i : i + starts.step]] for i in starts)
    parts = [reader.numbered(x, tally.numbered)[0] for x in cleaned]
    vocabulary, new_ids = tally.vocabulary(options.text.min_count)
    for part in parts:
        part.ids[:] = new_ids[part.ids]

    word_weights = np.ones(vocabulary.size)
    if options.words.contrast:
        own_votes = np.split(votes, starts[1:])
        counts = sum(_counts(*x, vocabulary.size) for x in zip(parts, own_votes, strict=True))
        sizes = np.abs(log_count_ratios(counts, _CONTRAST_SMOOTHING)) + _CONTRAST_FLOOR
        word_weights = sizes**options.words.contrast
    zeros = np.zeros(options.has_constant + option.share + options.description)
    features = Features(options, judge, vocabulary, word_weights, zeros, zeros)
    if len(zeros):
        measures = np.concatenate([x.measures for x in parts])
        features = _with_scaled_extras(features, measures, norm_of(features.weighed(parts[0])[0]))
    return features, (features.weighed(parts.pop(0))[0] for _ in starts)


def _counts(part: _Numbered, votes: np.ndarray, size: int) -> Float[np.ndarray, "2 words"]:
    """The votes of the reviews that hold each word, against and for."""
    order, counts = _runs(part.ids, part.lengths)
    firsts = order[np.cumsum(counts) - counts]
    own = np.repeat(votes, part.lengths)[firsts]
    return np.bincount((own > 0) * size + part.ids[firsts], np.abs(own), 2 * size).reshape(2, -1)


def log_count_ratios(counts: Any, smoothing: float) -> Any:
    """Naive Bayes's (Wang and Manning 2012), from counts against and for, in NumPy or JAX."""
    totals = counts.sum(axis=1, keepdims=True) + 1e-9
    negative, positive = counts * (totals.mean() / totals) + smoothing
    return counts.__array_namespace__().log(positive / negative)


def _with_scaled_extras(features: Features, measures: np.ndarray, norm: float) -> Features:
    """Standardised, and then brought to the size of the kernel's values."""
    means, spreads = np.nanmean(measures, axis=0), np.nanstd(measures, axis=0)
    if features.options.has_constant:
        means[0] = 0  # the constant
    scales = _EXTRA_SCALE * (norm or 1) / np.where(spreads > 1e-9, spreads, 1)
    return dataclasses.replace(features, extra_means=means, extra_scales=scales)
