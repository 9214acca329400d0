"""Redo every experiment of one of the two papers, and write a report.

python -m experiments.reproduce --paper=kernel|aspects --data=FILE --out=DIR [--quick]

The same command resumes an interrupted study.
"""

from absl import flags

from experiments import cli
from sentiment.runtime.progress import log
from sentiment.runtime.tables import aligned

FLAGS = flags.FlagValues()
flags.DEFINE_enum("paper", None, ["kernel", "aspects"], "The paper.", FLAGS)
flags.DEFINE_string("data", "", "The reviews. Default: the embedded sample.", FLAGS)
flags.DEFINE_string("out", "", "The folder for the report. Default: runs/reproduce_PAPER.", FLAGS)
flags.DEFINE_bool("quick", False, "A few hundred texts, two epochs and two seeds.", FLAGS)
flags.DEFINE_integer("seeds", 3, "How often to repeat each run.", 1, 100, FLAGS)
flags.DEFINE_string(
    "domain_data", "", "Kernel: the reviews for the test across categories. Default: --data.", FLAGS
)
flags.DEFINE_string(
    "subjectivity", "subjectivity", "Kernel: Pang and Lee's data, by name or path; or empty.", FLAGS
)
cli.define_reading_flags(FLAGS)


def main(arguments: list[str]) -> None:
    cli.parse(FLAGS, arguments, required=["paper"])
    out = FLAGS.out or f"runs/reproduce_{FLAGS.paper}"
    common = (cli.data_settings(FLAGS), out, FLAGS.seeds, FLAGS.quick)

    from experiments.studies import aspect_study, kernel_study

    if FLAGS.paper == "aspects":
        table = aspect_study.reproduce(*common)
    else:
        table = kernel_study.reproduce(*common, FLAGS.domain_data, FLAGS.subjectivity)
    print(aligned([table.header, *table.rows]))
    log.info("The report is %s/report.html.", out)


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
