#!/usr/bin/env bash
# `launch.sh --tpu=...`: runs a command on every worker of a Cloud TPU VM that already exists.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
home=review-sentiment # on each worker, in the user's home
bundle=$home.tar.gz
tpu='' zone='' project='' dry_run=''

fail() {
  echo "Error: $*" >&2
  exit 1
}

# For any POSIX shell, which printf %q is not.
quoted() {
  local word words=() quote="'\\''"
  for word in "$@"; do
    [[ $word =~ ^[A-Za-z0-9_./:=,@+-]+$ ]] || word="'${word//\'/$quote}'"
    words+=("$word")
  done
  printf '%s\n' "${words[*]}"
}

run() {
  if [[ -n $dry_run ]]; then quoted "$@"; else "$@"; fi
}

tpu_vm() {
  run gcloud compute tpus tpu-vm "$@" "--zone=$zone" ${project:+"--project=$project"} --worker=all
}

on_workers() {
  tpu_vm ssh "$tpu" "--command=$1"
}

# The workers cannot see this machine's files, so those that flags name travel with the code.
gather_arguments() {
  local flag value
  arguments=()
  while [[ $# -gt 0 ]]; do
    flag=${1%%=*}
    case $flag in
      --config | --data | --aspect_data | --aspect_table | --config.*.path | --config.*.aspect_table | \
        --config.model.name | --config.model.word_vectors)
        if [[ $1 == *=* ]]; then value=${1#*=}; else value=${2:-} && shift; fi
        [[ $value != \~/* ]] || value=$HOME/${value#??}
        if [[ -e $value ]]; then
          mkdir -p "$stage/code/inputs/${flag#--}"
          cp -RL -- "${value%/}" "$stage/code/inputs/${flag#--}/"
          value=code/inputs/${flag#--}/$(basename -- "$value")
        elif [[ $flag == --data && $value == *.* && $value != /* && $value != gs://* ]]; then
          fail "There is no file $value. For one on the workers, give its path from /."
        fi
        arguments+=("$flag=$value")
        ;;
      *) arguments+=("$1") ;;
    esac
    [[ $# -eq 0 ]] || shift
  done
}

start() {
  local busy job
  stage=$(mktemp -d)
  trap 'rm -rf "$stage"' EXIT
  mkdir "$stage/code"
  cp -R "$root"/{launch.sh,pyproject.toml,README.md,requirements.lock,sentiment,configs,experiments} "$stage/code"
  gather_arguments "$@"
  tar -czf "$stage/$bundle" --exclude=__pycache__ -C "$stage" code

  # A job holds the lock until it ends, so that nothing replaces its code or starts beside it.
  busy="exec 9>lock; flock -n 9 || { echo 'Error: a job is running here. Wait, or use stop.' >&2; exit 1; }"
  job="export SENTIMENT_VENV=\$PWD/venv SENTIMENT_MANY_HOSTS=\${SENTIMENT_MANY_HOSTS-1}"
  tpu_vm scp "$stage/$bundle" "$tpu:$bundle"
  on_workers "set -e; mkdir -p $home; cd $home; $busy; $job; rm -rf code; tar -xzf ../$bundle; rm ../$bundle; bash code/launch.sh set-up-tpu"
  # Apart from the set-up, so that all workers start within moments of each other.
  on_workers "set -e; cd $home; $busy; $job; [ ! -e log ] || cat log >>earlier-logs; setsid nohup $(quoted bash code/launch.sh "$command" ${arguments[@]+"${arguments[@]}"}) >log 2>&1 </dev/null & echo \$! >pid"
  [[ -n $dry_run ]] ||
    echo "Started. See it with: ./launch.sh $(quoted "--tpu=$tpu" "--zone=$zone" ${project:+"--project=$project"}) logs" >&2
}

while [[ ${1:-} == --* ]]; do
  case $1 in
    --dry-run) dry_run=yes ;;
    --tpu=* | --zone=* | --project=*) flag=${1%%=*} && printf -v "${flag#--}" %s "${1#*=}" ;;
    --tpu | --zone | --project) [[ $# -lt 2 ]] || { printf -v "${1#--}" %s "$2" && shift; } ;;
    *) fail "Before the command come only --tpu, --zone, --project and --dry-run, not $1." ;;
  esac
  shift
done
[[ $tpu == [!-]* && -n $zone ]] || fail "Give both --tpu=NAME and --zone=ZONE before the command."
[[ -n $dry_run ]] || command -v gcloud >/dev/null || fail "gcloud is not installed. Install the Google Cloud CLI."

command=${1:-}
[[ $# -eq 0 ]] || shift
for argument in "$@"; do
  [[ $argument != --dry-run ]] || fail "Put --dry-run before the command."
done
case $command in
  train | evaluate | predict | benchmark) start "$@" ;;
  logs) on_workers "cd $home && tail -n 40 log && { flock -n lock echo 'The job has ended.' || echo 'The job is running.'; }" ;;
  stop) on_workers "cd $home && { flock -n lock echo 'No job is running.' || kill \$(cat pid); }" ;;
  *) fail "On a TPU the command is train, evaluate, predict, benchmark, logs or stop." ;;
esac
