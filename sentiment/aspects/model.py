"""A trained aspect network, from text to a sentiment for each aspect."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict
from jaxtyping import Float, Int
from scipy.special import softmax

from sentiment import labels, metrics
from sentiment.aspects import pieces
from sentiment.checkpoint import Arrays, Saved, nested, under
from sentiment.data.review import Review
from sentiment.data.text import Cleaned
from sentiment.data.vocabulary import Vocabulary
from sentiment.errors import SentimentError
from sentiment.interface import Metrics, Model, Prediction
from sentiment.models.recurrent import AspectNetwork
from sentiment.progress import log
from sentiment.settings import RecurrentSettings
from sentiment.training import neural


def label_array(reviews: Sequence[Review], aspects: Sequence[str]) -> Int[np.ndarray, "n aspects"]:
    numbers = {name: i for i, name in enumerate(labels.NAMES)} | {None: labels.ABSENT}
    return np.array([[numbers[x.aspects.get(name)] for name in aspects] for x in reviews], np.int32)


@dataclass(frozen=True)
class AspectModel(Model):
    kind = "aspects"

    settings: RecurrentSettings
    aspects: tuple[str, ...]
    vocabulary: Vocabulary
    by_sentence: bool
    params: neural.Params
    temperature: float
    # Each class's share in training. There are four if "not mentioned" is one, and else three.
    prior: Float[np.ndarray, " classes"]
    history: Float[np.ndarray, "epochs 3"]  # training loss, dev loss, dev F1

    @property
    def target(self) -> str:
        return "aspects"

    @property
    def network(self) -> AspectNetwork:
        size = self.vocabulary.size
        return AspectNetwork(self.settings.model, size, len(self.aspects), len(self.prior))

    def cut(self, texts: Iterable[str]) -> pieces.Pieces:
        width = self.settings.text.max_words
        return pieces.cut(texts, self.vocabulary.text_ids, self.by_sentence, width)

    def probabilities(self, cut: pieces.Pieces) -> Float[np.ndarray, "texts aspects classes"]:
        scores = neural.log_probabilities(self.network, self.params, cut.each())
        return pieces.combine(softmax(scores.astype(float) / self.temperature, axis=-1), cut.counts)

    def answer(self, reviews: Sequence[Cleaned]) -> list[Prediction]:
        probabilities = self.probabilities(self.cut(review.whole for review in reviews))
        return list(map(self._prediction, labels.decide(probabilities), probabilities))

    def _prediction(self, decided: np.ndarray, probabilities: np.ndarray) -> Prediction:
        named = zip(self.aspects, decided, strict=True)
        return {
            "aspects": {name: labels.NAMES[x] for name, x in named if x != labels.ABSENT},
            "probabilities": {
                name: dict(zip(labels.NAMES, row, strict=False))
                for name, row in zip(self.aspects, probabilities.round(3).tolist(), strict=True)
            },
        }

    def no_answer(self) -> Prediction:
        return {"aspects": None, "probabilities": None}

    def encode(self, reviews: Sequence[Review], aspects: Sequence[str] = ()) -> Arrays:
        shared = [name for name in self.aspects if name in aspects]
        if not shared:
            raise SentimentError(
                f"The data labels {', '.join(aspects)}, and the model knows "
                f"{', '.join(self.aspects)}. Use data with the model's aspects."
            )
        if len(shared) < max(len(aspects), len(self.aspects)):
            log.info("Measuring the aspects that model and data share: %s.", ", ".join(shared))
        return {
            "labels": label_array(reviews, shared),
            "aspects": np.array([self.aspects.index(name) for name in shared]),
            **nested("pieces", self.cut(review.whole for review in reviews)._asdict()),
        }

    def measure(self, encoded: Arrays) -> Metrics:
        cut, truth = pieces.Pieces(**under("pieces", encoded)), encoded["labels"]
        probabilities = self.probabilities(cut)[:, encoded["aspects"]]
        constant = np.broadcast_to(self.prior, probabilities.shape)
        return {
            "test": metrics.aspect_metrics(truth, probabilities),
            "majority": metrics.aspect_metrics(truth, constant),
            "reviews": len(truth),
        }

    def saved(self) -> Saved:
        metadata = {
            "aspects": list(self.aspects),
            "vocabulary": self.vocabulary.words,
            "by_sentence": self.by_sentence,
            "temperature": self.temperature,
        }
        weights = nested("params", flatten_dict(self.params, sep=":"))
        return Saved(metadata, {"prior": self.prior, "history": self.history, **weights})

    @classmethod
    def restored(cls, settings: RecurrentSettings, saved: Saved) -> "AspectModel":
        metadata, arrays = saved
        return cls(
            settings,
            tuple(metadata["aspects"]),
            Vocabulary(metadata["vocabulary"]),
            metadata["by_sentence"],
            jax.device_put(unflatten_dict(under("params", arrays), sep=":")),
            metadata["temperature"],
            arrays["prior"],
            arrays["history"],
        )
