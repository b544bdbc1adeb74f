#!/usr/bin/env bash
# Installs Kubernetes, CoreDNS, etcd and Compose from conda-forge into the cache, for the deployment suites.
set -euo pipefail

packages=(kubernetes-server=1.34.3 kubernetes-client=1.34.3 coredns etcd docker-compose)
home=${BATON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/baton}/kubernetes

[[ $(cat "$home/installed" 2>/dev/null) != "${packages[*]}" ]] || exit 0
if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "kubernetes.sh: this needs micromamba, mamba or conda" >&2
  exit 1
fi
rm -rf "$home"
"$conda" create --quiet --yes --prefix "$home" --override-channels --channel conda-forge "${packages[@]}"
echo "${packages[*]}" >"$home/installed"
