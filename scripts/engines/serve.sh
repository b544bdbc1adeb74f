#!/usr/bin/env bash
# serve.sh vllm|sglang FOLDER MODEL prefill|decode|unsplit PORT: one worker on one core, from what install.sh put in FOLDER.
set -euo pipefail
engine=$1 python=$2/bin/python model=$3 role=$4 port=$5
side_port=$((port + 1000))

# These programs bind every interface and probe outside addresses.
[[ $(ip -oneline link show up | wc -l) == 1 ]] || { echo "serve.sh: more than loopback is up" >&2 && exit 1; }
export VLLM_NO_USAGE_STATS=1 DO_NOT_TRACK=1 HF_HUB_OFFLINE=1 HF_HUB_DISABLE_TELEMETRY=1
export OMP_NUM_THREADS=1 TORCHDYNAMO_DISABLE=1 GLOO_SOCKET_IFNAME=lo UCX_TLS=tcp UCX_NET_DEVICES=lo
# Without bytecode, each of an engine's processes takes minutes to start.
unset PYTHONDONTWRITEBYTECODE
# An idle worker may spin, which is why each runs with nice.
common=(--served-model-name smol --host 127.0.0.1 --port "$port")
split=()

if [[ $engine == vllm ]]; then
  export VLLM_HOST_IP=127.0.0.1 VLLM_CPU_OMP_THREADS_BIND=nobind
  export VLLM_NIXL_SIDE_CHANNEL_HOST=127.0.0.1 VLLM_NIXL_SIDE_CHANNEL_PORT=$side_port
  kv_role=kv_consumer
  [[ $role == decode ]] || kv_role=kv_producer
  [[ $role == unsplit ]] || split=(--kv-transfer-config '{"kv_connector": "NixlConnector", "kv_role": "'"$kv_role"'",
    "kv_buffer_device": "cpu", "kv_connector_extra_config": {"num_threads": 0}}')
  exec nice "$python" -m vllm.entrypoints.openai.api_server --model "$model" "${common[@]}" --dtype float32 --enforce-eager \
    --max-model-len 2048 --kv-cache-memory-bytes 400000000 --enable-prompt-tokens-details "${split[@]}"
fi

export SGLANG_HOST_IP=127.0.0.1 SGLANG_USE_CPU_ENGINE=1
case $role in
  prefill) split=(--disaggregation-bootstrap-port "$side_port") ;;
  decode) split=(--disaggregation-decode-retraction-backup cpu_tensor) ;;
esac
[[ $role == unsplit ]] || split+=(--disaggregation-mode "$role" --disaggregation-transfer-backend mooncake_tcp)
exec nice "$python" -m sglang.launch_server --model-path "$model" "${common[@]}" --device cpu --attention-backend torch_native \
  --max-total-tokens 8192 --context-length 2048 --max-running-requests 8 --disable-overlap-schedule --sleep-on-idle \
  --incremental-streaming-output "${split[@]}"
