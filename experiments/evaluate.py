"""Print a finished run's metrics as JSON.

python -m experiments.evaluate --workdir=DIR [--data=FILE]
"""

import json

from absl import flags

from experiments import cli

FLAGS = flags.FlagValues()
flags.DEFINE_string("workdir", None, "The work directory of a finished run.", FLAGS)
flags.DEFINE_string("data", None, "Labelled reviews. Default: the run's own test split.", FLAGS)
cli.define_reading_flags(FLAGS)


def main(arguments: list[str]) -> None:
    cli.parse(FLAGS, arguments, required=["workdir"])
    cli.join_other_hosts()

    from sentiment.runs import api

    data = cli.data_settings(FLAGS) if FLAGS.data else None
    print(json.dumps(api.evaluate(FLAGS.workdir, data), indent=2))


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
