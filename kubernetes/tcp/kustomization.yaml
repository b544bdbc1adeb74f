# CPU workers over TCP: runs on any cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -tcp
labels:
  - pairs:
      app.kubernetes.io/instance: baton-tcp
      baton/transport: tcp
    includeSelectors: true
resources:
  - ../base
components:
  - ../components/encryption
  - ../components/images
patches:
  - target: {kind: Deployment, labelSelector: baton/tier=worker}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BATON_TRANSFER_TRANSPORT, value: "tcp"}
