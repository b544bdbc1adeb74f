# What every deployment has. An overlay adds a name suffix, and the labels app.kubernetes.io/instance and baton/transport.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - frontend.yaml
  - prefill.yaml
  - decode.yaml
  - network-policy.yaml
labels:
  - pairs:
      app.kubernetes.io/name: baton
    includeSelectors: true
patches:
  - path: every-worker.yaml
    target:
      kind: Deployment
      name: baton-(prefill|decode)
  - path: every-pod.yaml
    target:
      kind: Deployment
