"""The kernel paper's perceptron for helpfulness, trained on reviews with unanimous votes.

python -m experiments.train --config=configs/utility.py [--config.data.path=FILE]
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.KernelSettings())).lock()
    config.target = "helpful"
    return config
