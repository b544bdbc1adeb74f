# NVIDIA workers over InfiniBand or RoCE. RDMA must open at start-up; TCP takes over while a link is down.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -rdma
labels:
  - pairs:
      app.kubernetes.io/instance: baton-rdma
      baton/transport: rdma
    includeSelectors: true
resources:
  - ../base
components:
  - ../components/gpu
  - ../components/rdma-device
  - ../components/encryption
  - ../components/images
patches:
  - target: {kind: Deployment, labelSelector: baton/tier=worker}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BATON_TRANSFER_TRANSPORT, value: "rdma,tcp"}
