#!/usr/bin/env bash
# Measures Baton beside its peers on loopback. docs/performance.md has the method; --help lists the scenarios.
set -euo pipefail
CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.."

LLAMA_HOME=$(scripts/install-llama.sh)
export LLAMA_HOME
[[ ${BATON_SKIP_BUILD-} == 1 ]] ||
  mvn -B -q -pl prefill-service,decode-service,frontend-service -am -Dmaven.test.skip=true package >&2
exec python3 -B benchmarks/run.py "$@"
