"""A fine-tuned encoder for ratings: a softmax over five steps of the scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from sentiment import pieces
from sentiment.backbone import Backbone, NetworkFitting, params_from_arrays, params_to_arrays
from sentiment.checkpoint import Arrays, Saved
from sentiment.data.splits import Splits
from sentiment.data.text import Cleaned
from sentiment.labels import NEGATIVE, NEUTRAL, POSITIVE
from sentiment.rating.base import Head, RatingModel
from sentiment.rating.targets import Target
from sentiment.settings import EncoderSettings
from sentiment.training import neural

_STEPS = np.linspace(-1, 1, 5)


def _closeness(labels: np.ndarray, log_probabilities: np.ndarray) -> float:
    """1 less the mean error, as a share of the scale."""
    return float(1 - np.abs(np.exp(log_probabilities) @ _STEPS - _STEPS[labels]).mean() / 2)


_TASK = neural.Task(
    np.eye(len(_STEPS), dtype=bool),
    np.array([NEGATIVE, NEGATIVE, NEUTRAL, POSITIVE, POSITIVE]),
    _closeness,
)


@dataclass(frozen=True)
class NeuralRatingModel(RatingModel):
    kind = "neural_rating"

    backbone: Backbone
    params: neural.Params

    def inputs(self, reviews: Sequence[Cleaned]) -> Arrays:
        texts = (review.whole for review in reviews)
        return pieces.cut(
            texts, self.backbone.tokens.text_ids, False, self.backbone.width
        )._asdict()

    def scores(self, inputs: Arrays) -> Float[np.ndarray, " n"]:
        """The log-odds of the expected place on the scale, over all pieces of each review."""
        cut, network = pieces.Pieces(**inputs), self.backbone.network(1, len(_STEPS))
        chances = np.exp(neural.log_probabilities(network, self.params, cut.each()).astype(float))
        totals = np.add.reduceat(chances[:, 0], np.cumsum(cut.counts) - cut.counts)
        # Rounded, since the last digits depend on which texts shared a batch.
        return np.log(totals @ (1 + _STEPS) / (totals @ (1 - _STEPS))).round(3)

    def saved(self) -> Saved:
        metadata = {"head": self.head.as_json(), "backbone": self.backbone.as_json()}
        return Saved(metadata, params_to_arrays(self.params))

    @classmethod
    def restored(cls, settings: EncoderSettings, saved: Saved) -> "NeuralRatingModel":
        backbone = Backbone.from_json(settings, saved.metadata["backbone"])
        return cls(
            Head.from_json(saved.metadata["head"]), backbone, params_from_arrays(saved.arrays)
        )


class NeuralRatingFitting(NetworkFitting):
    def __init__(self, settings: EncoderSettings, goal: Target, splits: Splits) -> None:
        self.head, self.dev_reviews = Head.of(goal, splits.train), splits.dev
        steps = [
            np.rint(2 * goal.values(part) + 2).astype(np.int32)[:, None] for part in splits[:2]
        ]
        super().__init__(settings, splits, steps, _TASK, ["opinion"])

    def finish(self, state: neural.State) -> NeuralRatingModel:
        model = NeuralRatingModel(self.head, self.backbone, self.best_params(state))
        return model.calibrated(self.dev_reviews)
