#!/usr/bin/env bash
# Usage: gpu-stack.sh [--cpu] [--tokens N,N...] [LAUNCHER OPTION...]. check-gpu.sh's stack check, from within its bundle.
set -euo pipefail

readonly ROUNDS=5
readonly ANSWER_TOKENS=4
readonly REQUEST_LIMIT_SECONDS=600

bundle=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
log=$bundle/services.log
launcher=''

die() {
  echo "check-gpu.sh: $*" >&2
  exit 1
}

# A run that is cut short goes on where it stopped, since the build folder stays.
compile_kernels() {
  local tool gpu_flags=()
  # shellcheck source=scripts/lib/gpu-flags.sh
  [[ $device == cpu ]] || source "$bundle/scripts/lib/gpu-flags.sh"
  export LLAMA_HOME=$bundle/llama-$device
  [[ ! -e $LLAMA_HOME/complete ]] || return 0
  [[ -d $bundle/debian ]] || die "this bundle was made without llama.cpp. Set LLAMA_HOME to a build for this GPU."
  [[ $device == cpu || ${#gpu_flags[@]} -gt 0 ]] ||
    die "neither nvcc nor hipconfig is on PATH. Install the CUDA toolkit or ROCm, or add --cpu."
  for tool in cmake c++; do command -v "$tool" >/dev/null || die "$tool is not on PATH, and the kernels need it"; done
  echo "Compiling the kernels (log: $bundle/build.log)"
  "$bundle/scripts/lib/debian-build.sh" "$bundle/debian" "$LLAMA_HOME" "${gpu_flags[@]}" >"$bundle/build.log" 2>&1 ||
    die "the kernels did not compile:"$'\n'"$(tail -n 30 "$bundle/build.log")"
  touch "$LLAMA_HOME/complete"
}

# Sets `port`. The launcher gives up by itself on a cluster that does not become healthy.
start_cluster() {
  : >"$log"
  JAVA_HOME=$bundle/java BATON_CACHE=${BATON_CACHE:-$bundle/cache} BATON_SKIP_BUILD=1 SERVER_ADDRESS=127.0.0.1 \
    "$bundle/scripts/run-local.sh" --model synthetic:135m "$@" >>"$log" 2>&1 &
  launcher=$!
  until port=$(grep -aoP 'Baton is ready.*http://127.0.0.1:\K[0-9]+' "$log"); do
    kill -0 "$launcher" 2>/dev/null || die "the services did not start:"$'\n'"$(tail -n 30 "$log")"
    ! grep -aq 'cannot pair' "$log" || die "the workers cannot pair:"$'\n'"$(tail -n 5 "$log")"
    sleep 0.5
  done
}

stop_cluster() {
  if [[ -n $launcher ]] && kill "$launcher" 2>/dev/null; then wait "$launcher" || true; fi
}

# llama.cpp names its devices CUDA0, ROCm0 and so on.
require_gpu() {
  local role
  for role in prefill decode; do
    grep -aEq "^$role-1 .*devices.*(CUDA|ROCm)[0-9]" "$log" || die "the $role worker has no GPU. See $log, or add --cpu."
  done
}

# generate PROMPT always|never: sets `reply`. Plain bash, since the host may have no curl. No cache knows the salt.
generate() {
  local body='{"prompt": ['$1'], "max_tokens": '$ANSWER_TOKENS', "temperature": 0, "ignore_eos": true,
    "cache_salt": "'$((++requests))'", "baton": {"remote_prefill": "'$2'"}}'
  exec 3<>"/dev/tcp/127.0.0.1/$port"
  printf '%s\r\n' 'POST /v1/completions HTTP/1.0' 'Host: localhost' 'Content-Type: application/json' \
    "Content-Length: ${#body}" '' >&3
  printf '%s' "$body" >&3
  reply=$(timeout "$REQUEST_LIMIT_SECONDS" cat <&3) || die "no answer within $REQUEST_LIMIT_SECONDS s. See $log"
  exec 3<&-
  [[ $reply == HTTP/1.?\ 200* ]] || die "a request failed: ${reply##*$'\n'}"
}

# field NAME: a string or the whole part of a number in the reply.
field() { grep -aoP '"'"$1"'": *("\K([^"\\]|\\.)*|\K[0-9]+)' <<<"$reply" || true; }

median() { printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"; }

# measure TOKENS: prints a row. Round 0 is not timed, because it loads kernels and opens connections.
measure() {
  local round prompt answer alone=() split=() same=0 bytes
  for ((round = 0; round <= ROUNDS; round++)); do
    prompt=$(seq "$1" | awk -v seed="$round" 'BEGIN { srand(seed) } { print 5 + int(rand() * 500) }' | paste -sd,)
    generate "$prompt" never
    answer=$(field text)
    ((round == 0)) || alone+=("$(field first_token_ms)")
    generate "$prompt" always
    bytes=$(field transferred_bytes)
    ((${bytes:-0} > 0)) || die "no KV moved: the decode worker read the prompt itself. See $log"
    ((round > 0)) || continue
    split+=("$(field first_token_ms)")
    [[ $(field text) != "$answer" ]] || same=$((same + 1))
  done
  row "$1" "$(field transport)" "$bytes" "$(median "${alone[@]}")" "$(median "${split[@]}")" \
    "$(($(median "${split[@]}") - $(median "${alone[@]}")))" "$same of $ROUNDS"
  # Rounding differs with the shape of a batch, and may change an answer now and then. Damaged KV changes them all.
  ((same > 0)) || die "no answer after a hand-over matched the decode worker's own"
}

row() { printf '%7s  %-9s %10s %9s %16s %8s  %s\n' "$@"; }

device=gpu lengths=256,1024,4096 options=() requests=0
while (($# > 0)); do
  case $1 in
    --cpu) device=cpu ;;
    --tokens=*) lengths=${1#*=} ;;
    --tokens) lengths=${2-} && shift $(($# > 1)) ;;
    -h | --help) exec "$bundle/check-gpu.sh" --help ;;
    *) options+=("$1") ;;
  esac
  shift
done
[[ ,$lengths =~ ^(,[1-9][0-9]{0,5})+$ ]] || die "--tokens takes prompt lengths, such as 256,1024, not '$lengths'"
trap stop_cluster EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

[[ -n ${LLAMA_HOME-} ]] || compile_kernels
echo "Starting the services (log: $log)"
start_cluster "${options[@]}"
grep -a ' kernels ' "$log" || true
[[ $device == cpu ]] || require_gpu

printf '\nTime to the first token, median of %s prompts, read by the decode worker alone and with a hand-over\n' "$ROUNDS"
row tokens transport 'KV bytes' 'alone, ms' 'handed over, ms' 'cost, ms' 'same answer'
for length in ${lengths//,/ }; do measure "$length"; done
