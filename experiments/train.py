"""Train a model, or resume training it, and measure it on the test split.

  python -m experiments.train --config=configs/blstm.py [--config.data.path=FILE] [--workdir=DIR]

Any setting can be overridden, as in --config.train.epochs=3 or --config.seed=1.
"""

from collections.abc import Mapping
from typing import Any

from absl import flags

import sentiment
from experiments import cli, config_file
from sentiment.runtime.progress import log
from sentiment.runtime.tables import aligned
from sentiment.settings import CHECKPOINT_SECONDS

FLAGS = flags.FlagValues()
config_file.define_flags(FLAGS)
flags.DEFINE_string("workdir", "", "Where the run is kept. Default: runs/CONFIG.", FLAGS)
flags.DEFINE_float(
    "checkpoint_seconds",
    CHECKPOINT_SECONDS,
    "Time between checkpoints within an epoch.",
    0,
    flag_values=FLAGS,
)


def main(arguments: list[str]) -> None:
    name, settings = config_file.parse(FLAGS, arguments)
    workdir = FLAGS.workdir or f"runs/{name}"
    cli.join_other_hosts()

    model = sentiment.train(settings, workdir=workdir, checkpoint_seconds=FLAGS.checkpoint_seconds)
    print(_metrics_table(model.metrics))
    log.info("The model is in %s.", workdir)


def _metrics_table(metrics: Mapping[str, Any]) -> str:
    header = [f"Test split ({metrics['reviews']:,} texts)", "Model", "Majority"]
    pairs = {name: (value, metrics["majority"][name]) for name, value in metrics["test"].items()}
    if errors := metrics.get("mean_star_error"):
        pairs["mean_star_error"] = errors["test"], errors["majority"]
    return aligned([header, *([name, f"{x:.3f}", f"{y:.3f}"] for name, (x, y) in pairs.items())])


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
