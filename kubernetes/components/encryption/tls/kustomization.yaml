# Encrypts what Baton's services send one another, with the certificates in the Secret baton-tls.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: BATON_TLS_DIRECTORY, value: /tls}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: tls, mountPath: /tls, readOnly: true}
  # The frontend only checks the workers' certificate, so it gets no key.
  - target: {kind: Deployment, labelSelector: baton/tier!=worker}
    patch: |-
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: tls, secret: {secretName: baton-tls, defaultMode: 0440, items: [{key: ca.crt, path: ca.crt}]}}
  # The frontend's own port stays HTTP.
  - target: {kind: Deployment, labelSelector: baton/tier=worker}
    patch: |-
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: tls, secret: {secretName: baton-tls, defaultMode: 0440}}
      - {op: add, path: /spec/template/metadata/annotations/prometheus.io~1scheme, value: https}
      - {op: add, path: /spec/template/spec/containers/0/startupProbe/httpGet/scheme, value: HTTPS}
      - {op: add, path: /spec/template/spec/containers/0/livenessProbe/httpGet/scheme, value: HTTPS}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/httpGet/scheme, value: HTTPS}
