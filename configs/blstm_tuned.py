"""The most accurate recurrent model. It downloads the default encoder for its word vectors.

python -m experiments.train --config=configs/blstm_tuned.py [--data=FILE]

Expect a macro-F1 of about 68 on the aspect paper's camera data.
"""

from ml_collections import ConfigDict

from sentiment import settings


def get_config() -> ConfigDict:
    config = ConfigDict(settings.to_dict(settings.RecurrentSettings())).lock()
    config.model.word_vectors = settings.DEFAULT_ENCODER
    config.model.embedding_size = 128
    config.model.hidden_size = 64
    config.model.pooling = "attention"
    config.model.dropout = 0.4
    config.train.epochs = 10
    config.train.learning_rate = 2e-3
    config.train.schedule = "linear"
    config.imbalance.batches = "auto"
    config.imbalance.candidates = 3
    return config
