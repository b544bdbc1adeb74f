# Opt-in: keeps /models on your ReadWriteMany claim baton-models, for GGUF files of your own or one download for all.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, labelSelector: baton/tier=worker}
    patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: any
      spec:
        template:
          spec:
            volumes:
              - name: models
                emptyDir: null
                persistentVolumeClaim: {claimName: baton-models}
