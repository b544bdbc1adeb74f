# The tcp deployment, made small enough for a laptop and the default model. It has no autoscalers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../tcp
patches:
  # A worker rounds its CPUs up to one thread.
  - target: {kind: Deployment, labelSelector: baton/tier=worker}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: {requests: {cpu: 200m, memory: 1Gi}, limits: {memory: 1Gi}}
  - target: {kind: Deployment, name: baton-tcp}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: {requests: {cpu: 100m, memory: 512Mi}, limits: {memory: 512Mi}}
      # The default heap would outgrow that limit.
      # The optimising compiler would compete with the model for cores. Workers need it to seal blocks.
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: JAVA_OPTS, value: "-Xmx256m -XX:TieredStopAtLevel=1"}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |-
      $patch: delete
      kind: Any
      metadata:
        name: any
