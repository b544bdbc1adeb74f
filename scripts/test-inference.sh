#!/usr/bin/env bash
# Smoke test of a running cluster: it answers, and KV really moves from a prefill worker to a decode worker.
set -euo pipefail
export LC_ALL=C # a model may emit any bytes, and awk must write decimal points

REQUEST_LIMIT_SECONDS=300
ROLLOUT_LIMIT_SECONDS=900
FORWARD_LIMIT_SECONDS=60
TOKENS=32

usage() {
  cat <<'TEXT'
Usage: scripts/test-inference.sh URL|DEPLOYMENT [--expect-transport T] [--model NAME]

  URL                 a frontend, such as http://127.0.0.1:8000
  DEPLOYMENT          a Kubernetes deployment in kubectl's current namespace, such as baton-tcp
  --expect-transport  fail unless KV travels over T; a deployment's own transport is the default
  --model             the model to ask, if the frontend serves several

Given a deployment, it first waits until the pods of its last change have replaced the old ones.
BATON_API_KEY holds the key, if the frontend wants one. For a deployment, that must be an admin's.
TEXT
}

pass() { printf 'ok    %s\n' "$*"; }

fail() {
  printf 'FAIL  %s\n' "$*" >&2
  exit 1
}

refuse() {
  echo "test-inference: $*" >&2
  usage >&2
  exit 2
}

target='' expected='' model='' forwarder=''
while (($# > 0)); do
  case $1 in
    -h | --help) usage && exit 0 ;;
    --expect-transport=?*) expected=${1#*=} ;;
    --expect-transport)
      [[ -n ${2-} ]] || refuse "--expect-transport needs a value"
      expected=$2 && shift
      ;;
    --model=?*) model=${1#*=} ;;
    --model)
      [[ -n ${2-} ]] || refuse "--model needs a value"
      model=$2 && shift
      ;;
    -*) refuse "unknown option '$1'" ;;
    *)
      [[ -z $target ]] || refuse "give one URL or deployment, not two"
      target=$1
      ;;
  esac
  shift
done
[[ -n $target ]] || refuse "give a URL or a deployment"
command -v curl >/dev/null || fail "curl is not on PATH"

scratch=$(mktemp -d "${TMPDIR:-/tmp}/baton.XXXXXX")
reply=$scratch/reply
trap '[[ -z $forwarder ]] || kill "$forwarder" 2>/dev/null || true; rm -rf "$scratch"' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

# From a file, because a command line is open to every user of the machine.
printf '%s\n' "${BATON_API_KEY:+Authorization: Bearer $BATON_API_KEY}" >"$scratch/headers"

excerpt() { tail -n 3 "$reply" | tr -d '\000-\037' | cut -c 1-500; }

# call PATH [CURL_OPTION...]: leaves the body in $reply, and fails unless the status is 200.
call() {
  local path=$1 status
  shift
  status=$(curl -sS -g --connect-timeout 10 --max-time "$REQUEST_LIMIT_SECONDS" -H "@$scratch/headers" \
    -o "$reply" -w '%{http_code}' "$@" "$url$path" 2>"$scratch/error") || fail "$url$path: $(<"$scratch/error")"
  [[ $status != 401 ]] || fail "$path answered 401. Put a valid key in BATON_API_KEY."
  [[ $status != 403 ]] || fail "$path answered 403. Put an admin's key in BATON_API_KEY."
  [[ $status == 200 ]] || fail "$path answered $status: $(excerpt)"
}

# field NAME: the last value of that name in the reply, strings still escaped. A quote inside a JSON string has a
# backslash before it, so generated text cannot pose as a field.
field() {
  sed -En 's/.*[{,] *"'"$1"'": *("(([^"\\]|\\.)*)"|([0-9]+)).*/\2\4/p' "$reply" | tail -n 1
}

# The front of the prompt is new each time, so no prefix cache holds any of it.
fresh_prompt() {
  printf 'Race %s. ' "$(od -An -N8 -tx1 /dev/urandom | tr -d ' \n')"
  printf 'In leg %s of the relay, a runner carries the baton once round the track and hands it on. ' 1 2 3 4 5 6
  printf 'Describe the race.'
}

# generate PATH FIELDS [CURL_OPTION...]
generate() {
  local path=$1 fields=$2
  shift 2
  call "$path" -H 'Content-Type: application/json' "$@" -d '{"model": "'"$model"'", '"$fields"', "temperature": 0,
    "max_tokens": '"$TOKENS"', "ignore_eos": true, "baton": {"remote_prefill": "always"}}'
}

check_answer() {
  [[ $(field finish_reason) == length && $(field completion_tokens) == "$TOKENS" ]] ||
    fail "the $1 answer did not reach $TOKENS tokens: $(excerpt)"
  transport=$(field transport) moved=$(field transferred_tokens)
  [[ $transport != unconfirmed ]] ||
    fail "the engine gave no evidence that KV moved. vLLM needs --enable-prompt-tokens-details, and TensorRT-LLM return_perf_metrics."
  [[ ${transport:-none} != none && ${moved:-0} -gt 0 ]] ||
    fail "no KV moved for the $1 answer: the decode worker read the prompt itself. See $url/v1/cluster, and the logs of the frontend and the prefill worker."
  [[ -z $expected || $transport == "$expected" ]] || fail "KV moved over $transport, not $expected"
}

# Bash 3.2 has no fine clock, but curl's trace stamps everything that it sends and receives.
print_speeds() {
  awk -v tokens="$TOKENS" '
    /^[0-9]+:[0-9]+:[0-9.]+ / {
      split($1, t, ":"); now = t[1] * 3600 + t[2] * 60 + t[3]
      if (sent != "" && now < sent) now += 86400
      if (sent == "" && /Send header/) sent = now
    }
    /^[0-9a-f]+: .*data: ?[{]/ { if (first == "") first = now; last = now }
    END {
      printf "      time to first token  %.0f ms\n", (first - sent) * 1000
      if (last > first) printf "      tokens per second    %.1f\n", (tokens - 1) / (last - first)
      else print "      tokens per second    too fast to time: the stream came in one piece"
    }' "$scratch/trace"
}

# each KIND SELECTOR JSONPATH [OPTION...]: a line for each object of the target that the selector, which may be empty, picks.
each() {
  kubectl get "$1" --selector "app.kubernetes.io/instance=$target${2:+,$2}" -o "jsonpath={range .items[*]}$3{'\n'}{end}" "${@:4}" ||
    fail "kubectl could not list the $1 of $target"
}

# check_new_pods DEPLOYMENT: fails if a pod of its last revision cannot start. Older pods may be what that revision repairs.
check_new_pods() {
  local revision='{.metadata.annotations.deployment\.kubernetes\.io/revision}' wanted seen last hash pod states
  read -r wanted seen last < <(kubectl get "deployment/$1" -o "jsonpath={.metadata.generation} {.status.observedGeneration} $revision{'\n'}") || return 0
  [[ $wanted == "$seen" ]] || return 0
  hash=$(each replicasets '' "{.metadata.ownerReferences[0].name} $revision {.metadata.labels.pod-template-hash}" | sed -n "s/^$1 $last //p")
  [[ -n $hash ]] || return 0
  each pods "pod-template-hash=$hash" '{.metadata.name} {range .status.containerStatuses[*]}{.restartCount}:{.state} {end}' >"$scratch/pods"
  while read -r pod states; do
    # One exit may be bad luck, such as a broken download.
    if [[ $states =~ BackOff\"|ErrImageNeverPull|InvalidImageName|CreateContainer(Config)?Error|[1-9][0-9]*:\{\"terminated ]]; then
      # The end of a failed service's log has cause and remedy.
      kubectl get pod "$pod" -o "jsonpath={range .status.containerStatuses[*]}{.state.waiting.message}{'\n'}{.state.terminated.message}{.lastState.terminated.message}{end}" >&2 || true
      fail "the new pod $pod cannot start. Any old pods go on serving. See: kubectl logs $pod --all-containers"
    fi
  done <"$scratch/pods"
}

# A deployment stays Available on its old pods, however broken its new ones are.
await_rollout() {
  local deadline=$((SECONDS + ROLLOUT_LIMIT_SECONDS)) names name progress awaited leaving told=''
  names=$(each deployments '' '{.metadata.name}')
  [[ -n $names ]] || fail "'$target' is not a frontend's deployment, such as baton-tcp"
  while true; do
    awaited=''
    for name in $names; do
      progress=$(kubectl rollout status "deployment/$name" --watch=false 2>&1) || fail "$progress"
      [[ $progress != *'successfully rolled out' ]] || continue
      check_new_pods "$name"
      awaited="$awaited $name"
    done
    if [[ -z $awaited ]]; then
      leaving=$(each pods '' '{.metadata.deletionTimestamp}')
      [[ -n $leaving ]] || return 0
      awaited=' the old pods to end'
    fi
    [[ $awaited == "$told" ]] || echo "      waiting for$awaited"
    told=$awaited
    ((SECONDS < deadline)) || fail "gave up waiting for$awaited. Try: kubectl get pods"
    sleep 2
  done
}

# Pods read a ConfigMap only at start, and changing it replaces none.
check_settings_are_in_use() {
  local pod times maps map changed started
  each pods '' '{.metadata.name}|{.metadata.creationTimestamp} {..running.startedAt}|{..configMapRef.name}' \
    --field-selector status.phase=Running >"$scratch/pods"
  while IFS='|' read -r pod times maps; do
    started=$(latest <<<"$times")
    for map in $maps; do
      changed=$(kubectl get "configmap/$map" --show-managed-fields -o 'jsonpath={.metadata.managedFields[*].time}' | latest)
      [[ ! $changed > $started ]] ||
        fail "$pod is older than the settings in $map. Run: kubectl rollout restart deployment -l app.kubernetes.io/instance=$target"
    done
  done <"$scratch/pods"
}

latest() { tr ' ' '\n' | sort | tail -n 1; }

# Waits for the deployment and its workers, and points `url` at a port forwarded to its frontend.
forward_port() {
  local deadline port=''
  command -v kubectl >/dev/null || fail "'$target' is not a URL, and kubectl, needed for a deployment, is not on PATH"
  kubectl get "deployment/$target" -o 'jsonpath={.metadata.labels.baton/transport}' >"$reply" ||
    fail "kubectl could not read the deployment '$target'"
  expected=${expected:-$(<"$reply")}
  await_rollout
  check_settings_are_in_use
  : >"$scratch/forward"
  kubectl port-forward --address 127.0.0.1 "deployment/$target" :http >"$scratch/forward" 2>&1 &
  forwarder=$!
  deadline=$((SECONDS + FORWARD_LIMIT_SECONDS))
  while [[ -z $port ]]; do
    if ((SECONDS > deadline)) || ! kill -0 "$forwarder" 2>/dev/null; then
      fail "no port could be forwarded to $target: $(<"$scratch/forward")"
    fi
    sleep 0.2
    port=$(sed -n 's/^Forwarding from 127.0.0.1:\([0-9]*\) .*/\1/p' "$scratch/forward")
  done
  url=http://127.0.0.1:$port
  # DNS names a worker some seconds after it is ready.
  until call /v1/cluster && grep -q '"role": *"prefill"[^{}]*"state": *"ready"' "$reply"; do
    ((SECONDS <= deadline)) || fail "the frontend of $target has found no prefill worker"
    sleep 1
  done
}

case $target in
  http://* | https://*) url=${target%/} && url=${url%/v1} ;;
  *:*) url=http://${target%/} ;;
  *) forward_port ;;
esac

call /health
pass "healthy at $url"

call /v1/models
model=${model:-$(field id)}
[[ -n $model ]] || fail "/v1/models lists no model: $(excerpt)"
pass "serves $model"
# An alias has a root.
(($(grep -o '"owned_by"' "$reply" | wc -l) - $(grep -o '"root"' "$reply" | wc -l) == 1)) ||
  echo "      and other models, which --model chooses"

generate /v1/chat/completions '"messages": [{"role": "user", "content": "'"$(fresh_prompt)"'"}]'
check_answer plain
pass "plain answer of $TOKENS tokens"

generate /v1/completions '"prompt": "'"$(fresh_prompt)"'", "stream": true, "stream_options": {"include_usage": true}' \
  -N --trace-time --trace-ascii "$scratch/trace"
grep -q '^data: \[DONE\]' "$reply" || fail "the stream broke off: $(excerpt)"
check_answer streamed
pass "streamed answer of $TOKENS tokens"

pass "KV moved from $(field prefill_worker) to $(field decode_worker)"
echo "      transport            $transport"
bytes=$(field transferred_bytes)
((bytes > 0)) || bytes='not told by this engine'
echo "      bytes moved          $bytes ($moved tokens)"
print_speeds
