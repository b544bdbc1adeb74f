# Opt-in, for nodes without a device plugin. A worker then sees every device of its node, and can take the node over.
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
            containers:
              - name: baton
                securityContext:
                  privileged: true
                  allowPrivilegeEscalation: true
