#!/usr/bin/env bash
# Usage: install-fabrics.sh FOLDER conda-forge|''. A step of the Dockerfile beside it.
#
# Installs the UCX and rdma-core that fabrics.sha256 names. Ubuntu 24.04's are too old for AWS EFA (UCX 1.19) and for
# AMD's Ionic (rdma-core 61). They find their drivers by FOLDER's path, so they cannot be moved to another.
set -euo pipefail
folder=$1 channel=$2
checksums=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/fabrics.sha256

if [[ -z $channel ]]; then
  mkdir -p "$folder"
  exit
fi

case $(uname -m) in
  x86_64) platform=linux-64 installer=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3 ;;
  aarch64) platform=linux-aarch64 installer=9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7 ;;
  *) echo "install-fabrics.sh: there are no packages for $(uname -m). Build with FABRICS= instead" >&2 && exit 1 ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if ! command -v micromamba >/dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates curl
  curl --fail --silent --show-error --location --retry 3 --output "$work/micromamba" \
    "https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-$platform"
  sha256sum --check --quiet <<<"$installer  $work/micromamba"
  chmod +x "$work/micromamba"
  PATH=$work:$PATH
fi

# The builds and their checksums are those for x86-64. Arm takes the same versions, as the channel's index has them.
packages=()
while read -r _ file; do
  [[ $file =~ ^(.+)-([^-]+)-([^-]+)\.conda$ ]]
  package=${BASH_REMATCH[1]}==${BASH_REMATCH[2]}
  [[ $platform != linux-64 ]] || package+="=${BASH_REMATCH[3]}"
  packages+=("$package")
done <"$checksums"

# Their other dependencies serve only daemons, and would put a second C++ library on the loader's path.
CONDA_PKGS_DIRS=$work/packages micromamba create --yes --quiet --no-deps --always-copy --root-prefix "$work/root" \
  --prefix "$folder" --override-channels --channel "$channel" "${packages[@]}"
if [[ $platform == linux-64 ]]; then
  find "$work/packages" -name '*.conda' -exec mv -t "$work" {} +
  (cd "$work" && sha256sum --check --quiet "$checksums")
fi

# Baton gives UCX only host memory, and these modules are built for another CUDA than the image's.
rm -f "$folder"/lib/ucx/*_{cuda,gda}.so*
rm -rf "${folder:?}"/{include,sbin} "$folder"/lib/*.a
