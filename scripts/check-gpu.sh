#!/usr/bin/env bash
# Checks and measures the GPU peer copy on a Linux host that has a GPU and needs no Java.
set -euo pipefail

usage="Usage: scripts/check-gpu.sh bundle
         With a JDK and Maven: builds target/gpu-check, a folder with its own Java runtime and this script.
       gpu-check/check-gpu.sh xgmi|cuda-ipc [BENCH OPTION...]
         On the GPU host: runs the contract suite and then bench, each between two processes.
         --peer-gpu 1 puts bench's second process on another GPU."
here=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

die() {
  echo "check-gpu.sh: $*" >&2
  exit 1
}

bundle() {
  local jlink=${JAVA_HOME:+$JAVA_HOME/bin/}jlink built=transfer-lib/target out=target/gpu-check
  [[ -f $here/../pom.xml ]] || die "a bundle is made from a checkout"
  [[ $(uname) == Linux ]] || die "the bundle holds this machine's Java, so make it on Linux"
  command -v mvn >/dev/null || die "mvn is not on PATH. Install Maven 3.8 or later."
  command -v "$jlink" >/dev/null || die "$jlink was not found. Install a JDK, 17 or later."
  cd "$here/.."
  mvn -B -q -pl transfer-lib -am package -DskipTests
  rm -rf "$out"
  mkdir -p "$out"
  "$jlink" --add-modules java.base,java.logging,java.management,jdk.unsupported \
    --strip-java-debug-attributes --no-header-files --no-man-pages --output "$out/java"
  cp -R "$built/classes" "$built/test-classes" "$built/test-lib" "$here/check-gpu.sh" "$out"
  echo "Copy $PWD/$out to the GPU host, and run its check-gpu.sh there."
}

bundled_java() {
  "$here/java/bin/java" --enable-native-access=ALL-UNNAMED -XX:+UseSerialGC \
    -cp "$here/classes:$here/test-classes:$here/test-lib/*" "$@"
}

check() {
  local transport=$1 tool=dev.baton.transfer.tool.TransferTool found
  shift
  [[ -x $here/java/bin/java ]] || die "run 'scripts/check-gpu.sh bundle' first, and then the copy in target/gpu-check"
  found=$(bundled_java "$tool" probe)
  printf '== probe\n%s\n' "$found"
  grep -Eq "^$transport +usable$" <<<"$found" || die "$transport is unusable on this host, for the reason above"
  printf '\n== contract suite\n'
  BATON_TEST_GPU=$transport bundled_java dev.baton.transfer.contract.SuiteRunner dev.baton.transfer.gpu.InstalledGpuSuite
  printf '\n== bench\n'
  bundled_java "$tool" bench --transport "$transport" "$@"
}

case ${1-} in
  bundle) bundle ;;
  xgmi | cuda-ipc) check "$@" ;;
  -h | --help) echo "$usage" ;;
  *) echo "$usage" >&2 && exit 2 ;;
esac
