# Opt-in: the frontend reads baton.yaml of your Secret baton-config, and takes edits of it without a restart.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  # The whole folder is mounted, because Kubernetes never updates a subPath.
  - target: {kind: Deployment, labelSelector: "baton/tier!=worker"}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BATON_CONFIG, value: /config/baton.yaml}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: config, mountPath: /config, readOnly: true}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: config, secret: {secretName: baton-config, defaultMode: 0440}}
