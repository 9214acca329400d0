"""The kernel in linear time: the most accurate kernel model, for stars or a label.

python -m experiments.train --config=configs/kernel_tuned.py [--data=FILE]

Expect about 95% at equal error rate, for 1 against 5 stars on book reviews.
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.KernelSettings())).lock()
    config.data.dev_fraction = 0.05
    config.text.min_count = 2
    config.text.max_words = 2048
    config.kernel.decay = 0.5
    config.kernel.weights = (1.0, 2.0, 0.5)
    config.kernel.normalize = "orders"
    config.kernel.span = 3
    config.kernel.contrast = 0.75
    config.words.repeats = 0.35
    config.words.summary = 3.0
    config.words.edges = 0.7
    config.words.closing = 0.3
    config.train.learner = "margin"
    config.train.ratings = "all"
    config.train.cost = 4.0
    config.train.epochs = 2
    config.train.bayes = 0.4
    return config
