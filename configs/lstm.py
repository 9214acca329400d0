"""The aspect paper's LSTM, with entropy batches.

python -m experiments.train --config=configs/lstm.py [--data=FILE]

Expect a macro-F1 of about 59 on the paper's camera data.
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.RecurrentSettings())).lock()
    config.model.cell = "lstm"
    config.model.bidirectional = False
    config.model.embedding_size = 100
    config.model.hidden_size = 30
    config.train.epochs = 8
    config.train.learning_rate = 3e-3
    config.imbalance.batches = "entropy"
    config.imbalance.candidates = 5
    return config
