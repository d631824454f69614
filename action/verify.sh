#!/usr/bin/env bash
# The action's second step: verifies with annotations, and writes what changed to the job's summary.
set -euo pipefail

# A misspelt switch must not turn a check off in silence.
is_on() {
  case $2 in
    true) return 0 ;;
    false) return 1 ;;
  esac
  echo "::error title=aas::the input \`$1\` must be true or false"
  exit 2
}

# The push that creates a branch gives a commit of zeros as what came before it.
since=$AAS_SINCE
if [[ $since =~ ^0+$ ]]; then since=; fi

options=(--format=github "--shard=$AAS_SHARD")
if [[ -n $since ]]; then options+=("--since=$since"); fi
if is_on strict "$AAS_STRICT"; then options+=(--strict); fi
if is_on fetch "$AAS_FETCH"; then
  options+=(--fetch)
  if [[ -n $since ]]; then options+=(--require-sources=changed); fi
fi

verify_status=0
aas -C "$AAS_DIRECTORY" verify "${options[@]}" || verify_status=$?

# A reviewer needs the changes most when verifying fails. Of several jobs, the first writes them.
changes_status=0
if [[ -n $since && $AAS_SHARD == 1/* ]]; then
  aas -C "$AAS_DIRECTORY" changes "--since=$since" --format=markdown >>"$GITHUB_STEP_SUMMARY" || changes_status=$?
fi

exit $((verify_status ? verify_status : changes_status))
