# shellcheck shell=bash
# The settings that the launcher was given, and which of them each role gets.

# One entry a setting, by index, in the order given. A scope is a role, "all", or "file" for what --config gives.
given_scopes=()
given_keys=()
given_pairs=()

# key_of NAME[=VALUE]: what all the spellings of a name have in common, as kv-type, kvType and kv_type do.
key_of() { printf '%s' "${1%%=*}" | tr '[:upper:]' '[:lower:]' | tr -d '_-'; }

# give SCOPE NAME=VALUE
give() {
  given_scopes+=("$1")
  given_keys+=("$(key_of "$2")")
  given_pairs+=("$2")
}

# last_given SCOPE NAME: prints its index, or fails.
last_given() {
  local key i
  key=$(key_of "$2")
  for ((i = ${#given_keys[@]} - 1; i >= 0; i--)); do
    if [[ ${given_scopes[i]} == "$1" && ${given_keys[i]} == "$key" ]]; then echo "$i" && return; fi
  done
  return 1
}

# winner ROLE NAME: prints the index of the entry that holds for the role, or fails.
winner() { last_given "$1" "$2" || last_given all "$2"; }

# setting ROLE NAME: its value from the command line, or else from the environment under either spelling, or the file.
setting() {
  local i spaced joined filed=''
  if i=$(winner "$1" "$2"); then
    printf '%s' "${given_pairs[i]#*=}"
    return
  fi
  if i=$(last_given file "$2"); then filed=${given_pairs[i]#*=}; fi
  spaced=$(echo "$2" | tr '[:lower:].-' '[:upper:]__')
  joined=$(echo "${2//-/}" | tr '[:lower:].' '[:upper:]_')
  printf '%s' "${!joined:-${!spaced:-$filed}}"
}

# Succeeds if the frontend will ask its clients for a key.
has_keys() {
  [[ -n $(setting frontend baton.api.keys)${!BATON_API_TENANTS_*} || ${given_keys[*]-} == *baton.api.tenants* ]]
}

# collect_arguments ROLE NAME=VALUE...: sets `arguments` to these, and to the role's other settings. Each name comes
# once, because Spring would join the values of a repeated one with commas.
collect_arguments() {
  local role=$1 taken=' ' pair i
  shift
  arguments=()
  for pair; do
    arguments+=("--$pair")
    taken+="$(key_of "$pair") "
  done
  for ((i = 0; i < ${#given_keys[@]}; i++)); do
    if [[ $taken != *" ${given_keys[i]} "* && $(winner "$role" "${given_keys[i]}") == "$i" ]]; then
      arguments+=("--${given_pairs[i]}")
    fi
  done
}
