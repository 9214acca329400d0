"""The runs of the kernel study, which share their kernel values where they can."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from jaxtyping import Float

from experiments.studies import baselines
from experiments.studies.saved_results import Results
from sentiment.data.splits import Splits, fingerprint
from sentiment.kernels.caching import by_example
from sentiment.kernels.catalogue import OrderSum
from sentiment.kernels.tiles import KernelFunction
from sentiment.models.kernel import training
from sentiment.models.kernel.similarity import Similarity
from sentiment.models.saved import Arrays
from sentiment.models.targets import Target
from sentiment.settings import Dual, Kernel, KernelSettings, Words

PAPER = KernelSettings()
SUBSEQUENCE, POLYNOMIAL = "Subsequence kernel", "Polynomial kernel"
ORDERS = {n: KernelSettings(kernel=Kernel(weights=PAPER.kernel.weights[:n])) for n in (1, 2, 3, 4)}
DECAYS = {x: KernelSettings(kernel=Kernel(decay=x)) for x in (0.2, 0.5, 0.8, 0.95)}
VARIANTS = {
    SUBSEQUENCE: PAPER,
    **{f"Orders up to {n}": x for n, x in ORDERS.items() if x != PAPER},
    "Weights 1, 1/2, 1/4, 1/8": KernelSettings(kernel=Kernel(weights=(1.0, 0.5, 0.25, 0.125))),
    "Voted, not averaged": KernelSettings(train=Dual(rule="voted")),
    "Trained on all ratings": KernelSettings(train=Dual(ratings="all")),
    **{f"Decay {decay}": x for decay, x in DECAYS.items() if x != PAPER},
    POLYNOMIAL: KernelSettings(kernel=Kernel("polynomial")),
}
_SHARED_BYTES = 10**9

Scores = Float[np.ndarray, "seeds test"]


class _SharedOrders:
    """The paper's four orders apart, remembered, for all runs that only weigh them differently."""

    def __init__(self) -> None:
        orders = len(PAPER.kernel.weights)
        apart = OrderSum(PAPER.kernel.decay, np.eye(orders), False, np.ones(orders))
        self._orders = by_example(
            Similarity(apart.outputs, PAPER.text.max_words).of_words, _SHARED_BYTES
        )

    def kernel_for(self, settings: KernelSettings) -> KernelFunction | None:
        weights = np.array(settings.kernel.weights)
        is_plain = settings.words == Words()
        has_extras = settings.description or settings.subjectivity.share
        if settings.kernel != Kernel(weights=settings.kernel.weights) or has_extras or not is_plain:
            return None
        return lambda a, b: np.asarray(self._orders(a, b))[..., : len(weights)] @ weights


@dataclass(frozen=True)
class Runner:
    results: Results
    splits: Splits
    goal: Target
    title: str = ""

    @cached_property
    def truth(self) -> Float[np.ndarray, " test"]:
        return self.goal.values(self.splits.test)

    @cached_property
    def _data(self) -> str:
        return fingerprint(self.splits)

    def run(self, variants: Mapping[str, KernelSettings]) -> dict[str, Scores]:
        """Each variant's test scores. A seed changes the order of training, and not the splits."""
        scores: dict[str, list[np.ndarray]] = {name: [] for name in variants}
        for seed in range(self.results.seeds):
            shared = _SharedOrders()
            for name, usual in variants.items():
                train = replace(usual.train, epochs=self.results.epochs(usual.train.epochs))
                settings = replace(usual, seed=seed, train=train)
                compute = partial(self._train, settings, shared.kernel_for(settings))
                label = f"{self.title}{name}, seed {seed}"
                scores[name].append(
                    self.results.get(label, (settings, self._data), compute)["scores"]
                )
        return {name: np.stack(found) for name, found in scores.items()}

    def _train(self, settings: KernelSettings, kernel: KernelFunction | None) -> Arrays:
        train, _, test = self.splits
        order = np.random.default_rng(settings.seed).permutation(len(train))
        model = training.prepare(settings, self.goal, [train[i] for i in order], kernel).fitted()
        return {"scores": model.review_scores(test)}

    def svm(self, tfidf: bool) -> Scores:
        def compute() -> Arrays:
            return {"scores": baselines.svm_scores(self.splits, self.goal, tfidf)[None]}

        recipe = ("svm", tfidf, False, self._data)
        return self.results.get(f"{self.title}SVM", recipe, compute)["scores"]


def by_category(
    splits: Splits, goal: Target, most_rounds: int = 100
) -> Iterator[tuple[str, Splits]]:
    """Splits that test on some categories and train on the others, until each was tested."""
    low, high = ({x.category for x in splits.test if goal.of(x) == end} for end in (-1, 1))
    categories = sorted(low & high - {""})
    for held in filter(None, (categories[i::most_rounds] for i in range(most_rounds))):
        train, dev = ([x for x in part if x.category not in held] for part in splits[:2])
        if dev and {-1, 1} <= set(goal.values(train)):
            test = [x for x in splits.test if x.category in held]
            yield f"Unseen {', '.join(held)}", Splits(train, dev, test)
