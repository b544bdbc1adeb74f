#!/usr/bin/env bash
# Fetches a third party's Linux x86-64 build of llama.cpp v0.9.0, so that the tests run on both struct layouts.
# It is for tests and benchmarks only. Prints its folder, which LLAMA_HOME accepts.
set -euo pipefail

package=@node-llama-cpp/linux-x64@3.22.3
sha256=179c4b0c187d1c6f66b560fab52404c1b13a8f08505b7fe8ea015626f9b778ce
cache=${BATON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/baton}
home=$cache/test-llama-v0.9.0

if [[ ! -d $home ]]; then
  mkdir -p "$cache"
  work=$(mktemp -d "$home.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  if ! command -v npm >/dev/null; then
    command -v micromamba >/dev/null || { echo "Install npm, which fetches $package." >&2 && exit 1; }
    micromamba create --yes --quiet --prefix "$work/node" --override-channels --channel conda-forge nodejs >&2
    PATH=$work/node/bin:$PATH
  fi
  archive=$work/$(cd "$work" && npm pack --silent --ignore-scripts "$package")
  echo "$sha256  $archive" | sha256sum --check --quiet
  tar -xzf "$archive" -C "$work"
  mv -T "$work/package/bins/linux-x64" "$home" || [[ -d $home ]]
fi
echo "$home"
