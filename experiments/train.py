"""Train a model, or resume training it, and measure it on the test split.

  python -m experiments.train --config=configs/blstm.py [--config.data.path=FILE] [--workdir=DIR]

Any setting can be overridden, as in --config.train.epochs=3 or --config.seed=1.
"""

from absl import flags

from experiments import cli, config_file
from sentiment import output
from sentiment.progress import log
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

    from sentiment.runs import api

    print(output.metrics_table(api.train(settings, workdir, FLAGS.checkpoint_seconds)))
    log.info("The model is in %s.", workdir)


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
