# vLLM on NVIDIA GPUs, with NIXL over UCX. Add ../components/rdma-device to give UCX more than the pod network.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/instance: vllm-ucx
      baton/transport: nixl
    includeSelectors: true
resources:
  - ../engines/base
components:
  - ../components/images
transformers:
  - ../engines/names
patches:
  - path: every-worker.yaml
    target: {kind: Deployment, labelSelector: baton/tier=worker}
  - target: {kind: Deployment, name: baton-prefill}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: KV_ROLE, value: kv_producer}}
  - target: {kind: Deployment, name: baton-decode}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: KV_ROLE, value: kv_consumer}}
  - target: {kind: Deployment, name: baton}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --baton.models.$(ENGINE_MODEL_NAME).engine=vllm}
