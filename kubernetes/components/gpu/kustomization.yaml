# One NVIDIA GPU for each worker, and the right to pin memory.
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
                image: baton-worker-cuda
                # Hands IPC_LOCK, which lifts the memlock limit, to a JVM that is not root. That clears
                # LD_LIBRARY_PATH, by which some device plugins supply the driver.
                command:
                  - /opt/baton/bin/setpriv
                  - --inh-caps=+ipc_lock
                  - --ambient-caps=+ipc_lock
                  - env
                  - LD_LIBRARY_PATH=/usr/local/nvidia/lib64
                  - /opt/baton/bin/baton
                resources:
                  requests: {cpu: "16", memory: 64Gi}
                  limits: {memory: 64Gi, nvidia.com/gpu: 1}
                securityContext:
                  # Otherwise some runtimes ignore the capability on setpriv's file.
                  allowPrivilegeEscalation: true
                  capabilities:
                    add: [IPC_LOCK, SYS_RESOURCE]
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            volumes:
              - name: shm
                emptyDir: {sizeLimit: 8Gi}
