#!/usr/bin/env bash
# Makes a certificate authority (CA) for one cluster, and the certificate that all of its workers present.
set -euo pipefail

usage() {
  cat <<'TEXT'
Usage: make-certificates.sh [--renew] [--days N] [--ca-key FILE] DIR

Writes ca.crt, tls.crt and tls.key into DIR. Give every service that folder as baton.tls.directory.

  --renew         replace tls.crt and tls.key, under the CA that DIR has
  --days N        how long tls.crt is valid (default 730). The CA is valid for 20 years
  --ca-key FILE   where the CA's key is kept (default DIR-ca.key). Only --renew needs it, so it is outside DIR
TEXT
}

die() {
  echo "make-certificates.sh: $*" >&2
  exit 1
}

# ssl ARGUMENT...: openssl reports its progress as errors, so they are shown only when it fails.
ssl() {
  local said
  said=$(openssl "$@" 2>&1) || die "openssl $1 failed: $said"
}

new_key() {
  ssl ecparam -name prime256v1 -genkey -noout -out "$work/sec1.key"
  ssl pkcs8 -topk8 -nocrypt -in "$work/sec1.key" -out "$1"
}

# place FILE MODE TARGET: by a rename, so that a running service never reads half a file.
place() {
  install -m "$2" "$1" "$3.new"
  mv -f "$3.new" "$3"
}

renew=false days=730 ca_key='' dir=''
while (($#)); do
  case $1 in
    --days=* | --ca-key=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --days | --ca-key)
      [[ -n ${2-} ]] || die "$1 needs a value"
      if [[ $1 == --days ]]; then days=$2; else ca_key=$2; fi
      shift
      ;;
    --renew) renew=true ;;
    -h | --help) usage && exit 0 ;;
    -*) die "there is no option $1 (see --help)" ;;
    *)
      [[ -z $dir ]] || die "give one folder, not both $dir and $1"
      dir=$1
      ;;
  esac
  shift
done
[[ -n $dir ]] || { usage >&2 && exit 2; }
[[ $days =~ ^[1-9][0-9]{0,3}$ ]] || die "--days wants a number from 1 to 9999, not '$days'"
command -v openssl >/dev/null || die "openssl is not on PATH"

if $renew; then
  [[ -f $dir/ca.crt ]] || die "$dir has no ca.crt, so there is nothing to renew"
else
  mkdir -p "$dir"
fi
dir=$(CDPATH='' cd "$dir" && pwd)
ca_key=${ca_key:-$dir-ca.key}

umask 077
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Frontends check the name baton-worker, whatever a worker's address. The others are for curl on a worker's own host.
cat >"$work/openssl.cnf" <<'TEXT'
[req]
distinguished_name = subject
[subject]
[authority]
basicConstraints = critical, CA:TRUE, pathlen:0
keyUsage = critical, keyCertSign, cRLSign
subjectKeyIdentifier = hash
[worker]
basicConstraints = critical, CA:FALSE
keyUsage = critical, digitalSignature
extendedKeyUsage = serverAuth
subjectAltName = DNS:baton-worker, DNS:localhost, IP:127.0.0.1, IP:::1
subjectKeyIdentifier = hash
authorityKeyIdentifier = keyid
TEXT

if $renew; then
  [[ -r $ca_key ]] || die "the CA's key cannot be read at $ca_key. Name it with --ca-key"
  [[ $(openssl pkey -in "$ca_key" -pubout) == "$(openssl x509 -in "$dir/ca.crt" -noout -pubkey)" ]] ||
    die "$ca_key is not the key of the first certificate in $dir/ca.crt"
else
  for file in "$dir/ca.crt" "$dir/tls.crt" "$dir/tls.key" "$ca_key"; do
    [[ ! -e $file ]] || die "$file exists. Use --renew for a new certificate under the same CA, or choose another folder"
  done
  [[ -w $(dirname "$ca_key") ]] || die "the CA's key cannot be written to $ca_key. Choose a place with --ca-key"
  new_key "$work/ca.key"
  # A name of its own, so that one ca.crt can hold two CAs while a cluster changes over.
  ssl req -new -x509 -sha256 -config "$work/openssl.cnf" -extensions authority -days 7305 \
    -subj "/CN=Baton CA $(openssl rand -hex 4)" -key "$work/ca.key" -out "$work/ca.crt"
  place "$work/ca.key" 600 "$ca_key"
  place "$work/ca.crt" 644 "$dir/ca.crt"
fi

new_key "$work/tls.key"
ssl req -new -config "$work/openssl.cnf" -subj /CN=baton-worker -key "$work/tls.key" -out "$work/tls.csr"
ssl x509 -req -sha256 -extfile "$work/openssl.cnf" -extensions worker -days "$days" -in "$work/tls.csr" \
  -CA "$dir/ca.crt" -CAkey "$ca_key" -set_serial "0x$(openssl rand -hex 16)" -out "$work/tls.crt"
place "$work/tls.key" 600 "$dir/tls.key"
place "$work/tls.crt" 644 "$dir/tls.crt"

echo "$dir has ca.crt, tls.crt and tls.key, valid until $(openssl x509 -in "$dir/tls.crt" -noout -enddate | cut -d= -f2)."
$renew || echo "Keep $ca_key off the cluster. Only --renew needs it."
