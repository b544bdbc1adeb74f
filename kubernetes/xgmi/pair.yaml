- {op: replace, path: /metadata/name, value: baton-pair}
- {op: replace, path: /spec/selector/matchLabels/app.kubernetes.io~1component, value: pair}
- {op: replace, path: /spec/template/metadata/labels/app.kubernetes.io~1component, value: pair}
# A GPU runtime may find an IPC handle's owner by process id.
- {op: add, path: /spec/template/spec/shareProcessNamespace, value: true}
- {op: replace, path: /spec/template/spec/containers/0/name, value: prefill}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: --baton.worker.id=$(BATON_WORKER_ID)-prefill}
- {op: add, path: /spec/template/spec/containers/-, value: {name: decode}}
