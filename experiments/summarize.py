"""Turn reviews into a table of what customers like and dislike. It needs no labels or training.

  python -m experiments.summarize --data=FILE --out=DIR [--aspects=battery,price] [--workdir=DIR]

To refine the aspects, edit DIR/aspects.csv and run it again with --aspects=DIR/aspects.csv.
"""

from absl import flags

import sentiment
from experiments import cli
from sentiment.runtime.progress import log
from sentiment.settings import SUMMARY_ASPECTS, SUMMARY_ENCODER

FLAGS = flags.FlagValues()
flags.DEFINE_string("data", "", "A file of reviews. Default: the embedded sample.", FLAGS)
flags.DEFINE_string("out", "report", "The folder for the report and its tables.", FLAGS)
flags.DEFINE_string(
    "aspects", "", "Names with commas between them, or a file. Default: discover them.", FLAGS
)
flags.DEFINE_string("by", "", "Columns to split the table by, as in version,country.", FLAGS)
flags.DEFINE_string("corrections", "", "Edited rows of an earlier mentions.csv.", FLAGS)
flags.DEFINE_integer("top", SUMMARY_ASPECTS, "How many aspects to discover.", 1, 200, FLAGS)
flags.DEFINE_string("workdir", "", "A trained aspect model to do the labelling instead.", FLAGS)
flags.DEFINE_string("encoder", SUMMARY_ENCODER, "A folder with a copy of this model.", FLAGS)
cli.define_reading_flags(FLAGS)


def main(arguments: list[str]) -> None:
    cli.parse(FLAGS, arguments, required=["out"])

    from sentiment.summary.report.folder import SummaryFolder

    folder = SummaryFolder(FLAGS.out, FLAGS.data, FLAGS.aspects)  # checked before the work
    summary = sentiment.summarize(
        FLAGS.data or None,
        FLAGS.aspects or None,
        by=FLAGS.by,
        corrections=FLAGS.corrections,
        top=FLAGS.top,
        workdir=FLAGS.workdir,
        encoder=FLAGS.encoder,
        caches=folder.caches,
        **cli.reading(FLAGS),
    )
    summary.write(FLAGS.out)
    print(summary)
    log.info("The report is %s.", folder.path / "report.html")


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
