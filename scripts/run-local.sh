#!/usr/bin/env bash
# Runs a whole cluster on this machine, in the foreground. Written for bash 3.2, which macOS ships.
set -euo pipefail

START_LIMIT_SECONDS=1800

# What the launcher itself acts on, and so must look up in the file of --config.
FILE_SETTINGS=(server.address server.port baton.api.keys baton.api.tenants baton.cluster-token baton.model
  baton.tls.directory baton.tls.bundle baton.discovery.urls baton.discovery.dns baton.discovery.min-workers
  baton.engine.devices baton.worker.id baton.worker.bind-address baton.worker.port baton.worker.transfer-port)

# This folder is scripts/ in a checkout, and bin/ in the release archive. Either may be behind a link.
self=${BASH_SOURCE[0]}
while [[ -L $self ]]; do
  target=$(readlink "$self")
  if [[ $target == /* ]]; then self=$target; else self=$(dirname "$self")/$target; fi
done
bin=$(CDPATH='' cd "$(dirname "$self")" && pwd)
root=${bin%/*}
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

# shellcheck source=scripts/lib/settings.sh
source "$bin/lib/settings.sh"
# shellcheck source=scripts/lib/options.sh
source "$bin/lib/options.sh"
# shellcheck source=scripts/lib/gpus.sh
source "$bin/lib/gpus.sh"

say() { echo "run-local: $*" >&2; }

die() {
  say "$*"
  exit 1
}

# check_model ROLE
check_model() {
  local source
  source=$(setting "$1" baton.model)
  case $source in
    '' | hf:* | synthetic:*) ;;
    *) [[ -f $source ]] || die "there is no model file '$source'. Give a GGUF file, hf:OWNER/REPO[:FILE] or synthetic:tiny." ;;
  esac
}

check_java() {
  local major
  major=$("$java" -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p') || true
  ((${major:-0} >= 17)) || die "'$java' is not Java 17 or later. Install one, or set JAVA_HOME."
}

# reachable_at BIND_ADDRESS: where a client on this machine finds such a server.
reachable_at() {
  case $1 in
    '' | 0.0.0.0 | ::) echo 127.0.0.1 ;;
    *) echo "$1" ;;
  esac
}

address_of() { if [[ $1 == *:* ]]; then echo "[$1]:$2"; else echo "$1:$2"; fi; }

listening() { (exec 3<>"/dev/tcp/$1/$2") 2>/dev/null; }

build_if_stale() {
  local role jar jars=() stale=''
  [[ -f $root/pom.xml && ${BATON_SKIP_BUILD-} != 1 ]] || return 0
  for role in prefill decode frontend; do
    jar=$root/$role-service/target/$role-service.jar
    jars+=("$jar")
    if [[ ! -f $jar || -n $(find "$root"/{,*-lib/,"$role"-service/}pom.xml "$root"/{*-lib,"$role"-service}/src/main \
      -newer "$jar" 2>/dev/null) ]]; then stale=1; fi
  done
  [[ -n $stale ]] || return 0
  command -v mvn >/dev/null || die "the services need building, and mvn is not on PATH. Install Maven 3.8 or later."
  say "building the services"
  run_step mvn -B -q -f "$root/pom.xml" -pl prefill-service,decode-service,frontend-service -am \
    -Dmaven.test.skip=true -Dspotless.check.skip=true package >&2 || die "the build failed"
  touch "${jars[@]}" # Maven leaves alone a jar that the change does not concern
}

read_config() {
  local line
  run_step "$bin/baton" file-values "$config" "${FILE_SETTINGS[@]}" >"$scratch/values" || die "'$config' is not usable"
  while IFS= read -r line; do
    # JAVA_OPTS can make the JVM print lines of its own.
    [[ " ${FILE_SETTINGS[*]} " != *" ${line%%=*} "* ]] || give file "$line"
  done <"$scratch/values"
}

# Sets `host` and `port`.
check_settings() {
  local role
  port=$(setting frontend server.port)
  require_number --port "${port:=8000}" 1 65535
  for role in $worker_roles; do check_model "$role"; done
  host=$(reachable_at "$(setting frontend server.address)")
  ! listening "$host" "$port" || die "port $port is in use. Stop what listens there, or choose another with --port."
}

# The workers would do this themselves, but with a progress bar torn by the log's prefixes, and with a checksum that
# is many times slower without the optimising compiler.
fetch_models() {
  local role source fetched=synthetic: elsewhere=''
  if [[ "${JAVA_OPTS-} ${!SPRING_*}" =~ baton.model|SPRING_ || ${given_keys[*]-} == *spring.config* ]]; then elsewhere=1; fi
  for role in $worker_roles; do
    source=$(setting "$role" baton.model)
    # With no model in sight, one of Spring's other sources may name one.
    [[ -n $source || -z $elsewhere ]] || continue
    [[ $source != synthetic:* && $source != "$fetched" ]] || continue
    run_step "$bin/baton" fetch "$source" >/dev/null || die "the model is not usable"
    fetched=$source
  done
}

# Sets `gpus` to those that can be dealt out, and `takers` to the number of workers whose devices the user left open.
find_gpus() {
  local role devices claimed=''
  gpus=() takers=0 dealt=0
  for role in $worker_roles; do
    devices=$(setting "$role" baton.engine.devices)
    if [[ -n $devices ]]; then claimed+=,$devices; else takers=$((takers + ${!role})); fi
  done
  ((takers > 0)) || return 0
  if run_step "$bin/baton" gpus >"$scratch/gpus"; then
    read -ra gpus <<<"$(free_gpus "$claimed" <"$scratch/gpus")"
  else
    say "the GPUs could not be listed, so each worker will use all that it finds"
  fi
}

# Hyper-threads share a core's vector units, so they add nothing to a model's speed.
count_cores() {
  local usable physical
  usable=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
  physical=$(sysctl -n hw.physicalcpu 2>/dev/null || lscpu -p=core,socket 2>/dev/null | sort -u | grep -vc '^#') || true
  echo $((${physical:-0} > 0 && ${physical:-0} < usable ? physical : usable))
}

# Sets `worker_port`. The frontend starts beside the workers and needs their ports now, so they cannot be left to
# the kernel. The range is below those that it gives to outgoing connections.
pick_worker_port() {
  local tries
  for ((tries = 0; tries < 100; tries++)); do
    worker_port=$((20000 + RANDOM % 12000))
    if [[ $worker_port != "$port" && "${addresses[*]-} " != *":$worker_port "* ]] && ! listening "$worker_host" "$worker_port"; then
      return
    fi
  done
  die "found no free port for a worker"
}

# listed_port ROLE: prints the role's usual port if it is free and the file lists it, as the sample does, and else 0.
# The frontend would otherwise show that address as a worker that is unreachable.
listed_port() {
  local usual=8200
  [[ $1 == decode ]] || usual=8100
  if [[ -n $config && $usual != "$port" && $(setting frontend baton.discovery.urls) == *"//$(address_of "$worker_host" $usual)"* ]] &&
    ! listening "$worker_host" $usual; then echo $usual; else echo 0; fi
}

# series_port ROLE NUMBER NAME: prints the worker's port, or 0 for any. Workers cannot share one, so a given port
# starts a series: of one role's workers if it was given for that role, and else of all.
series_port() {
  local first earlier=${#names[@]}
  first=$(setting "$1" "$3")
  require_number "$3" "${first:=0}" 0 65535
  if last_given "$1" "$3" >/dev/null; then earlier=$(($2 - 1)); fi
  echo $((first > 0 ? first + 2 * earlier : 0))
}

# start_worker ROLE NUMBER
start_worker() {
  local id transfer_port share='' own=()
  worker_host=$(reachable_at "$(setting "$1" baton.worker.bind-address)")
  worker_port=$(series_port "$1" "$2" baton.worker.port)
  transfer_port=$(series_port "$1" "$2" baton.worker.transfer-port)
  ((worker_port > 0 || $2 > 1)) || worker_port=$(listed_port "$1")
  ((worker_port > 0)) || pick_worker_port
  addresses+=("$(address_of "$worker_host" "$worker_port")")

  id=$(setting "$1" baton.worker.id)
  own=("baton.worker.id=${id:+$id-}$1-$2" "baton.worker.port=$worker_port" "baton.worker.transfer-port=$transfer_port")
  if [[ -z $(setting "$1" baton.engine.devices) ]]; then
    share=$(gpu_share "$dealt" "$takers" ${gpus[@]+"${gpus[@]}"})
    dealt=$((dealt + 1))
  fi
  collect_arguments "$1" "${own[@]}"
  # Not as the settings themselves, which would beat those in a file of the user's.
  start_service "$1-$2" env -u SERVER_PORT -u SERVER_ADDRESS "BATON_GPU_SHARE=$share" "BATON_THREAD_SHARE=$threads" \
    "$bin/baton" "$1" "${arguments[@]}"
}

# Prints the setting by which the frontend finds the launcher's workers, beside any of the user's. A list on the command
# line hides the file's. So with a file they go into `dns`, which takes addresses too, and its `urls` can still reload.
discovery() {
  local name=baton.discovery.urls prefix=http:// list address
  [[ -z $config ]] || name=baton.discovery.dns prefix=''
  list=$(setting frontend "$name")
  for address in "${addresses[@]}"; do list=${list:+$list,}$prefix$address; done
  echo "$name=$list"
}

# Only the optimising compiler uses the processor's AES instructions. And on a GPU the cores are free, and a step is so
# short that sampling needs it.
needs_optimising() {
  [[ -z $(setting decode baton.tls.directory)$(setting decode baton.tls.bundle) ]] || return 0
  case $(setting decode baton.engine.devices) in
    none) return 1 ;;
    '') ((${#gpus[@]} > 0)) ;;
  esac
}

start_cluster() {
  local workers=$((prefill + decode)) n min_workers
  threads=$(($(count_cores) / workers))
  ((threads > 0)) || threads=1
  # In the environment, because a command line is open to every user of the machine.
  if [[ -z $(setting all baton.cluster-token) ]]; then
    BATON_CLUSTER_TOKEN=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
    export BATON_CLUSTER_TOKEN
  fi
  needs_optimising || export BATON_QUICK_START=1

  addresses=()
  for ((n = 1; n <= prefill; n++)); do start_worker prefill "$n"; done
  for ((n = 1; n <= decode; n++)); do start_worker decode "$n"; done
  min_workers=$(setting frontend baton.discovery.min-workers)
  collect_arguments frontend "server.port=$port" "$(discovery)" "baton.discovery.min-workers=${min_workers:-$workers}"
  start_service frontend env "RUN_LOCAL_REPORT=$scratch/report" "$bin/baton" frontend "${arguments[@]}"
}

# The frontend writes the report once the cluster is healthy. LauncherReport.java has its form.
await_healthy() {
  local deadline=$((SECONDS + START_LIMIT_SECONDS))
  until [[ -f $scratch/report ]]; do
    if reap_one; then
      stop_all
      say "$ended could not start (exit status $ended_status). It said:"
      cat "$scratch/$ended.last" >&2
      exit 1
    fi
    ((SECONDS < deadline)) || die "the cluster was not healthy after $START_LIMIT_SECONDS s"
    sleep 0.25
  done
}

reported() { sed -n "s/^$1 //p" "$scratch/report"; }

announce() {
  local url name authorization='' verdict='Baton is ready. '
  url=$(reported scheme)://$(address_of "$host" "$port")
  name=$(reported model | sed -n "s/'/\\\\u0027/g; 1p")
  [[ -z $(reported unpaired) ]] || verdict="Baton runs, but these workers cannot pair, so no KV moves to or from them:
$(reported unpaired | sed 's/^/  /')
Make that field equal, and start again. Until then, a decode worker without a partner reads prompts itself.

"
  # shellcheck disable=SC2016 # for the user's shell to expand, so that the key stays out of logs
  ! has_keys || authorization=' -H "Authorization: Bearer $BATON_API_KEY"'
  cat <<TEXT

${verdict}The cluster page is at $url/ and Ctrl-C stops everything. Try:

curl -N $url/v1/chat/completions$authorization -H 'Content-Type: application/json' -d '{${name:+"\"model\": $name, "}"messages": [{"role": "user", "content": "Why is the sky blue?"}], "max_tokens": 100, "stream": true}'

TEXT
}

supervise() {
  while :; do
    while reap_one; do
      [[ $ended != frontend ]] || die "the frontend ended (exit status $ended_status)"
      say "$ended ended (exit status $ended_status); the rest carry on"
    done
    sleep 0.5
  done
}

parse_options "$@"
if ((prefill > 0)); then worker_roles='prefill decode'; else worker_roles=decode; fi
# Reading a file takes the jars, which may need building. Without one, a mistake is refused at once.
[[ -n $config ]] || check_settings
check_java

# shellcheck source=scripts/lib/children.sh
source "$bin/lib/children.sh"
build_if_stale
if [[ -n $config ]]; then
  read_config
  check_settings
fi
run_step "$bin/install-llama.sh" >"$scratch/llama-home" || die "llama.cpp could not be installed"
LLAMA_HOME=$(<"$scratch/llama-home")
export LLAMA_HOME
fetch_models
find_gpus
start_cluster
await_healthy
announce
supervise
