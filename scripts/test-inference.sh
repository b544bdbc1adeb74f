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

BATON_API_KEY holds the key, if the frontend wants one.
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

# Waits for the deployment and its workers, and points `url` at a port forwarded to its frontend.
forward_port() {
  local deadline port=''
  command -v kubectl >/dev/null || fail "'$target' is not a URL, and kubectl, needed for a deployment, is not on PATH"
  kubectl get "deployment/$target" -o 'jsonpath={.metadata.labels.baton/transport}' >"$reply" ||
    fail "kubectl could not read the deployment '$target'"
  expected=${expected:-$(<"$reply")}
  kubectl wait deployment --selector "app.kubernetes.io/instance=$target" --for condition=Available \
    --timeout "${ROLLOUT_LIMIT_SECONDS}s" >/dev/null || fail "$target did not become available. Try: kubectl get pods"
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
(($(grep -o '"owned_by"' "$reply" | wc -l) == 1)) || echo "      and other models, which --model chooses"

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
