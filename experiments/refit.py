"""Refit the opinion model that `summarize` uses, and score it. The same command resumes.

python -m experiments.refit --out=sentiment/summary/opinion_model.safetensors [--aspect_data=FILE]

Without --out it scores the shipped weights.
"""

from absl import flags

from experiments import cli
from sentiment.runtime.output import local_path, written_whole
from sentiment.settings import SUMMARY_ENCODER

FLAGS = flags.FlagValues()
flags.DEFINE_string("out", "", "The file for the new weights.", FLAGS)
flags.DEFINE_string("workdir", "runs/refit", "Where checkpoints are kept.", FLAGS)
flags.DEFINE_list("without", "", "Domains to leave out, or a source: written or labelled.", FLAGS)
flags.DEFINE_integer("epochs", 4, "How often to read the training sentences.", 1, flag_values=FLAGS)
flags.DEFINE_string("data", "hu_liu", "Hu and Liu's two archives, to score on; or empty.", FLAGS)
flags.DEFINE_multi_string("aspect_data", [], "A table with aspect labels to score on.", FLAGS)
flags.DEFINE_string("encoder", SUMMARY_ENCODER, "A name on the hub, or a folder.", FLAGS)


def main(arguments: list[str]) -> None:
    cli.parse(FLAGS, arguments)

    from experiments.opinion_model import job
    from experiments.opinion_model.training import Recipe
    from sentiment.summary.opinion_model import SHIPPED, FrozenEncoder, OpinionModel, Weights

    encoder, path = FrozenEncoder(FLAGS.encoder), local_path(FLAGS.out) if FLAGS.out else SHIPPED
    if FLAGS.out:
        with written_whole(path) as file:  # opened first, so that a bad path is found at once
            weights = job.fit(
                job.domains(FLAGS.without), encoder, Recipe(FLAGS.epochs), FLAGS.workdir
            )
            file.buffer.write(weights.as_bytes())
    for line in job.scores(
        OpinionModel(Weights.read(path), encoder), FLAGS.data, FLAGS.aspect_data
    ):
        print(line, flush=True)


if __name__ == "__main__":
    cli.run(main, FLAGS, __doc__)
