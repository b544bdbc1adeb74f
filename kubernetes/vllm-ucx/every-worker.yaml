apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: baton
          image: vllm/vllm-openai:v0.32.0
          command: [vllm, serve]
          args:
            - $(ENGINE_MODEL)
            - --host=0.0.0.0
            - --port=$(ENGINE_PORT)
            - --max-model-len=$(ENGINE_CONTEXT)
            - --enable-prompt-tokens-details
            # The frontend chooses how to sample, not the model's generation_config.json.
            - --generation-config=vllm
            # By default, SIGTERM ends every stream at once.
            - --shutdown-timeout=60
            - --kv-transfer-config
            - >-
              {"kv_connector": "NixlConnector", "kv_role": "$(KV_ROLE)",
              "kv_connector_extra_config": {"backends": ["$(NIXL_BACKEND)"]}}
          envFrom:
            - configMapRef: {name: baton-engine-settings}
            - configMapRef: {name: baton-ucx-settings}
          env:
            - {name: VLLM_NO_USAGE_STATS, value: "1"}
            # Where decode workers call this one. The default is localhost.
            - name: VLLM_NIXL_SIDE_CHANNEL_HOST
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
