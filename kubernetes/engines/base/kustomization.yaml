# Baton's frontend before another engine's workers. An overlay adds the engine, its labels, and ../engines/names.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - path: frontend.yaml
  - path: every-worker.yaml
    target: {kind: Deployment, labelSelector: baton/tier=worker}
  - target: {kind: Deployment, name: baton-decode}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/ports/0/containerPort, value: 8200}
      - {op: replace, path: /spec/template/spec/containers/0/env/0, value: {name: ENGINE_PORT, value: "8200"}}
  # These workers cannot say that they are leaving: frontends learn it from DNS.
  - target: {kind: Service, name: baton-(prefill|decode)}
    patch: |-
      - {op: remove, path: /spec/publishNotReadyAddresses}
  # They scale by metrics that only Baton's own workers have.
  - target: {kind: HorizontalPodAutoscaler, name: baton-(prefill|decode)}
    patch: |-
      $patch: delete
      kind: Any
      metadata:
        name: any
  # These workers ask for no token, and their metrics share a port with every other route: only frontends may call.
  - target: {kind: NetworkPolicy}
    patch: |-
      - {op: test, path: /spec/ingress/1/from/1/namespaceSelector/matchLabels/kubernetes.io~1metadata.name, value: monitoring}
      - {op: remove, path: /spec/ingress/1/from/1}
