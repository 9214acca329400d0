"""A fine-tuned encoder, for aspects if the data has them, and else for stars or a label.

python -m experiments.train --config=configs/encoder.py [--data=FILE]

Expect a macro-F1 of about 73 on the aspect paper's camera data.
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.EncoderSettings())).lock()
    config.model.name = settings.DEFAULT_ENCODER
    config.model.dropout = 0.1
    config.train.epochs = 4
    config.train.learning_rate = 1e-4
    config.train.schedule = "linear"
    config.imbalance.batches = "auto"
    config.imbalance.candidates = 3
    return config
