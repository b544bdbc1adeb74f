# Each worker must see the other's GPU, and a device plugin shows a GPU to one container only. So they share that.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: baton-prefill
spec:
  # Never two pods: the frontend would pair workers that XGMI does not join.
  replicas: 1
  strategy: {type: Recreate}
  template:
    metadata:
      labels:
        app.kubernetes.io/component: pair
    spec:
      tolerations:
        - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: baton
          # For MI300X and MI325X. MI350X and MI355X take mi35x.
          image: lmsysorg/sglang:v1.0.1-rocm10-mi30x
          command:
            - bash
            - -c
            - |
              serve=(python3 -m sglang.launch_server "$@" --disaggregation-transfer-backend=mori)
              "${serve[@]}" --disaggregation-mode=prefill --port=8100 --nccl-port=8101 --base-gpu-id=0 &
              prefill=$!
              "${serve[@]}" --disaggregation-mode=decode --port=8200 --nccl-port=8201 --base-gpu-id=1 &
              decode=$!
              # SIGTERM, or the end of either worker, drains what still runs and ends the container.
              trap : TERM
              wait -n
              status=$?
              kill "$prefill" "$decode" 2>/dev/null
              wait
              exit "$status"
            - bash
          ports:
            - {name: http-decode, containerPort: 8200}
          env:
            - {name: ENGINE_PORT, $patch: delete}
            # Only "0" lets MORI use XGMI. Unset, it refuses to start without an RDMA device.
            - {name: MORI_DISABLE_AUTO_XGMI, value: "0"}
          resources:
            requests: {cpu: "16", memory: 128Gi}
            limits: {memory: 128Gi, nvidia.com/gpu: null, amd.com/gpu: 2}
          startupProbe:
            httpGet: null
            exec:
              command: [curl, -fsS, --fail-early, "127.0.0.1:8100/health", "127.0.0.1:8200/health"]
          livenessProbe:
            httpGet: null
            exec:
              command: [curl, -fsS, --fail-early, "127.0.0.1:8100/health", "127.0.0.1:8200/health"]
          readinessProbe:
            httpGet: null
            exec:
              command: [curl, -fsS, --fail-early, "127.0.0.1:8100/ready", "127.0.0.1:8200/ready"]
