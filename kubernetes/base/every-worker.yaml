apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
  labels:
    baton/tier: worker
spec:
  progressDeadlineSeconds: 2400
  # Cluster DNS may keep an answer for 30 s. A rollout must not stop the old pod before frontends can find the new one.
  minReadySeconds: 35
  template:
    metadata:
      labels:
        baton/tier: worker
    spec:
      containers:
        - name: baton
          image: baton-worker-cpu
          envFrom:
            - configMapRef: {name: baton-settings}
          env:
            - name: BATON_WORKER_ID
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: BATON_WORKER_ADVERTISED_ADDRESS
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: BATON_WORKER_DRAIN_TIMEOUT
              value: 30s
            - name: BATON_ENGINE_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
            - name: HF_TOKEN
              valueFrom:
                secretKeyRef: {name: baton, key: hf-token, optional: true}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          # Half an hour, in which a worker may have to download its model.
          startupProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 900
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
          volumeMounts:
            - {name: models, mountPath: /models}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        # Outlives a restart of the container, but not the pod. components/model-claim keeps models for good.
        - name: models
          emptyDir: {}
        # The 64 MiB that a container gets is too little for the rings of shared memory and UCX.
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 1Gi}
