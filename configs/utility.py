"""The kernel paper's perceptron for helpfulness, trained on reviews with unanimous votes.

python -m experiments.train --config=configs/utility.py [--data=FILE]

Expect an AUC of about 63 on book reviews: helpfulness is hard to predict.
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.KernelSettings())).lock()
    config.target = "helpful"
    config.text.min_count = 4
    config.text.max_words = 256
    config.kernel.decay = 0.8
    config.kernel.weights = (1.0, 2.0, 4.0, 8.0)
    config.train.epochs = 5
    return config
