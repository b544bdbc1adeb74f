apiVersion: apps/v1
kind: Deployment
metadata:
  name: baton
spec:
  # As long as the startup probe waits for workers.
  progressDeadlineSeconds: 4800
  selector:
    matchLabels:
      app.kubernetes.io/component: frontend
  template:
    metadata:
      labels:
        app.kubernetes.io/component: frontend
    spec:
      containers:
        - name: baton
          image: baton-frontend
          args: [frontend]
          ports:
            - name: http
              containerPort: 8000
          env:
            - name: OVERLAY
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['baton/transport']
            - name: BATON_DISCOVERY_DNS
              value: baton-prefill-$(OVERLAY):8100,baton-decode-$(OVERLAY):8200
            - name: BATON_API_KEYS
              valueFrom:
                secretKeyRef: {name: baton, key: api-keys, optional: true}
            - name: SPRING_LIFECYCLE_TIMEOUT_PER_SHUTDOWN_PHASE
              value: 30s
            # A Service balances connections, not requests, and a client that kept one would race its closing at shutdown.
            - name: SERVER_NETTY_MAX_KEEP_ALIVE_REQUESTS
              value: "1"
          # A new frontend joins the Service once it has found workers, which have up to an hour to start.
          startupProbe:
            httpGet: {path: /actuator/health/readiness, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2400
          # Then it stays, whatever they do, so that clients get a 503 and not a refused connection.
          readinessProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
          lifecycle:
            # Goes on serving until every node has taken the pod out of the Service.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: "1", memory: 1536Mi}
            limits: {memory: 1536Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: baton
spec:
  selector:
    app.kubernetes.io/component: frontend
  ports:
    - name: http
      port: 8000
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: baton
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: frontend
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: baton
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: baton
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
