#!/usr/bin/env bash
# Builds the frontend image and one variant of the worker image.
set -euo pipefail
CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.."

usage() {
  cat <<'TEXT'
Usage: docker/build.sh [--variant cpu|cuda|rocm] [--registry R] [--tag T] [--push] [--build-arg NAME=VALUE]...

Builds R/baton-frontend:T and R/baton-worker-VARIANT:T. T is the project's version unless given.
The Dockerfiles describe their arguments. BATON_SKIP_BUILD=1 uses the jars as they are.
TEXT
}

refuse() {
  echo "build.sh: $*" >&2
  usage >&2
  exit 2
}

variant=cpu registry='' push='' arguments=()
tag=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' pom.xml)
while (($# > 0)); do
  case $1 in
    -h | --help) usage && exit 0 ;;
    --push) push=1 ;;
    --variant | --registry | --tag | --build-arg)
      [[ -n ${2-} ]] || refuse "$1 needs a value"
      if [[ $1 == --build-arg ]]; then arguments+=("$1" "$2"); else printf -v "${1#--}" '%s' "${2%/}"; fi
      shift
      ;;
    *) refuse "unknown option '$1'" ;;
  esac
  shift
done
[[ $variant =~ ^(cpu|cuda|rocm)$ ]] || refuse "there is no variant '$variant'"
[[ -z $push || -n $registry ]] || refuse "--push needs --registry"
command -v docker >/dev/null || refuse "docker is not on PATH"

[[ ${BATON_SKIP_BUILD-} == 1 ]] ||
  mvn -B -q -pl prefill-service,decode-service,frontend-service -am -Dmaven.test.skip=true package

# build FOLDER NAME [OPTION...]
build() {
  local file=docker/$1/Dockerfile image=${registry:+$registry/}$2:$tag
  shift 2
  docker build --file "$file" --tag "$image" "$@" ${arguments[@]+"${arguments[@]}"} .
  [[ -z $push ]] || docker push "$image"
}

build frontend baton-frontend
build worker "baton-worker-$variant" --build-arg "VARIANT=$variant"
