#!/usr/bin/env bash
# Fetches the vendors' headers and runtimes that the GPU tests check against, and a current UCX beside Debian's.
set -euo pipefail

cache=${BATON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/baton}

# install FOLDER COMMAND...: runs the command with the folder's path as its last argument, unless that is done already.
install() {
  local home=$cache/$1
  shift
  [[ $(cat "$home/installed" 2>/dev/null) != "$*" ]] || return 0
  rm -rf "${home:?}"
  mkdir -p "$cache"
  "$@" "$home"
  echo "$*" >"$home/installed"
}

from_conda() {
  command -v micromamba >/dev/null || { echo "gpu-and-ucx.sh: micromamba is not on PATH" >&2 && exit 1; }
  micromamba create --yes --quiet --override-channels --channel conda-forge "${@:1:$#-1}" --prefix "${!#}"
}

# Unpacked and not installed, so that no HIP runtime lands on the system's library path.
from_debian() {
  mkdir -p "$2"
  (cd "$2" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$1" && dpkg-deb --extract ./*.deb . && rm ./*.deb)
}

install hip-headers from_debian libamdhip64-dev
install hip-runtime from_conda hip-runtime-amd=6.3.3
install cuda from_conda --no-deps cuda-cudart-dev_linux-64=12.9 cuda-driver-dev_linux-64=12.9
install ucx from_conda ucx=1.22
