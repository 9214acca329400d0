"""What the kernel and each train step would ask of an H100, by their compiled programs."""

import importlib.util
from collections.abc import Iterator
from functools import partial
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh

from experiments.benchmarks import h100
from sentiment import settings
from sentiment.kernels import dense, gappy
from sentiment.kernels.subsequence import gram
from sentiment.learners import gradient, margin, perceptron
from sentiment.models.linear.model import explicit
from sentiment.models.neural import training
from sentiment.models.neural.classifier import Network, recurrent_network
from sentiment.models.neural.initial_weights import random_params
from sentiment.networks.encoder import Architecture, EncoderNetwork
from sentiment.runtime import hosts
from sentiment.runtime.tables import aligned

_WORDS, _SENTENCE, _BATCH, _VOCABULARY, _ASPECTS, _BLOCK = 256, 20, 32, 5000, 5, 1024
_MINILM = Architecture(30_522, 512, 6, 12, 384, 1536, 1e-12, 101, 102)


def lines() -> Iterator[str]:
    if not all(map(importlib.util.find_spec, ("jax_cuda13_plugin", "nvidia"))):
        yield "JAX's CUDA build is not installed, so nothing is compiled (./launch.sh --gpu)"
        return
    rows = []
    for name, program, trips, items in _programs():
        work, memory = h100.work(program.as_text(), trips), program.memory_analysis()
        peak = (
            memory.temp_size_in_bytes + memory.argument_size_in_bytes + memory.output_size_in_bytes
        )
        figures = work.kernels, work.bytes / 1e6, (peak - memory.alias_size_in_bytes) / 1e6
        rows.append([name, *(f"{x:,.0f}" for x in (*figures, items / work.seconds))])
    header = ["Compiled for an H100", "Kernels", "MB moved", "Peak MB", "Derived, a second"]
    yield aligned([header, *rows])


def _programs() -> Iterator[tuple[str, Any, list[int], int]]:
    """Each with the trips of its loops over words, and the pairs or texts that it handles."""
    rows, columns, tile, _ = dense.ACCELERATOR
    texts = (np.ones((x, _WORDS), np.int32) for x in (rows, columns))
    kernel = h100.compiled(jax.jit(gram), (), *texts)
    yield f"Kernel, pairs of {_WORDS} words", kernel, [_WORDS // x for x in tile], rows * columns

    square = np.ones((_BLOCK, _BLOCK), np.float32)
    yield (
        "Perceptron",
        h100.compiled(perceptron.block_mistakes, (), square, *square[:2]),
        [],
        _BLOCK,
    )

    shape, row = explicit(settings.TUNED_KERNEL.kernel)[0], square[0, : gappy.BLOCK_TEXTS]
    found = jax.eval_shape(
        partial(gappy.occurrences, shape, 0.5), gappy.block_of(*np.ones((3, 1), int))
    )
    examples = margin.Example(np.ones((len(row), 2), np.int32), row[:, None], row, row, row)
    step = h100.compiled(
        margin.visited, (), margin.init(2**shape.bits, 1), found, examples, row, row
    )
    yield "Margin learner", step, [1], len(row)

    cells = [(x, y) for x in ("rnn", "lstm") for y in (False, True)]
    for name, (cell, both) in zip(("RNN", "BRNN", "LSTM", "BLSTM"), cells, strict=True):
        network = recurrent_network(settings.Network(cell, both), _VOCABULARY, _ASPECTS)
        yield name, _train_step(network), [], _BATCH
    sizes = settings.Network("lstm", True, 128, 64, "attention", 0.4)
    network = recurrent_network(sizes, _MINILM.vocabulary_size, _ASPECTS)
    yield "Tuned BLSTM", _train_step(network), [], _BATCH
    yield "Encoder", _train_step(EncoderNetwork(_MINILM, 0.1, _ASPECTS, 3)), [], _BATCH


def _train_step(network: Network) -> Any:
    adam = gradient.Adam(0.1, 10, gradient.SCHEDULES["linear"], clip_norm=0.0)
    state = jax.eval_shape(lambda: gradient.init(adam, random_params(network, 0)))
    batch = network.pack([np.ones(_SENTENCE, np.int32)] * _BATCH, _BATCH)
    labels = np.ones((_BATCH, _ASPECTS, 3), bool), np.ones((_BATCH, _ASPECTS), np.float32)
    static = network, Mesh([h100.device()], (hosts.AXIS,))
    return h100.compiled(
        training.update, static, adam, state, batch, *labels, np.zeros(2, np.uint32)
    )
