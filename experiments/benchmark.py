"""Time the kernel, training, reading and the summary, beside whichever rivals are installed.

python -m experiments.benchmark [--data=FILE] [--aspect_data=FILE] [--only=kernel]
"""

import functools
import platform
import sys

from absl import flags

from experiments import cli
from sentiment.errors import SentimentError
from sentiment.runtime import devices
from sentiment.settings import Data

_PARTS = ("kernel", "perceptron", "blstm", "reading", "summary")
_SLOW_PARTS = ("commands", "h100")

FLAGS = flags.FlagValues()
flags.DEFINE_string("data", "", "Reviews. Default: the embedded sample.", FLAGS)
flags.DEFINE_string("aspect_data", "", "Texts with aspect labels. Default: the sample.", FLAGS)
flags.DEFINE_list(
    "only", ",".join(_PARTS), f"The parts to run; also {' or '.join(_SLOW_PARTS)}.", FLAGS
)
flags.DEFINE_integer("rounds", 5, "How often to time each rival.", 1, flag_values=FLAGS)
flags.DEFINE_string("peer_python", "", "For commands: a Python that has the rivals.", FLAGS)
cli.define_reading_flags(FLAGS)


def main(arguments: list[str]) -> None:
    cli.parse(FLAGS, arguments)
    if not FLAGS.only or set(FLAGS.only) - {*_PARTS, *_SLOW_PARTS}:
        raise SentimentError(f"--only takes some of {', '.join(_PARTS + _SLOW_PARTS)}.")
    cli.join_other_hosts()

    import jax

    from experiments.benchmarks import (
        accelerator,
        commands,
        kernel,
        perceptron,
        reading,
        recurrent,
        summary,
    )
    from sentiment.data.reading import read_reviews

    @functools.cache
    def texts() -> list[str]:
        return [review.whole for review in read_reviews(cli.data_settings(FLAGS)).reviews]

    parts = {
        "kernel": lambda: kernel.lines(texts(), FLAGS.rounds),
        "perceptron": lambda: perceptron.lines(cli.data_settings(FLAGS), FLAGS.rounds),
        "blstm": lambda: recurrent.lines(
            read_reviews(Data(FLAGS.aspect_data), "aspects"), FLAGS.rounds
        ),
        "reading": lambda: reading.lines(texts(), FLAGS.rounds),
        "summary": lambda: summary.lines(cli.data_settings(FLAGS), FLAGS.rounds),
        "commands": lambda: commands.lines(
            cli.data_settings(FLAGS),
            Data(FLAGS.aspect_data),
            FLAGS.rounds,
            FLAGS.peer_python or sys.executable,
        ),
        "h100": accelerator.lines,
    }
    print(
        f"jax {jax.__version__} on Python {platform.python_version()}, {devices.core_count()} "
        f"cores, {jax.device_count()} x {jax.devices()[0].device_kind}"
    )
    for name in FLAGS.only:
        for line in parts[name]():
            print(line, flush=True)


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
