# Listed after gpu, makes that GPU an AMD one.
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
            securityContext:
              # The group that owns /dev/kfd on the nodes: `stat -c %g /dev/kfd` there. 44 is Debian's video.
              supplementalGroups: [44]
            containers:
              - name: baton
                image: baton-worker-rocm
                resources:
                  limits: {nvidia.com/gpu: null, amd.com/gpu: 1}
            tolerations:
              - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}
