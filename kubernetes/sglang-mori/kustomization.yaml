# SGLang on two AMD GPUs of one node, with MORI. It needs no RDMA device: MORI falls back to XGMI.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/instance: sglang-mori
      baton/transport: mori
    includeSelectors: true
resources:
  - ../engines/sglang
components:
  - ../components/images
transformers:
  - ../engines/names
patches:
  - target: {kind: Deployment|PodDisruptionBudget, name: baton-decode}
    patch: |-
      $patch: delete
      kind: Any
      metadata:
        name: any
  - path: pair.yaml
  - target: {kind: Deployment|PodDisruptionBudget, name: baton-prefill}
    options: {allowNameChange: true}
    patch: |-
      - {op: replace, path: /metadata/name, value: baton-pair}
      - {op: replace, path: /spec/selector/matchLabels/app.kubernetes.io~1component, value: pair}
  - target: {kind: Service, name: baton-(prefill|decode)}
    patch: |-
      - {op: replace, path: /spec/selector/app.kubernetes.io~1component, value: pair}
