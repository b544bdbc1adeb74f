#!/usr/bin/env bash
# Runs transfer-lib's tool, building it first if it is missing or older than its sources.
#
#   scripts/transfer.sh probe          which transports work here, or why not
#   scripts/transfer.sh bench --help   bandwidth and latency between two processes or hosts
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
module=$root/transfer-lib
jar=$module/target/transfer-lib.jar

if [ ! -f "$jar" ] || [ ! -d "$module/target/lib" ] ||
  [ -n "$(find "$module/src/main" "$module/pom.xml" -type f -newer "$jar")" ]; then
  if ! command -v mvn >/dev/null; then
    echo "error: transfer-lib is not built, and Maven (mvn) is not on PATH. Install Maven 3.8 or later." >&2
    exit 1
  fi
  echo "Building transfer-lib..." >&2
  (cd "$root" && mvn -B -q -pl transfer-lib -am package -DskipTests >&2)
  # Maven leaves the jar alone when only a source's date has changed.
  touch "$jar"
fi

# As in run-local.sh, the optimising compiler is off: it would take a core from the first seconds of a measurement.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" --enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
  -cp "$jar:$module/target/lib/*" dev.baton.transfer.tool.TransferTool "$@"
