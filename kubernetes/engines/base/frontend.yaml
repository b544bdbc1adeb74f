apiVersion: apps/v1
kind: Deployment
metadata:
  name: baton
spec:
  template:
    spec:
      containers:
        - name: baton
          # Arguments, because the name of a variable could not take the model's name from the ConfigMap.
          args:
            - frontend
            - --baton.models.$(ENGINE_MODEL_NAME).files=hf:$(ENGINE_MODEL)
            - --baton.models.$(ENGINE_MODEL_NAME).prefill=$(INSTANCE)-prefill:8100
            - --baton.models.$(ENGINE_MODEL_NAME).decode=$(INSTANCE)-decode:8200
          envFrom:
            - configMapRef: {name: baton-engine-settings}
          env:
            - {name: OVERLAY, $patch: delete}
            - {name: BATON_DISCOVERY_DNS, $patch: delete}
            - name: INSTANCE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['app.kubernetes.io/instance']
            # For the model's template and tokenizer.
            - {name: BATON_CACHE, value: /tmp/cache}
            - name: HF_TOKEN
              valueFrom:
                secretKeyRef: {name: baton, key: hf-token, optional: true}
