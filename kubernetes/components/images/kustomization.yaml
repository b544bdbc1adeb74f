# scripts/setup-kubernetes.sh writes this file.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - {name: baton-frontend, newName: "baton-frontend", newTag: "0.1.0"}
  - {name: baton-worker-cpu, newName: "baton-worker-cpu", newTag: "0.1.0"}
  - {name: baton-worker-cuda, newName: "baton-worker-cuda", newTag: "0.1.0"}
  - {name: baton-worker-rocm, newName: "baton-worker-rocm", newTag: "0.1.0"}
