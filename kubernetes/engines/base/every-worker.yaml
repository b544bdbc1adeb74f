# The network policy keeps Prometheus out.
- {op: remove, path: /spec/template/metadata/annotations}
- {op: replace, path: /spec/progressDeadlineSeconds, value: 4800}
- op: replace
  path: /spec/template/spec
  value:
    automountServiceAccountToken: false
    # Kubernetes would add VLLM_* and SGLANG_* variables for the Services.
    enableServiceLinks: false
    # The preStop, a minute for open streams, and time to exit.
    terminationGracePeriodSeconds: 120
    securityContext:
      seccompProfile: {type: RuntimeDefault}
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    containers:
      # The name by which the components find it.
      - name: baton
        ports:
          - {name: http, containerPort: 8100}
        envFrom:
          - configMapRef: {name: baton-engine-settings}
        env:
          - {name: ENGINE_PORT, value: "8100"}
          - {name: DO_NOT_TRACK, value: "1"}
          - {name: HF_HUB_DISABLE_TELEMETRY, value: "1"}
          - {name: HF_HOME, value: /models/huggingface}
          - name: HF_TOKEN
            valueFrom:
              secretKeyRef: {name: baton, key: hf-token, optional: true}
        resources:
          requests: {cpu: "8", memory: 64Gi}
          limits: {memory: 64Gi, nvidia.com/gpu: 1}
        # The images run as root, and compile kernels into their own file system. RDMA pins memory.
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            add: [IPC_LOCK]
            drop: [NET_RAW]
        lifecycle:
          # An engine cannot tell frontends that it is leaving, so it serves until cluster DNS has forgotten it.
          preStop:
            sleep: {seconds: 35}
        terminationMessagePolicy: FallbackToLogsOnError
        # An hour, to download the model, load it and compile kernels.
        startupProbe:
          httpGet: {path: /health, port: http}
          periodSeconds: 10
          timeoutSeconds: 10
          failureThreshold: 360
        # Patient, because a restart is dear, and SGLang takes up to 20 s to answer.
        livenessProbe:
          httpGet: {path: /health, port: http}
          periodSeconds: 30
          timeoutSeconds: 25
          failureThreshold: 4
        readinessProbe:
          httpGet: {path: /health, port: http}
          periodSeconds: 5
          timeoutSeconds: 5
        volumeMounts:
          - {name: models, mountPath: /models}
          - {name: shm, mountPath: /dev/shm}
    volumes:
      - name: models
        emptyDir: {}
      - name: shm
        emptyDir: {medium: Memory, sizeLimit: 8Gi}
