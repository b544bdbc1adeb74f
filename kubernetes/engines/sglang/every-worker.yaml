apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: baton
          args:
            - --model-path=$(ENGINE_MODEL)
            - --host=0.0.0.0
            - --context-length=$(ENGINE_CONTEXT)
            - --incremental-streaming-output
            - --enable-metrics
          env:
            # Where the other role calls this worker.
            - name: SGLANG_HOST_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          # /health generates a token.
          readinessProbe:
            httpGet: {path: /ready}
