"""Measure a model for stars or a label beside a TF-IDF SVM, with paired bootstrap intervals.

python -m experiments.compare --config=configs/kernel_tuned.py --data=FILE [--hold_out=category]
"""

from absl import flags

from experiments import cli, config_file
from sentiment.runtime.tables import aligned

FLAGS = flags.FlagValues()
config_file.define_flags(FLAGS)
flags.DEFINE_enum(
    "hold_out",
    "test",
    ["test", "category", "fold"],
    "What to test on: the test split, or each category or fold in turn.",
    FLAGS,
)
flags.DEFINE_string("out", "runs/compare", "Where scores are kept, so that it can resume.", FLAGS)


def main(arguments: list[str]) -> None:
    name, settings = config_file.parse(FLAGS, arguments)

    from experiments.studies import comparison

    table = comparison.compare(settings, name, FLAGS.hold_out, FLAGS.out)
    print(aligned([table.header, *table.rows]))


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
