"""Answer for each review, in order: as JSON lines, or as CSV if --out ends in .csv.

python -m experiments.predict --workdir=DIR (--data=FILE | --text=TEXT) [--out=FILE]
"""

import contextlib
import sys
from pathlib import Path

from absl import flags

import sentiment
from experiments import cli, predictions
from sentiment.errors import SentimentError
from sentiment.runtime import output
from sentiment.runtime.progress import Progress

FLAGS = flags.FlagValues()
flags.DEFINE_string("workdir", None, "The work directory of a finished run.", FLAGS)
flags.DEFINE_string("data", None, "A file of reviews.", FLAGS)
flags.DEFINE_multi_string("text", None, "One review. It may be given several times.", FLAGS)
flags.DEFINE_string(
    "out", None, "A .csv, .tsv or JSON lines file. Default: standard output.", FLAGS
)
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
    out = output.local_path(FLAGS.out) if FLAGS.out else None
    delimiter = predictions.delimiter_for(out) if out else None
    if out:
        _check_safe_to_replace(out)
    cli.join_other_hosts()

    from sentiment.runtime import hosts

    model = sentiment.load(FLAGS.workdir)
    answers = model.stream(FLAGS.data or FLAGS.text, explain=FLAGS.explain, **cli.reading(FLAGS))
    answers = Progress("Predicting", "rows").over(answers)
    with (
        output.written_whole(out)
        if out and hosts.is_first()
        else contextlib.nullcontext(sys.stdout) as file
    ):
        if delimiter:
            (blank,) = model.predict([None], explain=FLAGS.explain)
            predictions.write_table(file, answers, model.predictor.as_row, blank, delimiter)
        else:
            predictions.write_lines(file, answers)


def _check_safe_to_replace(out: Path) -> None:
    run = Path(FLAGS.workdir)
    for kept in filter(
        None, (FLAGS.data, run / "model", *(run / x for x in ("metrics.json", "history.csv")))
    ):
        if out.resolve().is_relative_to(Path(kept).expanduser().resolve()):
            raise SentimentError(f"--out would write over {kept}. Choose another file.")


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
