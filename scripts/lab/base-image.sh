#!/usr/bin/env bash
# Usage: base-image.sh IMAGE
#
# Makes a base for the Dockerfiles from this Linux machine's own files, so that they build without a registry: a JRE,
# the programs that they and scripts/baton call, and the system's libraries that those and LLAMA_HOME need.
set -euo pipefail
shopt -s nullglob

(($# == 1)) || { echo "Usage: base-image.sh IMAGE" >&2 && exit 2; }
PATH=${JAVA_HOME:+$JAVA_HOME/bin:}$PATH:/usr/sbin:/sbin
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir -p "$root"/{etc,opt,tmp,usr/bin}
chmod 1777 "$root/tmp"
ln -s usr/bin "$root/bin"
echo 'root:x:0:0::/:/bin/sh' >"$root/etc/passwd"

jlink --no-header-files --no-man-pages --output "$root/opt/jre" \
  --add-modules java.se,jdk.unsupported,jdk.management,jdk.crypto.ec,jdk.zipfs,jdk.naming.dns,jdk.net
for program in bash cat chown cp dirname env head mkdir readlink setcap setpriv sh; do
  cp -L "$(type -P "$program")" "$root/usr/bin/"
done

binaries=("$root"/usr/bin/* "$root"/opt/jre/lib/{server/libjvm,libzip,libnet,libnio}.so)
# A llama.cpp that has a loader brings all that it needs.
[[ -z ${LLAMA_HOME-} || -x $LLAMA_HOME/loader ]] || binaries+=("$LLAMA_HOME"/{.,lib,lib64,bin,build/bin}/lib{llama,ggml}*.so)
needed=$(ldd "${binaries[@]}" | grep -oE '\s(/usr)?/lib[^ ]+' | tr -d ' \t')
libc=$(grep -m 1 '/libc\.so' <<<"$needed")
# Netty, JNA and MKL load their native parts at run time, and those want libdl, libpthread and librt.
printf '%s\n' "$needed" "${libc%/*}"/lib{dl,pthread,rt,util}.so.? | sort -u | xargs cp -L --parents -t "$root"

tar -C "$root" --owner 0 --group 0 -c . | docker import --change 'ENV PATH=/opt/jre/bin:/usr/bin' - "$1"
