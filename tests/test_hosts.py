"""One device, four devices and two processes give one result."""

import json
import os
import socket
import subprocess
import sys
from functools import partial

import jax
import numpy as np
import pytest
from jax.sharding import Mesh

from sentiment.kernels import gappy
from sentiment.learners import gradient, margin, perceptron
from sentiment.models.linear.model import explicit
from sentiment.models.neural import training
from sentiment.models.neural.classifier import recurrent_network
from sentiment.models.neural.initial_weights import random_params
from sentiment.networks.encoder import Architecture, EncoderNetwork
from sentiment.networks.sharding import mesh_for
from sentiment.runs import checkpoint
from sentiment.runtime import hosts
from sentiment.settings import TUNED_KERNEL, Network
from tests.test_commands import ROOT

# One process trains both families, so that JAX starts once. `stop` ends each at its first save.
SCRIPT = """
import os, sys
from experiments import cli
cli.join_other_hosts()
from sentiment.errors import SentimentError
import sentiment
from sentiment.runs import workdir
from tests.test_models import configured

save_step = workdir.Workdir.save_step
def stopping(*arguments):
    save_step(*arguments)
    raise KeyboardInterrupt
if sys.argv[1] == "stop":
    workdir.Workdir.save_step = stopping

network = {"model.dropout": 0.3, "train.batch_size": 123, "text.max_words": 12, "train.epochs": 2}
for name, changes in (("kernel", {}), ("lstm", network), ("kernel_tuned", {"train.epochs": 1})):
    try:
        sentiment.train(configured(name, **changes), None, name, 0 if sys.argv[1] == "stop" else 99)
        texts = ["Sharp pictures.", "It broke.", "Poor value."] * 200
        print(sentiment.load(name).predict(texts)[-3:])
    except KeyboardInterrupt:
        pass
for name in ["missing"] + ["kernel"] * (sys.argv[1] != "stop"):
    try:
        sentiment.load(name).predict([os.getcwd()])
    except SentimentError as error:
        print(error, file=sys.stderr)
"""


def started(folder, devices, mode="finish", **env):
    folder.mkdir(exist_ok=True)
    env = {**os.environ, "PYTHONPATH": str(ROOT), "JAX_NUM_CPU_DEVICES": str(devices), **env}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", SCRIPT, mode], cwd=folder, env=env, **pipes)


def printed(*processes):
    try:
        results = [x.communicate(timeout=240) for x in processes]
    finally:
        for process in processes:
            process.kill()
    for process, (_, errors) in zip(processes, results, strict=True):
        assert process.returncode == 0, errors
        assert "missing does not exist" in errors
        assert ("hosts differ in their reviews" in errors) == (len(processes) > 1)
    return [out.splitlines() for out, _ in results]


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    return folder, printed(started(folder, 1))[0]


def assert_same(folder, predictions, alone):
    assert predictions[::2] == alone[1][::2]
    kernels = (checkpoint.load(x / "kernel/model").arrays for x in (folder, alone[0]))
    np.testing.assert_equal(*kernels)
    losses = (
        np.loadtxt(x / "lstm/history.csv", delimiter=",", skiprows=1) for x in (folder, alone[0])
    )
    np.testing.assert_allclose(*(x[:, :3] for x in losses), rtol=1e-4)
    assert json.loads((folder / "lstm/metrics.json").read_text())["test"]


@pytest.mark.parametrize(("first", "then"), [(1, 4), (4, 1)])
def test_a_run_resumes_on_another_number_of_devices(alone, tmp_path, first, then):
    printed(started(tmp_path, first, "stop"))
    assert (tmp_path / "lstm/checkpoints/step_1").is_dir()
    assert_same(tmp_path, printed(started(tmp_path, then))[0], alone)


def test_two_processes_without_a_common_disk_resume_and_only_one_writes(alone, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        cluster = {"JAX_COORDINATOR_ADDRESS": f"127.0.0.1:{free.getsockname()[1]}"}
    cluster |= {"JAX_NUM_PROCESSES": "2", "JAX_ENABLE_COMPILATION_CACHE": "false"}
    printed(started(tmp_path / "0", 1, "stop"))
    # With unequal numbers of devices.
    first, second = printed(
        *(started(tmp_path / x, 2 + int(x), **cluster, JAX_PROCESS_ID=x) for x in "01")
    )
    assert_same(tmp_path / "0", first, alone)
    assert not second
    assert not list((tmp_path / "1").iterdir())


def test_a_coordinator_listens_widely_only_where_its_own_name_is_loopback(monkeypatch):
    known = {
        "debian": "127.0.1.1",
        "localhost": "127.0.0.1",
        "127.0.0.1": "127.0.0.1",
        "a": "10.0.0.1",
    }
    monkeypatch.setattr(socket, "gethostbyname", known.get)
    found = [hosts._listening(f"{x}:99") for x in known]
    assert found == ["0.0.0.0:99", "localhost:99", "127.0.0.1:99", "a:99"]


def test_a_light_network_takes_more_cores_only_for_a_larger_batch():
    all_of_them = min(4, jax.device_count())
    assert [mesh_for(x, lanes_per_core=8).size for x in (32, 123)] == [1, all_of_them]
    assert mesh_for(32).size == all_of_them


def products(function, platform, *arguments):
    text = jax.export.export(function, platforms=[platform])(*arguments).mlir_module()
    assert "xf64>" not in text
    return [line for line in text.splitlines() if "stablehlo.dot_general" in line]


NETWORKS = {
    **{
        f"{cell} {both}": recurrent_network(Network(cell, both, 4, 3), 9, 2)
        for cell in ("rnn", "lstm", "gru")
        for both in (False, True)
    },
    "attention": recurrent_network(Network("lstm", True, 4, 3, "attention", 0.5), 9, 2),
    "encoder": EncoderNetwork(Architecture(9, 70, 1, 2, 4, 6, 1e-12, 1, 2), 0.1, 2, 3),
}


@pytest.mark.parametrize("platform", ["tpu", "cuda"])
@pytest.mark.parametrize("network", NETWORKS.values(), ids=NETWORKS)
def test_train_steps_lower_for_accelerators_at_full_precision(network, platform):
    adam = gradient.Adam(0.1, 10, gradient.SCHEDULES["linear"], clip_norm=1.0)
    learner = jax.eval_shape(lambda: gradient.init(adam, random_params(network, 0)))
    batch, mesh = network.pack([np.ones(5, np.int32)], 12), Mesh(jax.devices(), (hosts.AXIS,))
    labels = np.ones((12, 2, 3), bool), np.ones((12, 2), np.float32)
    arguments = network, mesh, adam, learner, batch, *labels, np.zeros(2, np.uint32)
    found = products(training.update, platform, *arguments)
    assert found
    assert all("HIGHEST, HIGHEST" in line for line in found)


@pytest.mark.parametrize("platform", ["tpu", "cuda"])
def test_the_kernel_learners_lower_for_accelerators_at_full_precision(platform):
    square, row = np.ones((4, 4), np.float32), np.ones(4, np.float32)
    assert not products(perceptron.block_mistakes, platform, square, row, row)
    shape, parameters = explicit(TUNED_KERNEL.kernel, np.ones(2**22, np.float32))
    block = gappy.block_of(np.array([1]), np.ones(1), np.ones(1))
    assert not products(jax.jit(partial(gappy.squared_norms, shape)), platform, parameters, block)
    found = jax.eval_shape(partial(gappy.occurrences, shape), 0.5, block)
    examples = margin.Example(np.ones((4, 2), np.int32), square, row, row, row)
    assert not products(margin.visited, platform, margin.init(99, 4), found, examples, row, row)
    assert not products(jax.jit(perceptron.perceptron), platform, square, row)
