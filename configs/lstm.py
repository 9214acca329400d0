"""The aspect paper's LSTM, with entropy batches.

python -m experiments.train --config=configs/lstm.py [--config.data.path=FILE]
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.RecurrentSettings())).lock()
    config.model.cell = "lstm"
    config.model.bidirectional = False
    return config
