"""Refits the summary's weights, and scores them on what they were not fitted to."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from experiments.opinion_model import fitting as fitting
from experiments.opinion_model import scores as scores
from sentiment.data import public
from sentiment.data.formats import hu_liu
from sentiment.data.reading import Dataset
from sentiment.errors import SentimentError
from sentiment.runtime.output import written_whole
from sentiment.summary import encoding, judge
from sentiment.summary.encoding import Passage
from sentiment.summary.reader import Reader

_CREDIT = f"Fitted on model-written clauses, and on: {public.CORPORA['hu_liu'].credit}"


def run(data: str, encoder_name: str, out: Path, labelled: Dataset | None) -> Iterator[str]:
    """Writes the weights to `out`, and then gives the lines of the scores."""
    source = public.locate(data)
    files = {file.stem: file for file in (source.files if source.is_folder else [source])}
    if missing := [name for name in scores.PRODUCTS if name not in files]:
        raise SentimentError(f"{data} lacks {missing[0]}.txt. Give both of Hu and Liu's archives.")
    products = {name: list(hu_liu.sentences(files[name])) for name in scores.PRODUCTS}
    encoder, known = encoding.FrozenEncoder(encoder_name), dict[Passage, np.ndarray]()

    def states(passages: Sequence[Passage]) -> list[np.ndarray]:
        new = [x for x in dict.fromkeys(passages) if x not in known]
        known.update(zip(new, encoder.states(new), strict=True))
        return [known[x] for x in passages]

    groups = [*map(fitting.product_group, products.values()), *fitting.written_groups()]
    states(fitting.passages_of(groups))
    prepared = [fitting.prepared(group, known) for group in groups]
    weights = fitting.fit(prepared)
    with written_whole(out) as file:
        shipped = judge.Shipped(encoding.fingerprint(encoder.pretrained), _CREDIT, weights)
        print(shipped.as_json(), file=file)

    def unseen(i: int) -> Reader:
        return Reader(states, fitting.fit(prepared[:i] + prepared[i + 1 :]))

    yield scores.lines(
        {x: scores.score(x, y, unseen(i)) for i, (x, y) in enumerate(products.items())}
    )
    if labelled:
        seen = (sentence.text for own in products.values() for sentence in own)
        yield scores.from_names_alone(labelled, "test", seen, Reader(states, weights))
