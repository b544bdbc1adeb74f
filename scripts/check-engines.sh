#!/usr/bin/env bash
# Runs a real vLLM or SGLang on a CPU behind Baton's frontend, with no network but loopback.
set -euo pipefail
root=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

usage="Usage: scripts/check-engines.sh vllm|sglang
Installs the engine (7 GB) and a small model, starts one prefill and two decode workers (8 GB of memory), and checks
every API, a schema, the hand-over, and workers that die. It needs Linux, Python 3.11 or 3.12, and for SGLang libibverbs
and a processor without AMX."
case $#:$* in
  1:vllm | 1:sglang) ;;
  1:-h | 1:--help) echo "$usage" && exit 0 ;;
  *) echo "$usage" >&2 && exit 2 ;;
esac

folder=$("$root/scripts/engines/install.sh" "$1")
model=${folder%/*}/model
[[ -f $model/model.safetensors && -f $model/tokenizer.json ]] ||
  HF_HUB_DISABLE_TELEMETRY=1 "$folder/bin/hf" download --quiet HuggingFaceTB/SmolLM2-135M-Instruct \
    --include '*.json' --include model.safetensors --local-dir "$model" >/dev/null
[[ ${BATON_SKIP_BUILD-} == 1 ]] || mvn -B -q -f "$root" -pl frontend-service -am -Dmaven.test.skip=true package

user=()
((EUID == 0)) || user=(--map-root-user)
# shellcheck disable=SC2016 # the inner shell expands it
exec unshare --net "${user[@]}" sh -c 'ip link set lo up && exec "$@"' sh \
  python3 -B "$root/scripts/engines/check.py" "$1" "$folder" "$model"
