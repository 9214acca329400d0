"""A trained aspect network, from text to a sentiment for each aspect."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from scipy.special import softmax

from sentiment import labels, metrics, pieces
from sentiment.backbone import Backbone, params_from_arrays, params_to_arrays
from sentiment.checkpoint import Arrays, Saved, nested, under
from sentiment.data.review import Review
from sentiment.data.text import Cleaned
from sentiment.errors import SentimentError
from sentiment.interface import Metrics, Model, Prediction
from sentiment.progress import log
from sentiment.settings import NeuralSettings
from sentiment.training import neural


def label_array(reviews: Sequence[Review], aspects: Sequence[str]) -> Int[np.ndarray, "n aspects"]:
    numbers = {name: i for i, name in enumerate(labels.NAMES)} | {None: labels.ABSENT}
    return np.array([[numbers[x.aspects.get(name)] for name in aspects] for x in reviews], np.int32)


@dataclass(frozen=True)
class AspectModel(Model):
    kind = "aspects"

    backbone: Backbone
    aspects: tuple[str, ...]
    by_sentence: bool
    params: neural.Params
    temperature: float
    # Each class's share in training. There are four if "not mentioned" is one, and else three.
    prior: Float[np.ndarray, " classes"]
    history: Float[np.ndarray, "epochs 3"]  # training loss, dev loss, dev F1

    @property
    def target(self) -> str:
        return "aspects"

    def cut(self, texts: Iterable[str]) -> pieces.Pieces:
        return pieces.cut(
            texts, self.backbone.tokens.text_ids, self.by_sentence, self.backbone.width
        )

    def probabilities(self, cut: pieces.Pieces) -> Float[np.ndarray, "texts aspects classes"]:
        network = self.backbone.network(len(self.aspects), len(self.prior))
        scores = neural.log_probabilities(network, self.params, cut.each())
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
            "backbone": self.backbone.as_json(),
            "by_sentence": self.by_sentence,
            "temperature": self.temperature,
        }
        weights = params_to_arrays(self.params)
        return Saved(metadata, {"prior": self.prior, "history": self.history, **weights})

    @classmethod
    def restored(cls, settings: NeuralSettings, saved: Saved) -> "AspectModel":
        metadata, arrays = saved
        return cls(
            Backbone.from_json(settings, metadata["backbone"]),
            tuple(metadata["aspects"]),
            metadata["by_sentence"],
            params_from_arrays(arrays),
            metadata["temperature"],
            arrays["prior"],
            arrays["history"],
        )
