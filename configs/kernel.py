"""The kernel paper's subsequence kernel and voted perceptron, for stars or a two-class label.

python -m experiments.train --config=configs/kernel.py [--config.data.path=FILE]
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.KernelSettings())).lock()
    config.kernel.decay = 0.8
    config.kernel.weights = (1.0, 2.0, 4.0, 8.0)
    return config
