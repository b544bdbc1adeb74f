#!/usr/bin/env bash
# Builds the images that kubernetes/ucx runs: the frontend, and the CUDA worker with UCX. Takes docker/build.sh's options.
exec "$(dirname "${BASH_SOURCE[0]}")/../build.sh" --variant cuda "$@"
