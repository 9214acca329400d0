"""The runs of the aspect study, and the paper's figures for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from experiments.studies import baselines
from experiments.studies.saved_results import Results
from sentiment.data.labels import decide, three_way
from sentiment.data.splits import Splits, fingerprint
from sentiment.models.neural import aspects
from sentiment.models.neural.aspects import label_array
from sentiment.models.saved import Arrays
from sentiment.runs import loop
from sentiment.settings import Imbalance, Network, RecurrentSettings

NETWORKS = {
    "RNN": Network("rnn", bidirectional=False),
    "BRNN": Network("rnn", bidirectional=True),
    "LSTM": Network("lstm", bidirectional=False),
    "BLSTM": Network("lstm", bidirectional=True),
}
PAPER_WEIGHTS = (1.1, 0.8, 1.1)
METHODS = {
    "": Imbalance(batches="uniform"),
    "duplicate": Imbalance(batches="uniform", duplicate=True),
    "weighted + duplicate": Imbalance(
        batches="uniform", duplicate=True, class_weights=PAPER_WEIGHTS
    ),
    "entropy batches": Imbalance(),
    "weighted + entropy batches": Imbalance(class_weights=PAPER_WEIGHTS),
}


class Row(NamedTuple):
    network: str
    method: str
    paper: tuple[float, ...]  # precision, recall, macro-F1 and micro-F1, in percent

    @property
    def name(self) -> str:
        return " + ".join(filter(None, (self.network, self.method)))


TABLE = [
    Row("RNN", "", (81.2, 89.1, 31.0, 81.0)),
    Row("RNN", "duplicate", (84.3, 89.4, 31.2, 85.5)),
    Row("RNN", "weighted + duplicate", (86.5, 89.9, 32.4, 85.6)),
    Row("BRNN", "", (85.3, 90.1, 34.9, 86.3)),
    Row("BRNN", "duplicate", (85.7, 89.5, 41.2, 87.3)),
    Row("BRNN", "weighted + duplicate", (89.9, 90.5, 42.2, 87.5)),
    Row("BRNN", "entropy batches", (90.8, 90.8, 46.0, 90.87)),
    Row("BRNN", "weighted + entropy batches", (86.1, 89.9, 36.7, 87.1)),
    Row("LSTM", "duplicate", (81.2, 89.9, 32.2, 90.4)),
    Row("LSTM", "weighted + duplicate", (83.3, 89.3, 34.4, 89.7)),
    Row("LSTM", "entropy batches", (84.3, 82.4, 39.0, 83.1)),
    Row("LSTM", "weighted + entropy batches", (84.1, 85.5, 38.2, 86.2)),
    Row("BLSTM", "duplicate", (81.2, 89.9, 32.2, 90.4)),
    Row("BLSTM", "weighted + duplicate", (81.9, 88.6, 32.2, 89.2)),
    Row("BLSTM", "entropy batches", (83.7, 87.6, 36.5, 88.3)),
    Row("BLSTM", "weighted + entropy batches", (83.9, 83.7, 38.3, 84.4)),
]

# As in the paper, both opinions weigh the same and the sum is fixed.
WEIGHTS = [(1.0, 1.0, 1.0), PAPER_WEIGHTS, (1.2, 0.6, 1.2), (1.3, 0.4, 1.3), (1.4, 0.2, 1.4)]

CANDIDATES = (1, 3, 5, 10)
# None of these duplicates, so all make the same number of updates.
SAMPLERS = {
    "uniform": Imbalance(batches="uniform"),
    "class-balanced": Imbalance(batches="balanced"),
    **{
        f"entropy, {count} {way}": Imbalance(
            candidates=count, replacement=way == "with replacement"
        )
        for way in ("with replacement", "without replacement")
        for count in CANDIDATES
    },
}


class Outcome(NamedTuple):
    answers: Int[np.ndarray, "seeds test aspects"]
    history: Float[np.ndarray, "seeds epochs 3"]

    @property
    def dev_f1(self) -> Float[np.ndarray, " seeds"]:
        return self.history[..., 2].max(axis=1)


@dataclass(frozen=True)
class Runner:
    results: Results
    splits: Splits
    aspects: Sequence[str]

    @cached_property
    def truth(self) -> Int[np.ndarray, "test aspects"]:
        return three_way(label_array(self.splits.test, self.aspects))

    @cached_property
    def taught(self) -> Int[np.ndarray, "train aspects"]:
        return three_way(label_array(self.splits.train, self.aspects))

    @cached_property
    def _data(self) -> str:
        return fingerprint(self.splits)

    def run(self, network: str, imbalance: Imbalance, name: str, extra_seeds: int = 0) -> Outcome:
        usual = RecurrentSettings(
            unmentioned="neutral", model=NETWORKS[network], imbalance=imbalance
        )
        usual = replace(
            usual, train=replace(usual.train, epochs=self.results.epochs(usual.train.epochs))
        )
        results = []
        for seed in range(self.results.seeds + (0 if self.results.quick else extra_seeds)):
            settings = replace(usual, seed=seed)
            train = partial(self._train, settings)
            results.append(self.results.get(f"{name}, seed {seed}", (settings, self._data), train))
        return Outcome(*(np.stack([x[field] for x in results]) for field in Outcome._fields))

    def _train(self, settings: RecurrentSettings) -> Arrays:
        learner, finish = aspects.prepare(settings, self.aspects, self.splits)
        state, history = loop.run(learner)
        model = finish(state)
        probabilities = model.probabilities(model.cut(review.whole for review in self.splits.test))
        curves = [[row[x] for x in ("loss", "dev_loss", "dev_score")] for row in history]
        return {"answers": decide(probabilities), "history": np.array(curves)}

    def logistic(self) -> Int[np.ndarray, "test aspects"]:
        def compute() -> Arrays:
            return {"answers": baselines.logistic_labels(self.splits, self.aspects)}

        return self.results.get("TF-IDF", ("logistic", self._data), compute)["answers"]
