"""The kernel paper's subsequence kernel and voted perceptron, for stars or a label.

python -m experiments.train --config=configs/kernel.py [--data=FILE]

Expect about 87% at equal error rate, for 1 against 5 stars on book reviews.
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.KernelSettings())).lock()
    config.text.min_count = 4
    config.text.max_words = 256
    config.kernel.decay = 0.8
    config.kernel.weights = (1.0, 2.0, 4.0, 8.0)
    config.train.epochs = 5
    return config
