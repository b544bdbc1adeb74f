# scripts/setup-kubernetes.sh writes this file: [tls] if the set-up is encrypted, and [] if not.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components: []
