#!/usr/bin/env bash
# Usage: save-images.sh TAG FILE
#
# Builds both images from the jars as they are, on a base made from this machine and with its llama.cpp inside the
# worker's, and writes them to FILE as `docker save` does. It needs no registry.
set -euo pipefail

(($# == 2)) || { echo "Usage: save-images.sh TAG FILE" >&2 && exit 2; }
root=${BASH_SOURCE[0]%/*}/../..
tag=$1 worker=baton-worker-cpu:$1
LLAMA_HOME=$("$root/scripts/install-llama.sh")
export LLAMA_HOME

"$root/scripts/lab/base-image.sh" "baton-base:$tag"
BATON_SKIP_BUILD=1 "$root/docker/build.sh" --tag "$tag" \
  --build-arg "BASE=baton-base:$tag" --build-arg PACKAGES= --build-arg LLAMA_TAG=
printf 'FROM %s\nCOPY . /opt/llama/\n' "$worker" | docker build --tag "$worker" --file - "$LLAMA_HOME/"
docker save --output "$2" "baton-frontend:$tag" "$worker"
