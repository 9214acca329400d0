"""Print a finished run's metrics as JSON.

python -m experiments.evaluate --workdir=DIR [--data=FILE]
"""

import json

from absl import flags

import sentiment
from experiments import cli
from sentiment.data.public import SAMPLE_NOTICE
from sentiment.runtime.progress import log

FLAGS = flags.FlagValues()
flags.DEFINE_string("workdir", None, "The work directory of a finished run.", FLAGS)
flags.DEFINE_string("data", None, "Labelled reviews. Default: the run's own test split.", FLAGS)
cli.define_reading_flags(FLAGS)


def main(arguments: list[str]) -> None:
    cli.parse(FLAGS, arguments, required=["workdir"])
    cli.join_other_hosts()

    model = sentiment.load(FLAGS.workdir)
    if not (FLAGS.data or model.settings.data.path):
        log.info(SAMPLE_NOTICE)
    print(json.dumps(model.evaluate(FLAGS.data or None, **cli.reading(FLAGS)), indent=2))


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
