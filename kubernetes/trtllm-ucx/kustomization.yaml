# TensorRT-LLM, with NIXL over UCX. Add ../components/rdma-device to give UCX more than the pod network.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/instance: trtllm-ucx
      baton/transport: trtllm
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
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --server_role=context}
  - target: {kind: Deployment, name: baton-decode}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --server_role=generation}
  - target: {kind: Deployment, name: baton}
    path: frontend.yaml
