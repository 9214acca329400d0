"""Print one JSON line for each review, in order.

python -m experiments.predict --workdir=DIR (--data=FILE | --text=TEXT) [--out=FILE]
"""

import contextlib
import json
import os
import sys
from pathlib import Path

from absl import flags

from experiments import cli
from sentiment import output
from sentiment.errors import SentimentError
from sentiment.progress import Progress

FLAGS = flags.FlagValues()
flags.DEFINE_string("workdir", None, "The work directory of a finished run.", FLAGS)
flags.DEFINE_string("data", None, "A file of reviews.", FLAGS)
flags.DEFINE_multi_string("text", None, "One review. It may be given several times.", FLAGS)
flags.DEFINE_string("out", None, "A file for the JSON lines. Default: standard output.", FLAGS)
flags.DEFINE_bool(
    "explain",
    False,
    "Add each word's share of a kernel model's score; coloured in a terminal.",
    FLAGS,
)
cli.define_reading_flags(FLAGS)


def main(arguments: list[str]) -> None:
    cli.parse(FLAGS, arguments, required=["workdir"])
    if bool(FLAGS.data) == bool(FLAGS.text):
        raise SentimentError('Give either --data=FILE or --text="A review".')
    if FLAGS.out:
        _check_safe_to_replace(output.local_path(FLAGS.out))
    cli.join_other_hosts()

    from sentiment import hosts
    from sentiment.data.reading import stream_texts
    from sentiment.interface import as_reviews
    from sentiment.runs import api

    run = api.open_run(FLAGS.workdir)
    reviews = (
        stream_texts(cli.data_settings(FLAGS), run.settings.data.columns)
        if FLAGS.data
        else as_reviews(FLAGS.text)
    )
    progress = Progress("Predicting", "rows")
    path = FLAGS.out and hosts.is_first() and output.local_path(FLAGS.out)
    with output.written_whole(path) if path else contextlib.nullcontext(sys.stdout) as stream:
        in_colour = FLAGS.explain and stream.isatty() and not os.environ.get("NO_COLOR")
        for row, prediction in enumerate(run.model.stream(reviews, FLAGS.explain)):
            line = (
                output.coloured(row, prediction)
                if in_colour
                else json.dumps({"row": row, **prediction})
            )
            print(line, file=stream)
            progress.reach(row + 1)


def _check_safe_to_replace(out: Path) -> None:
    run = Path(FLAGS.workdir)
    for kept in filter(None, (FLAGS.data, run / "model", run / "metrics.json")):
        if out.resolve().is_relative_to(Path(kept).expanduser().resolve()):
            raise SentimentError(f"--out would write over {kept}. Choose another file.")


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
