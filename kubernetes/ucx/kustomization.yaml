# NVIDIA workers over UCX. Add ../components/rdma-device after gpu to give UCX more than the pod network.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -ucx
labels:
  - pairs:
      app.kubernetes.io/instance: baton-ucx
      baton/transport: ucx
    includeSelectors: true
resources:
  - ../base
components:
  - ../components/gpu
  - ../components/encryption
  - ../components/images
patches:
  - target: {kind: Deployment, labelSelector: baton/tier=worker}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: {configMapRef: {name: baton-ucx-settings}}
