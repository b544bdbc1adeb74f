apiVersion: apps/v1
kind: Deployment
metadata:
  name: baton-prefill
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
  template:
    metadata:
      labels:
        app.kubernetes.io/component: prefill
    spec:
      containers:
        - name: baton
          args: [prefill]
          ports:
            - name: http
              containerPort: 8100
---
# Headless: the frontend finds each worker by DNS, and chooses among them itself.
apiVersion: v1
kind: Service
metadata:
  name: baton-prefill
spec:
  clusterIP: None
  # The frontend asks each worker whether it is ready. Named from its start, a pod waits out DNS caches while it loads.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: prefill
  ports:
    - name: http
      port: 8100
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: baton-prefill
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: baton-prefill
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: baton-prefill
  minReplicas: 1
  maxReplicas: 4
  metrics:
    # Prompt tokens that wait to be read: what a new request's first token queues behind.
    - type: Pods
      pods:
        metric:
          name: baton_prompt_tokens_pending
        target:
          type: AverageValue
          averageValue: "4096"
