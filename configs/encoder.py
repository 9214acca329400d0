"""A fine-tuned pretrained encoder, for aspects if the data has them, and else for ratings.

python -m experiments.train --config=configs/encoder.py [--config.data.path=FILE]
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    return ConfigDict(settings.to_dict(settings.EncoderSettings())).lock()
