#!/usr/bin/env bash
# Renders each overlay into the deployment.yaml beside it. With --check it changes nothing, and fails if one is stale.
set -euo pipefail
CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")"

[[ $* =~ ^(--check)?$ ]] || { echo "Usage: kubernetes/render.sh [--check]" >&2 && exit 2; }
command -v kubectl >/dev/null || { echo "render.sh: kubectl is not on PATH" >&2 && exit 1; }

for overlay in tcp laptop ucx rdma xgmi; do
  rendered=$(echo "# Rendered by kubernetes/render.sh. Edit the kustomization, not this file." && kubectl kustomize "$overlay")
  if (($# == 0)); then
    printf '%s\n' "$rendered" >"$overlay/deployment.yaml"
  elif ! printf '%s\n' "$rendered" | diff "$overlay/deployment.yaml" - >&2; then
    echo "render.sh: kubernetes/$overlay/deployment.yaml is stale. Run kubernetes/render.sh." >&2
    exit 1
  fi
done
