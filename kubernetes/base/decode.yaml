apiVersion: apps/v1
kind: Deployment
metadata:
  name: baton-decode
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
  template:
    metadata:
      labels:
        app.kubernetes.io/component: decode
    spec:
      containers:
        - name: baton
          args: [decode]
          ports:
            - name: http
              containerPort: 8200
---
# Headless: the frontend finds each worker by DNS, and chooses among them itself.
apiVersion: v1
kind: Service
metadata:
  name: baton-decode
spec:
  clusterIP: None
  # The frontend asks each worker whether it is ready. Named from its start, a pod waits out DNS caches while it loads.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: decode
  ports:
    - name: http
      port: 8200
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: baton-decode
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: baton-decode
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: baton-decode
  minReplicas: 1
  maxReplicas: 4
  metrics:
    # Three quarters of the KV capacity that a worker logs. This is the default model's.
    - type: Pods
      pods:
        metric:
          name: baton_kv_tokens_in_use
        target:
          type: AverageValue
          averageValue: "24576"
