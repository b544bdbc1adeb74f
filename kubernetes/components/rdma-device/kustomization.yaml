# The RDMA devices of the node. Change the resource's name to the one that your device plugin offers.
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
                resources:
                  limits: {rdma/hca: 1}
