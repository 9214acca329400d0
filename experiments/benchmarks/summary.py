"""How fast reviews are summarised, and how fast the opinion model reads beside ONNX Runtime."""

import importlib.util
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from experiments.benchmarks import page
from experiments.benchmarks.timing import in_turns, once
from sentiment.settings import Data
from sentiment.summary import analysis
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.findings import Findings
from sentiment.summary.opinion_model import FrozenEncoder, OpinionModel, Weights
from sentiment.summary.report.folder import SummaryFolder
from sentiment.summary.sentences import Words

_SENTENCES = 2000
# It has the shape and the vocabulary of the layers that we read with.
_ONNX_BUILD, _ONNX_BATCH = ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), 32


def lines(data: Data, rounds: int) -> Iterator[str]:
    """A summary is timed once, from reading the file to writing the report."""
    summaries: list[Findings] = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = SummaryFolder(str(Path(temporary, "report")), data.path, "")

        def run(aspects: list[Aspect]) -> None:
            summaries.append(
                analysis.analyse(analysis.Request(data, aspects, caches=folder.caches))
            )
            folder.write(summaries[-1])

        first = once(lambda: run([]))
        in_a_browser = list(page.lines(folder.path / "report.html", rounds))
        reviews, (a, *rest) = summaries[0].account.read, summaries.pop().aspects
        # As a user would edit them: one renamed, and the last one removed.
        second = once(lambda: run([a._replace(name=f"the {a.name}"), *rest[:-1]]))
    yield f"Summary of {reviews:,} reviews"
    yield f"  reviews a second: {reviews / first.wall:.1f}"
    yield f"  again with edited aspects: {first.wall / second.wall:.0f} times as fast"
    yield from in_a_browser
    sentences = dict.fromkeys(x.tokens for row in summaries[0].rows for x in row.sentences)
    yield from _reading(list(sentences)[:_SENTENCES], rounds)


def _reading(sentences: Sequence[Words], rounds: int) -> Iterator[str]:
    model = OpinionModel(Weights.read(), FrozenEncoder())
    rivals: dict[str, Callable[[], object]] = {"ours": lambda: list(model.tags(sentences))}
    if importlib.util.find_spec("onnxruntime"):
        rivals["onnx"] = _onnx_reader(model.encoder, sentences)
    for warm_up in rivals.values():
        warm_up()
    rates = {name: len(sentences) / x.wall for name, x in in_turns(rivals, rounds).items()}
    yield f"  the opinion model alone: {rates['ours']:,.0f} sentences a second"
    if "onnx" in rates:
        ours, theirs = rates.values()
        yield f"  against ONNX Runtime ({theirs:,.0f}): {ours / theirs:.2f} times as fast"
    else:
        yield "  ONNX Runtime is not installed, so there is no comparison (pip install onnxruntime)"


def _onnx_reader(encoder: FrozenEncoder, sentences: Sequence[Words]) -> Callable[[], object]:
    """In float32. Its batches are sorted by length and made beforehand, and it runs no heads."""
    import huggingface_hub
    import onnxruntime

    session = onnxruntime.InferenceSession(huggingface_hub.hf_hub_download(*_ONNX_BUILD))
    texts = sorted((encoder.shape.marked(encoder.ids(x)[0]) for x in sentences), key=len)
    batches = []
    for start in range(0, len(texts), _ONNX_BATCH):
        some = texts[start : start + _ONNX_BATCH]
        ids = np.array([np.pad(x, (0, len(some[-1]) - len(x))) for x in some], np.int64)
        mask = (ids > 0).astype(np.int64)
        batches.append({"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})
    return lambda: [session.run(None, batch) for batch in batches]
