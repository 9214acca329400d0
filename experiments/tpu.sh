#!/usr/bin/env bash
# `launch.sh --tpu=...`: runs a command on every worker of a Cloud TPU VM that already exists.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
home=review-sentiment # on each worker, in the user's home
bundle=$home.tar.gz
tpu='' zone='' project='' dry_run='' route='' worker='' stage='' agent=''
trap '[[ -z $stage ]] || rm -rf "$stage"; [[ -z $agent ]] || kill "$agent"' EXIT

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

# Only gcloud's alpha commands can tunnel.
tpu_vm() {
  local track=''
  [[ $route != --tunnel-through-iap ]] || track=alpha
  run gcloud ${track:+"$track"} compute tpus tpu-vm "$@" "--zone=$zone" \
    ${project:+"--project=$project"} ${route:+"$route"} "--worker=${worker:-all}"
}

# To reach several workers gcloud needs its key in an agent. Ours ends with this script.
hold_key() {
  local key=$HOME/.ssh/google_compute_engine
  if [[ -n $dry_run ]] || ! command -v ssh-agent >/dev/null; then return; fi
  [[ -f $key ]] || worker=0 tpu_vm ssh "$tpu" --command=true # which makes the key
  if [[ ! -f $key ]] || ssh-add -T "$key.pub" 2>/dev/null; then return; fi
  eval "$(ssh-agent -s)" >/dev/null
  agent=$SSH_AGENT_PID
  ssh-add -q "$key" || fail "ssh-add could not load $key."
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
  mkdir "$stage/code"
  cp -R "$root"/{launch.sh,pyproject.toml,README.md,requirements.lock,sentiment,configs,experiments} "$stage/code"
  gather_arguments "$@"
  tar -czf "$stage/$bundle" --exclude=__pycache__ -C "$stage" code

  # A job holds the lock until it ends, so that nothing replaces its code or starts beside it.
  busy="exec 9>lock; flock -n 9 || { echo 'Error: a job is running here. Wait, or use stop.' >&2; exit 1; }"
  job="export SENTIMENT_VENV=\$PWD/venv SENTIMENT_MANY_HOSTS=\${SENTIMENT_MANY_HOSTS-1}"
  hold_key
  tpu_vm scp "$stage/$bundle" "$tpu:$bundle"
  on_workers "set -e; mkdir -p $home; cd $home; $busy; $job; rm -rf code; tar -xzf ../$bundle; rm ../$bundle; bash code/launch.sh set-up-tpu"
  # Apart from the set-up, so that all workers start within moments of each other.
  on_workers "set -e; cd $home; $busy; $job; [ ! -e log ] || cat log >>earlier-logs; setsid nohup $(quoted bash code/launch.sh "$command" ${arguments[@]+"${arguments[@]}"}) >log 2>&1 </dev/null & echo \$! >pid"
  [[ -n $dry_run ]] ||
    echo "Started. See it with: ./launch.sh $(quoted "--tpu=$tpu" "--zone=$zone" ${project:+"--project=$project"} ${route:+"$route"}) logs" >&2
}

while [[ ${1:-} == --* ]]; do
  case $1 in
    --dry-run) dry_run=yes ;;
    --internal-ip | --tunnel-through-iap)
      [[ -z $route ]] || fail "Give either --internal-ip or --tunnel-through-iap."
      route=$1
      ;;
    --tpu=* | --zone=* | --project=*) flag=${1%%=*} && printf -v "${flag#--}" %s "${1#*=}" ;;
    --tpu | --zone | --project) [[ $# -lt 2 ]] || { printf -v "${1#--}" %s "$2" && shift; } ;;
    *) fail "Before the command come only --tpu, --zone, --project, --internal-ip, --tunnel-through-iap and --dry-run, not $1." ;;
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
  logs) hold_key && on_workers "cd $home && tail -n 40 log && { flock -n lock echo 'The job has ended.' || echo 'The job is running.'; }" ;;
  stop) hold_key && on_workers "cd $home && { flock -n lock echo 'No job is running.' || kill \$(cat pid); }" ;;
  *) fail "On a TPU the command is train, evaluate, predict, benchmark, logs or stop." ;;
esac
