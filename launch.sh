#!/usr/bin/env bash
# Sets up .venv when needed, then runs a command in it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=${SENTIMENT_VENV:-$root/.venv}
versions=(3.13 3.12 3.11) # newest first: the kernel is several times faster from 3.12

usage() {
  cat <<'END'
Usage: ./launch.sh COMMAND [FLAGS]
       ./launch.sh --tpu=NAME --zone=ZONE [--project=ID] [--dry-run] COMMAND [FLAGS]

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

# The stamp is written last, so an interrupted set-up is simply done again.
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
  "$venv/bin/python" -m pip install --quiet --no-deps -r "$root/requirements.lock" >&2 ||
    fail "The packages could not be installed. Check the network, and run this again."
  # So that .venv/bin/python imports the project from any directory.
  "$venv/bin/python" -m pip install --quiet --no-deps --no-build-isolation --editable "$root" >&2
  cp "$root/requirements.lock" "$stamp"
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
  "$venv/bin/python" -m pip install --quiet --constraint "$root/requirements.lock" 'jax[tpu]' ||
    fail "jax[tpu] could not be installed. Check the worker's network, and run this again."
  cp "$root/requirements.lock" "$stamp"
}

case ${1:-} in
  --tpu* | --zone* | --project* | --dry-run) exec bash "$root/experiments/tpu.sh" "$@" ;;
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
    cd "$root"
    exec "$venv/bin/python" -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile "$@"
    ;;
  lint)
    set_up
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
