apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: baton
          image: nvcr.io/nvidia/tensorrt-llm/release:1.3.0
          # No command: the image's entry point prepares the environment. The key can be given only in a file.
          args:
            - bash
            - -c
            - printenv ENGINE_CONFIG >/tmp/engine.yaml && exec "$@"
            - bash
            - trtllm-serve
            - $(ENGINE_MODEL)
            - --config=/tmp/engine.yaml
            - --host=0.0.0.0
            - --port=$(ENGINE_PORT)
            - --max_seq_len=$(ENGINE_CONTEXT)
            # Otherwise a prompt must fit one batch.
            - --enable_chunked_prefill
            - --no-telemetry
          envFrom:
            - configMapRef: {name: baton-engine-settings}
            - configMapRef: {name: baton-ucx-settings}
          env:
            - {name: TRTLLM_NIXL_KVCACHE_BACKEND, value: $(NIXL_BACKEND)}
            - name: TRANSFER_KEY
              valueFrom:
                secretKeyRef: {name: baton, key: transfer-key}
            - name: ENGINE_CONFIG
              value: |
                internal_request_auth_key: "$(TRANSFER_KEY)"
                guided_decoding_backend: xgrammar
                # The first serves /prometheus/metrics, and the second fills its gauges.
                return_perf_metrics: true
                enable_iter_perf_stats: true
                cache_transceiver_config:
                  backend: NIXL
                  # Frees the KV of a prompt that no decode worker came for.
                  kv_transfer_timeout_ms: 60000
