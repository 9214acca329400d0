"""Refit the small weights that `summarize` uses, and score them with each product left out in turn.

python -m experiments.refit --out=sentiment/summary/weights.json [--aspect_data=FILE]
"""

from absl import flags

from experiments import cli
from sentiment.runtime.output import local_path
from sentiment.settings import DEFAULT_SUMMARY_ENCODER, Data

FLAGS = flags.FlagValues()
flags.DEFINE_string("data", "hu_liu", "Hu and Liu's reviews: a folder with both archives.", FLAGS)
flags.DEFINE_string("out", None, "The file for the weights.", FLAGS)
flags.DEFINE_string("aspect_data", "", "Texts with aspect labels to score as well.", FLAGS)
flags.DEFINE_string("encoder", DEFAULT_SUMMARY_ENCODER, "A name on the hub, or a folder.", FLAGS)


def main(arguments: list[str]) -> None:
    cli.parse(FLAGS, arguments, required=["out"])

    from experiments.opinion_model import job
    from sentiment.data.reading import read_reviews

    labelled = read_reviews(Data(FLAGS.aspect_data), "aspects") if FLAGS.aspect_data else None
    for line in job.run(FLAGS.data, FLAGS.encoder, local_path(FLAGS.out), labelled):
        print(line, flush=True)


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
