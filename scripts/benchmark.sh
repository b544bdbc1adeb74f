#!/usr/bin/env bash
# Measures Baton beside its peers on loopback. docs/performance.md has the method; --help lists the scenarios.
set -euo pipefail
CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.."

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
  echo "benchmark: this needs Python 3.11 or later, as python3" >&2
  exit 1
fi
case " $* " in *" -h "* | *" --help "*) exec python3 -B benchmarks/run.py --help ;; esac

if [[ ${1-} != routers || ${2--} != -* ]]; then
  # The upstream route builds no llama-server.
  LLAMA_HOME=$(BATON_LLAMA_ROUTES=${BATON_LLAMA_ROUTES:-debian,conda} scripts/install-llama.sh)
  export LLAMA_HOME
fi
[[ ${BATON_SKIP_BUILD-} == 1 ]] ||
  mvn -B -q -pl prefill-service,decode-service,frontend-service -am -Dmaven.test.skip=true package >&2
exec python3 -B benchmarks/run.py "$@"
