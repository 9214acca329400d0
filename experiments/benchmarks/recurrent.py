"""An epoch of the BLSTM beside one of PyTorch's packed `nn.LSTM`, on the same batches."""

import importlib.util
from collections.abc import Callable, Iterator, Sequence
from typing import cast

import jax
import numpy as np

from experiments.benchmarks.timing import in_turns, once
from sentiment.data.labels import three_way
from sentiment.data.reading import Dataset
from sentiment.models.neural import aspects
from sentiment.models.neural.training import NetworkLearner
from sentiment.networks.recurrent import RecurrentNetwork
from sentiment.settings import RecurrentSettings

_PAPER = RecurrentSettings(unmentioned="neutral")


def lines(dataset: Dataset, rounds: int) -> Iterator[str]:
    splits = aspects.divided(dataset, _PAPER.data, _PAPER.seed)
    job = cast(NetworkLearner, aspects.prepare(_PAPER, dataset.aspects, splits).learner)
    size, epoch, state = _PAPER.train.batch_size, job.sampler.epoch(0), job.init()

    def our_epoch() -> None:
        nonlocal state
        state = state._replace(sampler=job.sampler.init())
        for _ in epoch:
            state = job.step(state)
        jax.block_until_ready(state.descent)

    rivals: dict[str, Callable[[], object]] = {"ours": our_epoch}
    first_epoch = once(our_epoch).wall
    if importlib.util.find_spec("torch"):
        rivals["torch"] = _torch_epoch(job, epoch)
        rivals["torch"]()
    seconds = {name: x.wall for name, x in in_turns(rivals, rounds).items()}

    yield f"BLSTM, {len(epoch)} batches of {size}"
    yield f"  one epoch: {seconds['ours']:.2f} s"
    yield f"  compilation: {max(0, first_epoch - seconds['ours']):.1f} s"
    if "torch" in seconds:
        ratio = seconds["torch"] / seconds["ours"]
        yield f"  against PyTorch ({seconds['torch']:.2f} s): {ratio:.1f} times as fast"
    else:
        yield "  PyTorch is not installed, so there is no comparison (pip install torch)"


def _torch_epoch(job: NetworkLearner, epoch: Sequence[np.ndarray]) -> Callable[[], None]:
    import torch
    from torch import nn

    sizes, network = _PAPER.model, cast(RecurrentNetwork, job.start.network)
    words = nn.Embedding(network.vocabulary_size, sizes.embedding_size)
    lstm = nn.LSTM(sizes.embedding_size, sizes.hidden_size, bias=False, bidirectional=True)
    output = nn.Linear(2 * sizes.hidden_size, network.aspects * network.classes)
    parameters = nn.ModuleList([words, lstm, output]).parameters()
    optimizer = torch.optim.Adam(parameters, _PAPER.train.learning_rate)
    # Packed beforehand, which our timed epoch is not.
    texts = [torch.tensor(ids, dtype=torch.long) for ids in job.train.texts]
    labels = torch.tensor(three_way(job.train.labels), dtype=torch.long)
    packed = [
        (nn.utils.rnn.pack_sequence([texts[i] for i in rows], enforce_sorted=False), labels[rows])
        for rows in epoch
    ]

    def run() -> None:
        for batch, wanted in packed:
            _, (final, _) = lstm(nn.utils.rnn.PackedSequence(words(batch.data), *batch[1:]))
            logits = output(torch.cat([final[0], final[1]], dim=-1)).reshape(-1, network.classes)
            optimizer.zero_grad()
            nn.functional.cross_entropy(logits, wanted.ravel()).backward()
            optimizer.step()

    return run
