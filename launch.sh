#!/usr/bin/env bash
# Sets up .venv when needed, then runs a command in it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=${SENTIMENT_VENV:-$root/.venv}
versions=(3.13 3.12 3.11) # newest first: the kernel is several times faster from 3.12

usage() {
  cat <<'END'
Usage: ./launch.sh [--gpu] COMMAND [FLAGS]
       ./launch.sh --tpu=NAME --zone=ZONE [--project=ID] [--internal-ip | --tunnel-through-iap]
                   [--dry-run] COMMAND [FLAGS]

  summarize   turn a file of reviews into a report of what customers like and dislike
  train       train a model, as in: train --config=configs/blstm.py
  evaluate    print a finished run's metrics
  predict     answer for each review of a file, or for one text
  reproduce   redo the experiments of one of the two papers
  compare     measure a model for stars beside a TF-IDF SVM
  refit       refit and score the weights that summarize uses
  benchmark   time the models beside other implementations
  test        run the tests; further arguments go to pytest
  lint        run the formatter's check, the linter and the type checker

--gpu adds JAX's CUDA build, and checks that it sees a GPU.
With --tpu, train, evaluate, predict and benchmark run on every worker of a Cloud TPU VM;
logs and stop show and end that job.

COMMAND --help lists a command's flags. Set PYTHON to choose the interpreter of a new .venv.
END
}

fail() {
  echo "Error: $*" >&2
  exit 1
}

has_version() {
  "$1" -c 'import ensurepip, sys; sys.exit("%d.%d" % sys.version_info[:2] not in sys.argv[1:])' \
    "${@:2}" >/dev/null 2>&1
}

find_python() {
  local version candidate pyenv
  if [[ -n ${PYTHON:-} ]]; then
    has_version "$PYTHON" "${versions[@]}" || fail "PYTHON=$PYTHON is not Python 3.11 to 3.13 with venv."
    echo "$PYTHON"
    return
  fi
  # pyenv's interpreters are not on the PATH unless they are selected.
  pyenv=$(pyenv root 2>/dev/null || echo "${PYENV_ROOT:-${HOME:-}/.pyenv}")
  for version in "${versions[@]}"; do
    for candidate in "python$version" "$pyenv/versions/$version".*[0-9]/bin/python python3 python; do
      if has_version "$candidate" "$version"; then
        echo "$candidate"
        return
      fi
    done
  done
  fail "Found no Python 3.11 to 3.13 with venv. Install one (on Debian also python3-venv), or set PYTHON."
}

# The lock pins the versions, and pip takes from it only what is asked for.
install() {
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    --constraint "$root/requirements.lock" "$@" >&2 ||
    fail "pip could not install the packages, for the reason that it gives above."
}

# A stamp is written last, so an interrupted set-up is simply done again.
add_extra() {
  local stamp=$venv/installed-$1
  if cmp -s "$root/requirements.lock" "$stamp"; then return; fi
  echo "Installing $2. This takes a minute or two, once." >&2
  install --no-build-isolation --editable "${root}[$1]"
  cp "$root/requirements.lock" "$stamp"
}

set_up() {
  local stamp=$venv/installed-lock python
  if cmp -s "$root/requirements.lock" "$stamp" && [[ -x $venv/bin/python ]]; then return; fi
  if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1 ||
    ! has_version "$venv/bin/python" "${versions[@]}"; then
    python=$(find_python)
    [[ ! -e $venv/installed-lock && ! -e $venv/lib ]] || has_version "$venv/bin/python" "${versions[@]}" ||
      fail "$venv has no working Python 3.11 to 3.13. Remove that folder and run this again."
    echo "Making .venv with $("$python" --version)." >&2
    "$python" -m venv "$venv" >&2
  fi
  echo "Installing the pinned packages. This takes a minute or two, once." >&2
  install hatchling editables
  # Editable, so that .venv/bin/python imports the project from any directory.
  install --no-build-isolation --editable "${root}"
  # JAX and its CUDA build must stay of one version.
  [[ ! -e $venv/installed-gpu ]] || add_extra gpu "JAX's CUDA build"
  cp "$root/requirements.lock" "$stamp"
}

set_up_gpu() {
  [[ $(uname) == Linux ]] || fail "JAX's CUDA build is for Linux only. Leave out --gpu."
  set_up
  add_extra gpu "JAX's CUDA build"
  "$venv/bin/python" -c 'import jax; jax.devices("gpu")' >/dev/null 2>&1 ||
    fail "JAX sees no GPU. Check that nvidia-smi lists one, with a driver of version 580 or later.
To run on the CPU, leave out --gpu."
}

# strkernels is under the GPL, so only those who run the benchmark get it.
add_benchmark_rival() {
  "$venv/bin/python" -c 'import strkernels' 2>/dev/null ||
    "$venv/bin/python" -m pip install --quiet --no-deps strkernels==0.2.15 >&2 || true
}

# A TPU VM's image may have no Python that is new enough.
set_up_tpu() {
  local stamp=$venv/installed-tpu tools=$venv-tools
  if cmp -s "$root/requirements.lock" "$stamp"; then return; fi
  if ! (find_python) >/dev/null 2>&1; then
    python3 -m pip install --quiet --upgrade --target "$tools" uv
    export UV_PYTHON_INSTALL_DIR=$tools/python
    "$tools/bin/uv" python install --no-bin "${versions[0]}"
    PYTHON=$("$tools/bin/uv" python find --managed-python "${versions[0]}")
  fi
  set_up
  install 'jax[tpu]'
  cp "$root/requirements.lock" "$stamp"
}

case ${1:-} in
  --tpu* | --zone* | --project* | --dry-run | --internal-ip | --tunnel-through-iap)
    exec bash "$root/experiments/tpu.sh" "$@"
    ;;
  --gpu)
    set_up_gpu
    shift
    [[ $# -gt 0 ]] || { echo "JAX sees a GPU." && exit; }
    ;;
esac

command=${1:-}
[[ $# -eq 0 ]] || shift
case $command in
  summarize | train | evaluate | predict | reproduce | compare | refit | benchmark)
    set_up
    [[ $command != benchmark ]] || add_benchmark_rival
    # -P keeps a folder of the user's named "sentiment" or "experiments" from shadowing ours.
    PYTHONPATH=$root${PYTHONPATH:+:$PYTHONPATH} exec "$venv/bin/python" -P -m "experiments.$command" "$@"
    ;;
  test)
    set_up
    add_extra dev "the test and lint tools"
    cd "$root"
    exec "$venv/bin/python" -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile "$@"
    ;;
  lint)
    set_up
    add_extra dev "the test and lint tools"
    cd "$root"
    "$venv/bin/python" -m ruff format --check
    "$venv/bin/python" -m ruff check
    "$venv/bin/python" -m mypy
    "$venv/bin/lint-imports" --no-logo
    ;;
  set-up-tpu) set_up_tpu ;; # for experiments/tpu.sh
  -h | --help | help) usage ;;
  "")
    usage >&2
    exit 2
    ;;
  *) fail "There is no command $command. See ./launch.sh --help." ;;
esac
