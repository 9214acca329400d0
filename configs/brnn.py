"""The aspect paper's bidirectional sigmoid RNN, with entropy batches.

python -m experiments.train --config=configs/brnn.py [--config.data.path=FILE]
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.RecurrentSettings())).lock()
    config.model.cell = "rnn"
    config.model.bidirectional = True
    return config
