apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: baton-workers
spec:
  podSelector:
    matchLabels:
      baton/tier: worker
  policyTypes: [Ingress]
  ingress:
    # Any port, because UCX picks its own.
    - from:
        - podSelector:
            matchLabels:
              baton/tier: worker
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/component: frontend
        # For Prometheus. All but the probes and the metrics still wants the cluster token.
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
      ports:
        - port: 8100
        - port: 8200
