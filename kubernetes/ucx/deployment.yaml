# Rendered by kubernetes/render.sh. Edit the kustomization, not this file.
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-decode-ucx
spec:
  clusterIP: None
  ports:
  - name: http
    port: 8200
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: decode
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-prefill-ucx
spec:
  clusterIP: None
  ports:
  - name: http
    port: 8100
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-ucx
spec:
  ports:
  - name: http
    port: 8000
  selector:
    app.kubernetes.io/component: frontend
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/tier: worker
    baton/transport: ucx
  name: baton-decode-ucx
spec:
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
      app.kubernetes.io/instance: baton-ucx
      app.kubernetes.io/name: baton
      baton/transport: ucx
  template:
    metadata:
      annotations:
        prometheus.io/path: /actuator/prometheus
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: decode
        app.kubernetes.io/instance: baton-ucx
        app.kubernetes.io/name: baton
        baton/tier: worker
        baton/transport: ucx
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - decode
        command:
        - /opt/baton/bin/setpriv
        - --inh-caps=+ipc_lock
        - --ambient-caps=+ipc_lock
        - env
        - LD_LIBRARY_PATH=/usr/local/nvidia/lib64
        - /opt/baton/bin/baton
        env:
        - name: BATON_CLUSTER_TOKEN
          valueFrom:
            secretKeyRef:
              key: cluster-token
              name: baton
        - name: BATON_WORKER_ID
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: BATON_WORKER_ADVERTISED_ADDRESS
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: BATON_WORKER_DRAIN_TIMEOUT
          value: 30s
        - name: BATON_ENGINE_THREADS
          valueFrom:
            resourceFieldRef:
              resource: requests.cpu
        - name: HF_TOKEN
          valueFrom:
            secretKeyRef:
              key: hf-token
              name: baton
              optional: true
        envFrom:
        - configMapRef:
            name: baton-settings
        - configMapRef:
            name: baton-ucx-settings
        image: baton-worker-cuda:0.1.0
        livenessProbe:
          httpGet:
            path: /actuator/health/liveness
            port: http
          periodSeconds: 10
          timeoutSeconds: 5
        name: baton
        ports:
        - containerPort: 8200
          name: http
        readinessProbe:
          httpGet:
            path: /actuator/health/readiness
            port: http
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits:
            memory: 64Gi
            nvidia.com/gpu: 1
          requests:
            cpu: "16"
            memory: 64Gi
        securityContext:
          allowPrivilegeEscalation: true
          capabilities:
            add:
            - IPC_LOCK
            - SYS_RESOURCE
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 900
          httpGet:
            path: /actuator/health/liveness
            port: http
          periodSeconds: 2
          timeoutSeconds: 2
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /models
          name: models
        - mountPath: /dev/shm
          name: shm
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 45
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      volumes:
      - emptyDir:
          medium: Memory
          sizeLimit: 8Gi
        name: shm
      - emptyDir:
          sizeLimit: 256Mi
        name: tmp
      - emptyDir: {}
        name: models
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/tier: worker
    baton/transport: ucx
  name: baton-prefill-ucx
spec:
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: baton-ucx
      app.kubernetes.io/name: baton
      baton/transport: ucx
  template:
    metadata:
      annotations:
        prometheus.io/path: /actuator/prometheus
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: prefill
        app.kubernetes.io/instance: baton-ucx
        app.kubernetes.io/name: baton
        baton/tier: worker
        baton/transport: ucx
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - prefill
        command:
        - /opt/baton/bin/setpriv
        - --inh-caps=+ipc_lock
        - --ambient-caps=+ipc_lock
        - env
        - LD_LIBRARY_PATH=/usr/local/nvidia/lib64
        - /opt/baton/bin/baton
        env:
        - name: BATON_CLUSTER_TOKEN
          valueFrom:
            secretKeyRef:
              key: cluster-token
              name: baton
        - name: BATON_WORKER_ID
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: BATON_WORKER_ADVERTISED_ADDRESS
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: BATON_WORKER_DRAIN_TIMEOUT
          value: 30s
        - name: BATON_ENGINE_THREADS
          valueFrom:
            resourceFieldRef:
              resource: requests.cpu
        - name: HF_TOKEN
          valueFrom:
            secretKeyRef:
              key: hf-token
              name: baton
              optional: true
        envFrom:
        - configMapRef:
            name: baton-settings
        - configMapRef:
            name: baton-ucx-settings
        image: baton-worker-cuda:0.1.0
        livenessProbe:
          httpGet:
            path: /actuator/health/liveness
            port: http
          periodSeconds: 10
          timeoutSeconds: 5
        name: baton
        ports:
        - containerPort: 8100
          name: http
        readinessProbe:
          httpGet:
            path: /actuator/health/readiness
            port: http
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits:
            memory: 64Gi
            nvidia.com/gpu: 1
          requests:
            cpu: "16"
            memory: 64Gi
        securityContext:
          allowPrivilegeEscalation: true
          capabilities:
            add:
            - IPC_LOCK
            - SYS_RESOURCE
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 900
          httpGet:
            path: /actuator/health/liveness
            port: http
          periodSeconds: 2
          timeoutSeconds: 2
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /models
          name: models
        - mountPath: /dev/shm
          name: shm
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 45
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      volumes:
      - emptyDir:
          medium: Memory
          sizeLimit: 8Gi
        name: shm
      - emptyDir:
          sizeLimit: 256Mi
        name: tmp
      - emptyDir: {}
        name: models
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-ucx
spec:
  progressDeadlineSeconds: 4800
  selector:
    matchLabels:
      app.kubernetes.io/component: frontend
      app.kubernetes.io/instance: baton-ucx
      app.kubernetes.io/name: baton
      baton/transport: ucx
  template:
    metadata:
      annotations:
        prometheus.io/path: /actuator/prometheus
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: frontend
        app.kubernetes.io/instance: baton-ucx
        app.kubernetes.io/name: baton
        baton/transport: ucx
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - frontend
        env:
        - name: BATON_CLUSTER_TOKEN
          valueFrom:
            secretKeyRef:
              key: cluster-token
              name: baton
        - name: OVERLAY
          valueFrom:
            fieldRef:
              fieldPath: metadata.labels['baton/transport']
        - name: BATON_DISCOVERY_DNS
          value: baton-prefill-$(OVERLAY):8100,baton-decode-$(OVERLAY):8200
        - name: BATON_API_KEYS
          valueFrom:
            secretKeyRef:
              key: api-keys
              name: baton
              optional: true
        - name: SPRING_LIFECYCLE_TIMEOUT_PER_SHUTDOWN_PHASE
          value: 30s
        - name: SERVER_NETTY_MAX_KEEP_ALIVE_REQUESTS
          value: "1"
        image: baton-frontend:0.1.0
        lifecycle:
          preStop:
            sleep:
              seconds: 5
        livenessProbe:
          httpGet:
            path: /actuator/health/liveness
            port: http
          periodSeconds: 10
          timeoutSeconds: 5
        name: baton
        ports:
        - containerPort: 8000
          name: http
        readinessProbe:
          httpGet:
            path: /actuator/health/liveness
            port: http
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits:
            memory: 1536Mi
          requests:
            cpu: "1"
            memory: 1536Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 2400
          httpGet:
            path: /actuator/health/readiness
            port: http
          periodSeconds: 2
          timeoutSeconds: 2
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /tmp
          name: tmp
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 45
      volumes:
      - emptyDir:
          sizeLimit: 256Mi
        name: tmp
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-decode-ucx
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
      app.kubernetes.io/instance: baton-ucx
      app.kubernetes.io/name: baton
      baton/transport: ucx
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-prefill-ucx
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: baton-ucx
      app.kubernetes.io/name: baton
      baton/transport: ucx
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-ucx
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: frontend
      app.kubernetes.io/instance: baton-ucx
      app.kubernetes.io/name: baton
      baton/transport: ucx
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-decode-ucx
spec:
  maxReplicas: 4
  metrics:
  - pods:
      metric:
        name: baton_kv_tokens_in_use
      target:
        averageValue: "24576"
        type: AverageValue
    type: Pods
  minReplicas: 1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: baton-decode-ucx
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-prefill-ucx
spec:
  maxReplicas: 4
  metrics:
  - pods:
      metric:
        name: baton_prompt_tokens_pending
      target:
        averageValue: "4096"
        type: AverageValue
    type: Pods
  minReplicas: 1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: baton-prefill-ucx
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-ucx
spec:
  maxReplicas: 4
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 70
        type: Utilization
    type: Resource
  minReplicas: 1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: baton-ucx
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/instance: baton-ucx
    app.kubernetes.io/name: baton
    baton/transport: ucx
  name: baton-workers-ucx
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/instance: baton-ucx
          app.kubernetes.io/name: baton
          baton/tier: worker
          baton/transport: ucx
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/component: frontend
          app.kubernetes.io/instance: baton-ucx
          app.kubernetes.io/name: baton
          baton/transport: ucx
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
    ports:
    - port: 8100
    - port: 8200
  podSelector:
    matchLabels:
      app.kubernetes.io/instance: baton-ucx
      app.kubernetes.io/name: baton
      baton/tier: worker
      baton/transport: ucx
  policyTypes:
  - Ingress
