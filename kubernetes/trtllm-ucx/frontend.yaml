- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --baton.models.$(ENGINE_MODEL_NAME).engine=trtllm
# These workers do not report theirs.
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --baton.models.$(ENGINE_MODEL_NAME).context-size=$(ENGINE_CONTEXT)
# The frontend fills in ${...} itself, which keeps the key off its command line.
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --baton.models.$(ENGINE_MODEL_NAME).transfer-key=${TRANSFER_KEY}
- op: add
  path: /spec/template/spec/containers/0/env/-
  value:
    name: TRANSFER_KEY
    valueFrom:
      secretKeyRef: {name: baton, key: transfer-key}
