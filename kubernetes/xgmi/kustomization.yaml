# AMD workers over XGMI. It joins GPUs of one node, so a prefill and a decode worker share each pod.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -xgmi
labels:
  - pairs:
      app.kubernetes.io/instance: baton-xgmi
      baton/transport: xgmi
    includeSelectors: true
resources:
  - ../base
components:
  - ../components/gpu
  - ../components/rocm
  - ../components/encryption
  - ../components/images
patches:
  - target: {kind: Deployment, labelSelector: baton/tier=worker}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BATON_TRANSFER_TRANSPORT, value: "xgmi,tcp"}
  - path: as-container.yaml
    target: {kind: Deployment, name: baton-decode}
  - path: pair.yaml
    target: {kind: Deployment, name: baton-prefill}
    options: {allowNameChange: true}
  - target: {kind: Service, name: baton-(prefill|decode)}
    patch: |-
      - {op: replace, path: /spec/selector/app.kubernetes.io~1component, value: pair}
  - target: {kind: PodDisruptionBudget, name: baton-prefill}
    patch: |-
      - {op: replace, path: /metadata/name, value: baton-pair}
      - {op: replace, path: /spec/selector/matchLabels/app.kubernetes.io~1component, value: pair}
  # A pair scales as one, by whichever of its roles is the busier.
  - target: {kind: HorizontalPodAutoscaler, name: baton-prefill}
    patch: |-
      - {op: replace, path: /metadata/name, value: baton-pair}
      - {op: add, path: /spec/metrics/-, value: {type: Pods}}
  # Decode's own objects only lend their parts, and stay out of the result.
  - target: {kind: Deployment|PodDisruptionBudget|HorizontalPodAutoscaler, name: baton-decode}
    patch: |-
      kind: Any
      metadata:
        name: any
        annotations:
          config.kubernetes.io/local-config: "true"
replacements:
  - source: {kind: Deployment, name: baton-decode, fieldPath: spec.template.spec.containers.0}
    targets:
      - select: {kind: Deployment, name: baton-pair}
        fieldPaths: [spec.template.spec.containers.1]
  - source: {kind: HorizontalPodAutoscaler, name: baton-decode, fieldPath: spec.metrics.0}
    targets:
      - select: {kind: HorizontalPodAutoscaler, name: baton-pair}
        fieldPaths: [spec.metrics.1]
