#!/usr/bin/env bash
# Installs Ruff and mypy into the cache, where scripts/test.sh finds them.
set -euo pipefail

packages=(ruff==0.17.8 mypy==2.5.0)
home=${BATON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/baton}/linters

[[ $(cat "$home/installed" 2>/dev/null) != "${packages[*]}" ]] || exit 0
python3 -m venv --clear "$home"
"$home/bin/pip" install --quiet "${packages[@]}"
echo "${packages[*]}" >"$home/installed"
