"""`launch.sh --tpu`, with a stand-in gcloud whose two workers are folders on this machine."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import pytest

from tests.files import write
from tests.test_commands import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("setsid"), reason="the workers run Linux")

# It takes the arguments that gcloud's reference lists for these two commands, and no others.
GCLOUD = """
import argparse, os, shutil, subprocess, sys
if is_alpha := sys.argv[1] == "alpha":
    del sys.argv[1]
assert sys.argv[1:4] == ["compute", "tpus", "tpu-vm"]
parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("action", choices=["ssh", "scp"])
parser.add_argument("places", nargs="+")
for flag in ["--zone", "--project", "--worker"] + ["--command"] * (sys.argv[4] == "ssh"):
    parser.add_argument(flag, required=flag != "--project")
for flag in ["--internal-ip"] + ["--tunnel-through-iap"] * is_alpha:
    parser.add_argument(flag, action="store_true")
given = parser.parse_args(sys.argv[4:])
assert given.places[-1].split(":")[0] == "pod"
if shutil.which("ssh-agent"):
    if not os.path.exists(key := os.path.expanduser("~/.ssh/google_compute_engine")):
        os.makedirs(os.path.dirname(key))
        subprocess.check_call(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key])
    if given.worker == "all" and subprocess.call(["ssh-add", "-T", key + ".pub"]):
        sys.exit("The key is not in the agent.")
for worker in ["0", "1"] if given.worker == "all" else [given.worker]:
    home = os.path.join(os.environ["WORKERS"], worker)
    os.makedirs(home, exist_ok=True)
    if given.action == "scp":
        shutil.copy(given.places[0], os.path.join(home, given.places[1].split(":")[1]))
    elif subprocess.call(["sh", "-c", given.command], cwd=home, env={**os.environ, "HOME": home}):
        sys.exit(1)
"""
# It notes what it is asked to install or run, and a job lasts until it is stopped.
PYTHON = """
import json, os, shutil, sys, time
arguments = sys.argv[1:]
if arguments[:2] == ["-m", "venv"]:
    os.makedirs(arguments[2] + "/bin")
    shutil.copy(__file__, arguments[2] + "/bin/python")
elif "install" in arguments:
    print(*arguments, file=open("installed", "a"))
elif "-P" in arguments:
    is_detached = os.getsid(0) == os.getpid()
    print(json.dumps([arguments[2:], os.environ["SENTIMENT_MANY_HOSTS"], is_detached]), flush=True)
    time.sleep(60)
"""


@pytest.fixture
def launch(tmp_path):
    for name, code in (("gcloud", GCLOUD), ("python", PYTHON)):
        write(tmp_path / "bin" / name, f"#!{sys.executable}{code}").chmod(0o755)
    changes = {"WORKERS": str(tmp_path / "workers"), "PYTHON": str(tmp_path / "bin/python")}
    changes |= {"HOME": str(tmp_path), "SSH_AUTH_SOCK": ""}
    env = {**os.environ, **changes, "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}

    def launch(*arguments):
        command = [ROOT / "launch.sh", "--tpu=pod", "--zone", "a-zone", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=30
        )

    yield launch
    launch("stop")


def eventually(check):
    for _ in range(200):
        if result := check():
            return result
        time.sleep(0.1)
    pytest.fail("it never happened")


def test_a_job_starts_detached_on_every_worker_with_its_arguments_and_files(launch, tmp_path):
    write(tmp_path / "my reviews.csv", "text")
    odd = ["--workdir=gs://b/a run", '--columns=text=it\'s "$(touch x)" `y` \\ & é*\n;', ""]
    result = launch("train", "--config=kernel", "--data", "my reviews.csv", *odd)
    assert result.returncode == 0, result.stderr
    copy = "code/inputs/data/my reviews.csv"
    homes = [tmp_path / "workers" / x / "review-sentiment" for x in "01"]
    for home in homes:
        arguments = ["experiments.train", "--config=kernel", f"--data={copy}", *odd]
        assert json.loads(eventually((home / "log").read_text)) == [arguments, "1", True]
        assert (home / copy).read_text() == "text"

    assert "a job is running" in launch("train").stderr
    for route in ("--internal-ip", "--tunnel-through-iap"):
        assert launch(route, "logs").stdout.count("The job is running.") == 2
        assert f" {route} " in launch(route, "--dry-run", "logs").stdout
    launch("stop")
    eventually(lambda: launch("logs").stdout.count("The job has ended.") == 2)
    assert launch("benchmark").returncode == 0
    assert [(x / "installed").read_text().count("jax[tpu]") for x in homes] == [1, 1]


def test_a_dry_run_prints_the_commands_and_runs_none(launch, tmp_path):
    lines = launch("--dry-run", "train", "--config=kernel").stdout.splitlines()
    assert [x.split()[:5] for x in lines] == [
        ["gcloud", "compute", "tpus", "tpu-vm", x] for x in ("scp", "ssh", "ssh")
    ]
    for wrong in (["train", "--dry-run"], ["delete"], ["--create", "train"]):
        assert launch(*wrong).stderr.startswith("Error: ")
    assert not (tmp_path / "workers").exists()


def test_each_command_installs_only_what_it_needs(tmp_path):
    # It sees no GPU, and cannot install the test tools.
    failing = """import sys
if "jax.devices" in sys.argv[-1] or sys.argv[-1].endswith("[dev]"):
    sys.exit("No wheel for this machine")
if "-P" in sys.argv:
    sys.exit()"""
    python = write(tmp_path / "python", f"#!{sys.executable}\n{failing}{PYTHON}")
    python.chmod(0o755)
    env = {**os.environ, "PYTHON": str(python), "SENTIMENT_VENV": str(tmp_path / "venv")}

    def errors(*arguments):
        command = [ROOT / "launch.sh", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stderr

    assert "Error" not in errors("train")
    assert "JAX sees no GPU" in errors("--gpu", "train")
    assert re.findall(r"\[(\w+)]", (tmp_path / "installed").read_text()) == ["gpu"]
    assert "No wheel for this machine" in errors("test")


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
def test_shellcheck():
    subprocess.run(
        ["shellcheck", "launch.sh", "experiments/tpu.sh", ".ci/run"], cwd=ROOT, check=True
    )
