"""The most accurate kernel model, for stars or a two-class label.

python -m experiments.train --config=configs/kernel_tuned.py [--config.data.path=FILE]
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    return ConfigDict(settings.to_dict(settings.TUNED_KERNEL)).lock()
