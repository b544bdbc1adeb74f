# Rendered by kubernetes/render.sh. Edit the kustomization, not this file.
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-decode-tcp
spec:
  clusterIP: None
  ports:
  - name: http
    port: 8200
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: decode
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-prefill-tcp
spec:
  clusterIP: None
  ports:
  - name: http
    port: 8100
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-tcp
spec:
  ports:
  - name: http
    port: 8000
  selector:
    app.kubernetes.io/component: frontend
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/tier: worker
    baton/transport: tcp
  name: baton-decode-tcp
spec:
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
      app.kubernetes.io/instance: baton-tcp
      app.kubernetes.io/name: baton
      baton/transport: tcp
  template:
    metadata:
      annotations:
        prometheus.io/path: /actuator/prometheus
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: decode
        app.kubernetes.io/instance: baton-tcp
        app.kubernetes.io/name: baton
        baton/tier: worker
        baton/transport: tcp
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - decode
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
        - name: BATON_TRANSFER_TRANSPORT
          value: tcp
        envFrom:
        - configMapRef:
            name: baton-settings
        image: baton-worker-cpu:0.1.0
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
            memory: 4Gi
          requests:
            cpu: "2"
            memory: 4Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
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
      volumes:
      - emptyDir:
          sizeLimit: 256Mi
        name: tmp
      - emptyDir: {}
        name: models
      - emptyDir:
          medium: Memory
          sizeLimit: 1Gi
        name: shm
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/tier: worker
    baton/transport: tcp
  name: baton-prefill-tcp
spec:
  minReadySeconds: 35
  progressDeadlineSeconds: 2400
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: baton-tcp
      app.kubernetes.io/name: baton
      baton/transport: tcp
  template:
    metadata:
      annotations:
        prometheus.io/path: /actuator/prometheus
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: prefill
        app.kubernetes.io/instance: baton-tcp
        app.kubernetes.io/name: baton
        baton/tier: worker
        baton/transport: tcp
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - prefill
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
        - name: BATON_TRANSFER_TRANSPORT
          value: tcp
        envFrom:
        - configMapRef:
            name: baton-settings
        image: baton-worker-cpu:0.1.0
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
            memory: 4Gi
          requests:
            cpu: "2"
            memory: 4Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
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
      volumes:
      - emptyDir:
          sizeLimit: 256Mi
        name: tmp
      - emptyDir: {}
        name: models
      - emptyDir:
          medium: Memory
          sizeLimit: 1Gi
        name: shm
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-tcp
spec:
  progressDeadlineSeconds: 4800
  selector:
    matchLabels:
      app.kubernetes.io/component: frontend
      app.kubernetes.io/instance: baton-tcp
      app.kubernetes.io/name: baton
      baton/transport: tcp
  template:
    metadata:
      annotations:
        prometheus.io/path: /actuator/prometheus
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: frontend
        app.kubernetes.io/instance: baton-tcp
        app.kubernetes.io/name: baton
        baton/transport: tcp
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
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-decode-tcp
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
      app.kubernetes.io/instance: baton-tcp
      app.kubernetes.io/name: baton
      baton/transport: tcp
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-prefill-tcp
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: baton-tcp
      app.kubernetes.io/name: baton
      baton/transport: tcp
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-tcp
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: frontend
      app.kubernetes.io/instance: baton-tcp
      app.kubernetes.io/name: baton
      baton/transport: tcp
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-decode-tcp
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
    name: baton-decode-tcp
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-prefill-tcp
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
    name: baton-prefill-tcp
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-tcp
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
    name: baton-tcp
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/instance: baton-tcp
    app.kubernetes.io/name: baton
    baton/transport: tcp
  name: baton-workers-tcp
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/instance: baton-tcp
          app.kubernetes.io/name: baton
          baton/tier: worker
          baton/transport: tcp
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/component: frontend
          app.kubernetes.io/instance: baton-tcp
          app.kubernetes.io/name: baton
          baton/transport: tcp
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
    ports:
    - port: 8100
    - port: 8200
  podSelector:
    matchLabels:
      app.kubernetes.io/instance: baton-tcp
      app.kubernetes.io/name: baton
      baton/tier: worker
      baton/transport: tcp
  policyTypes:
  - Ingress
