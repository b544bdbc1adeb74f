# shellcheck shell=bash
# The launcher's options: reading them, and refusing bad ones before anything starts.

MAX_WORKERS_PER_ROLE=32

usage() {
  cat <<'TEXT'
Usage: run-local.sh [--model M] [--port 8000] [--prefill 1] [--decode 1] [--threads N] [--transport T]
                    [--config FILE] [--set NAME=VALUE]... [--prefill-set|--decode-set|--frontend-set NAME=VALUE]...

  --model      a GGUF file, hf:OWNER/REPO[:FILE], or synthetic:tiny or synthetic:135m (random weights)
  --port       where the API and the cluster page listen
  --prefill    how many prefill workers to start
  --decode     how many decode workers to start
  --threads    each worker's own share of the cores; by default they are shared out
  --transport  auto, rdma, xgmi, cuda-ipc, ucx, shm, tcp, or a list in order of preference, such as rdma,tcp
  --config     a YAML file of settings for every service, which ranks below the options and the environment
  --set        a setting for every service, such as baton.engine.context=4096
  --prefill-set, --decode-set, --frontend-set
               a setting for that role only, which wins over --set

The GPUs are dealt out among the workers, unless baton.engine.devices chooses them.
'baton ROLE --help' lists the settings. The environment gives them too, as BATON_ENGINE_CONTEXT=4096 does.
JAVA_OPTS adds JVM flags. In a checkout, BATON_SKIP_BUILD=1 uses the jars as they are.
TEXT
}

refuse() {
  say "$* (see --help)"
  exit 2
}

# require_number WHAT VALUE LOWEST HIGHEST
require_number() {
  if [[ ! $2 =~ ^(0|[1-9][0-9]{0,5})$ ]] || (($2 < $3 || $2 > $4)); then
    refuse "$1 must be a whole number from $3 to $4, not '$2'"
  fi
}

# give_option FLAG SCOPE NAME=VALUE. A refusal leaves out the value, which may be a secret.
give_option() {
  local name=${3%%=*} form='^(baton|server|spring|logging|management)\.[^[:space:]]+$'
  [[ $3 == *=* ]] || refuse "$1 needs NAME=VALUE, such as baton.engine.context=4096"
  [[ $name =~ $form ]] || refuse "$1 needs a setting's full name, such as baton.engine.context, not '$name'"
  [[ $2 == all || $(key_of "$name") != baton.clustertoken ]] ||
    refuse "every service needs the same $name, so give it in BATON_CLUSTER_TOKEN or with --set"
  case $2:$name in
    all:*) ;;
    *:baton.config) refuse "the launcher takes one file for every service, so give it with --config" ;;
    frontend:baton.model | frontend:baton.model-name | frontend:baton.worker.* | frontend:baton.engine.* | frontend:baton.cache.* | frontend:baton.transfer.*)
      refuse "$name is a worker's setting, so $1 would do nothing"
      ;;
    prefill:* | decode:*)
      [[ ! $name =~ ^baton\.(api|discovery|routing)\. ]] || refuse "$name is the frontend's setting, so $1 would do nothing"
      ;;
  esac
  give "$2" "$3"
}

# Sets `prefill`, `decode` and `config`, the path of the settings file. Every other option gives a setting.
parse_options() {
  local flag value
  prefill=1 decode=1
  while (($# > 0)); do
    flag=${1%%=*}
    case $flag in
      -h | --help) usage && exit 0 ;;
      --model | --port | --prefill | --decode | --threads | --transport | --config) ;;
      --set | --prefill-set | --decode-set | --frontend-set) ;;
      *) refuse "unknown option '$flag'" ;;
    esac
    if [[ $1 == *=* ]]; then value=${1#*=}; else value=${2-} && shift; fi
    [[ -n $value && $value != --* ]] || refuse "$flag needs a value"
    take_option "$flag" "$value"
    shift
  done
  require_number --prefill "$prefill" 0 "$MAX_WORKERS_PER_ROLE"
  require_number --decode "$decode" 1 "$MAX_WORKERS_PER_ROLE"
  config=$(setting all baton.config)
  [[ $config != \~/* ]] || config=${HOME-}/${config#*/} # the shell leaves the ~ of --config=~/FILE
  [[ -z $config || (-f $config && -r $config) ]] || refuse "there is no settings file '$config' that this user can read"
}

# take_option FLAG VALUE
take_option() {
  local one='(rdma|xgmi|cuda-ipc|ucx|shm|tcp)'
  local transports="^(auto|$one(,$one)*)$"
  case $1 in
    --prefill) prefill=$2 ;;
    --decode) decode=$2 ;;
    --config) give all "baton.config=$2" ;;
    --model) give all "baton.model=$2" ;;
    --port) give frontend "server.port=$2" ;;
    --threads)
      require_number --threads "$2" 1 512
      give all "baton.engine.threads=$2"
      ;;
    --transport)
      [[ $2 =~ $transports ]] ||
        refuse "--transport must be auto, or a list of rdma, xgmi, cuda-ipc, ucx, shm and tcp, not '$2'"
      give all "baton.transfer.transport=$2"
      ;;
    --set) give_option "$1" all "$2" ;;
    *) give_option "$1" "$(echo "$1" | cut -d- -f3)" "$2" ;;
  esac
}
