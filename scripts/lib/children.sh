# shellcheck shell=bash
# The launcher's child processes: starting them, prefixing their output, and leaving none behind.

STOP_GRACE_TENTHS=50
LINES_KEPT=15

# One entry a service, by index. A pid is blanked once reaped, so that its next owner is never signalled.
names=()
pids=()
step=''
impatient=''
scratch=$(mktemp -d "${TMPDIR:-/tmp}/baton.XXXXXX")

# On Linux the kernel ends the services even when the launcher itself is killed outright.
if setpriv --pdeathsig KILL true 2>/dev/null; then tether='setpriv --pdeathsig KILL'; else tether=''; fi

# run_step COMMAND...: runs a slow command as its own process group, so that a signal ends all of it at once.
run_step() {
  local status=0
  set -m
  "$@" </dev/null &
  step=$!
  set +m
  wait "$step" || status=$?
  step=''
  return "$status"
}

# print_log NAME: copies input to output behind the name, and at its end leaves the last lines in a file.
print_log() {
  local line kept=() count=0 i
  trap '' HUP INT TERM PIPE
  while IFS= read -r line || [[ -n $line ]]; do
    printf '%-10s | %s\n' "$1" "$line" 2>/dev/null || true
    if [[ -n $line ]]; then kept[count++ % LINES_KEPT]=$line; fi
  done
  for ((i = count > LINES_KEPT ? count - LINES_KEPT : 0; i < count; i++)); do
    printf '  %s\n' "${kept[i % LINES_KEPT]}"
  done >"$scratch/$1.last"
}

# start_service NAME COMMAND...
start_service() {
  local name=$1 index=${#names[@]}
  shift
  mkfifo "$scratch/$index.pipe"
  $tether "$@" </dev/null >"$scratch/$index.pipe" 2>&1 &
  pids[index]=$!
  names[index]=$name
  print_log "$name" <"$scratch/$index.pipe" &
}

# Succeeds when a service has ended since the last call, and sets `ended` and `ended_status`.
# shellcheck disable=SC2034 # the caller reads both
reap_one() {
  local i
  for ((i = 0; i < ${#names[@]}; i++)); do
    if [[ -n ${pids[i]} ]] && ! kill -0 "${pids[i]}" 2>/dev/null; then
      ended=${names[i]} ended_status=0
      wait "${pids[i]}" 2>/dev/null || ended_status=$?
      pids[i]=''
      return 0
    fi
  done
  return 1
}

# signal_all SIGNAL: fails when there is nobody left to signal.
signal_all() {
  local pid status=1
  for pid in ${pids[@]+"${pids[@]}"} ${step:+-$step}; do
    if [[ -n $pid ]] && kill "-$1" -- "$pid" 2>/dev/null; then status=0; fi
  done
  return "$status"
}

stop_all() {
  local tenths pid
  trap 'impatient=1' HUP INT TERM
  signal_all TERM || true
  signal_all CONT || true # a stopped process cannot act on TERM
  for ((tenths = 0; tenths < STOP_GRACE_TENTHS; tenths++)); do
    if [[ -n $impatient ]] || ! signal_all 0; then break; fi
    sleep 0.1 || true
  done
  trap '' HUP INT TERM
  signal_all KILL || true
  for pid in ${pids[@]+"${pids[@]}"} $step; do [[ -z $pid ]] || wait "$pid" || true; done
  pids=() step=''
  # A printer ends with its input, unless a grandchild holds the pipe or nobody reads our output.
  for ((tenths = 0; tenths < 10; tenths++)); do
    [[ -n $(jobs -pr) ]] || break
    sleep 0.1
  done
  for pid in $(jobs -pr); do kill -KILL "$pid" || true; done
  wait
} 2>/dev/null

trap 'stop_all; rm -rf "$scratch"' EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM
