# SGLang on NVIDIA GPUs, with Mooncake over InfiniBand or RoCE.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/instance: sglang-mooncake
      baton/transport: mooncake
    includeSelectors: true
resources:
  - ../engines/sglang
components:
  - ../components/rdma-device
  - ../components/images
transformers:
  - ../engines/names
patches:
  - target: {kind: Deployment, labelSelector: baton/tier=worker}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/image, value: "lmsysorg/sglang:v1.0.1"}
      - {op: add, path: /spec/template/spec/containers/0/command, value: [python3, -m, sglang.launch_server]}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --port=$(ENGINE_PORT)}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --disaggregation-transfer-backend=mooncake}
  - target: {kind: Deployment, name: baton-prefill}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --disaggregation-mode=prefill}
  - target: {kind: Deployment, name: baton-decode}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --disaggregation-mode=decode}
