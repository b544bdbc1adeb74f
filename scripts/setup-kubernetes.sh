#!/usr/bin/env bash
# Points the manifests at your images and model, and creates their secrets in kubectl's current namespace.
set -euo pipefail
CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/../kubernetes"

usage() {
  cat <<'TEXT'
Usage: scripts/setup-kubernetes.sh [--registry R] [--tag T] [--model M] [--engine-model M] [--encryption on|off]

  --registry, --tag  as given to docker/build.sh
  --model            hf:OWNER/REPO[:FILE], synthetic:tiny, or a GGUF file under /models in the pods
  --engine-model     hf:OWNER/REPO, for the vLLM, SGLang and TensorRT-LLM deployments
  --encryption       between Baton's own services. A new set-up has it on, and an existing one stays as it is

It edits the files under kubernetes/, and leaves alone what you do not name. It keeps a token, key or certificate that exists.
HF_TOKEN and BATON_API_KEYS, when set, go into the Secret too.
TEXT
}

die() {
  echo "setup-kubernetes: $*" >&2
  exit 1
}

refuse() {
  echo "setup-kubernetes: $* (see --help)" >&2
  exit 2
}

# edit FILE SED_SCRIPT. GNU's and BSD's sed disagree on -i.
edit() {
  local edited
  edited=$(sed -E "$2" "$1")
  printf '%s\n' "$edited" >"$1"
}

# store KEY VALUE. Through a pipe, because a command line is open to every user of the machine.
store() {
  printf '{"data": {"%s": "%s"}}' "$1" "$(printf '%s' "$2" | base64 | tr -d '\n')" |
    kubectl patch secret baton --patch-file /dev/stdin >/dev/null
  echo "Stored $1 in the Secret 'baton'."
}

# stored KEY: its value, in base64.
stored() { kubectl get secret baton -o "jsonpath={.data.$1}"; }

# generate KEY: stores a random value, unless there is one.
generate() {
  local value
  value=$(stored "$1")
  if [[ -n $value ]]; then
    echo "Kept $1 in the Secret 'baton'."
  else
    store "$1" "$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')"
  fi
}

make_certificates() {
  local found
  found=$(kubectl get secret baton-tls --ignore-not-found -o name)
  if [[ -n $found ]]; then
    echo "Kept the certificates in the Secret 'baton-tls'."
    return
  fi
  scratch=$(mktemp -d "${TMPDIR:-/tmp}/baton.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  # The authority's key is not kept, so nothing can be renewed: the certificate lasts as long as the authority.
  ../scripts/make-certificates.sh --days 7300 "$scratch/tls" >/dev/null || die "no certificates were made. To do without: --encryption off"
  kubectl create secret generic baton-tls --from-file="$scratch"/tls/{ca.crt,tls.crt,tls.key} >/dev/null
  echo "Stored new certificates in the Secret 'baton-tls'."
}

# The cluster remembers the choice, because an upgrade may come from a fresh checkout. A set-up that has a token and no
# choice is from a release without encryption.
settle_encryption() {
  local before token unchosen=on
  before=$(stored encryption | base64 --decode)
  token=$(stored cluster-token)
  [[ -z $token ]] || unchosen=off
  encryption=${encryption:-${before:-$unchosen}}
  [[ $encryption == off ]] || make_certificates
  [[ $encryption == "$before" ]] || store encryption "$encryption" >/dev/null
  echo "Encryption is $encryption."
}

registry='' tag='' model='' engine_model='' encryption=''
while (($# > 0)); do
  case $1 in
    -h | --help) usage && exit 0 ;;
    --registry | --tag | --model | --engine-model | --encryption)
      [[ -n ${2-} ]] || refuse "$1 needs a value"
      option=${1#--}
      printf -v "${option//-/_}" '%s' "${2%/}"
      shift 2
      ;;
    *) refuse "unknown option '$1'" ;;
  esac
done
# These also keep out whatever sed or YAML would take for syntax.
models='^((hf:|synthetic:|/)[[:alnum:]_./:@+ -]+)?$'
[[ $registry =~ ^([[:alnum:]][[:alnum:]_./:-]*)?$ && $registry != *://* ]] || refuse "'$registry' is not a registry, as in HOST/TEAM"
[[ $tag =~ ^([[:alnum:]_][[:alnum:]_.-]{0,127})?$ ]] || refuse "'$tag' is not an image tag"
[[ $model =~ $models ]] || refuse "'$model' is not hf:OWNER/REPO[:FILE], synthetic:NAME or a plain absolute path"
[[ $engine_model =~ ^(hf:[[:alnum:]][[:alnum:]_.-]*/[[:alnum:]][[:alnum:]_.-]*)?$ ]] || refuse "'$engine_model' is not hf:OWNER/REPO"
[[ $encryption =~ ^(on|off)?$ ]] || refuse "'$encryption' is not on or off"
command -v kubectl >/dev/null || die "kubectl is not on PATH"

secret=$(kubectl get secret baton --ignore-not-found -o name) ||
  die "kubectl cannot read Secrets. Check its current context and namespace."
[[ -n $secret ]] || kubectl create secret generic baton >/dev/null
settle_encryption
generate cluster-token
generate transfer-key
[[ -z ${HF_TOKEN-} ]] || store hf-token "$HF_TOKEN"
[[ -z ${BATON_API_KEYS-} ]] || store api-keys "$BATON_API_KEYS"

components=''
[[ $encryption == off ]] || components=tls
edit components/encryption/kustomization.yaml "s|^components: .*|components: [$components]|"
images=components/images/kustomization.yaml
[[ -z $registry ]] || edit $images "s|name: ([a-z-]+), newName: \"[^\"]*\"|name: \\1, newName: \"$registry/\\1\"|"
[[ -z $tag ]] || edit $images "s|newTag: \"[^\"]*\"|newTag: \"$tag\"|"
[[ -z $model ]] || edit common/configmap.yaml "s|BATON_MODEL: .*|BATON_MODEL: \"$model\"|"
if [[ -n $engine_model ]]; then
  name=$(tr '[:upper:]' '[:lower:]' <<<"${engine_model#*/}" | sed -E 's/[^a-z0-9]+/-/g; s/-$//')
  edit common/configmap.yaml "s|ENGINE_MODEL: .*|ENGINE_MODEL: \"${engine_model#hf:}\"|
    s|ENGINE_MODEL_NAME: .*|ENGINE_MODEL_NAME: \"$name\"|"
  echo "Clients call that model '$name'. Check ENGINE_CONTEXT in kubernetes/common/configmap.yaml against it."
fi
./render.sh
[[ $model != /* ]] ||
  echo "Pods find '$model' only on a volume: add the model-claim component to your overlay, and run kubernetes/render.sh."

cat <<'TEXT'

Next, with tcp, ucx, rdma or xgmi (laptop/deployment.yaml is a small baton-tcp):
  kubectl apply -f kubernetes/common/configmap.yaml
  kubectl apply -f kubernetes/tcp/deployment.yaml
  scripts/test-inference.sh baton-tcp

Or with trtllm-ucx, vllm-ucx, sglang-mooncake or sglang-mori:
  kubectl apply -f kubernetes/common/configmap.yaml
  kubectl apply -k kubernetes/trtllm-ucx
  scripts/test-inference.sh trtllm-ucx

Pods that run already take a new model, token or key only after:
  kubectl rollout restart deployment -l app.kubernetes.io/name=baton
TEXT
