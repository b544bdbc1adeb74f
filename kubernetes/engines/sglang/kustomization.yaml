# What the SGLang overlays share. Each adds an image, a command and a transfer backend.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: every-worker.yaml
    target: {kind: Deployment, labelSelector: baton/tier=worker}
  - target: {kind: Deployment, name: baton}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --baton.models.$(ENGINE_MODEL_NAME).engine=sglang}
