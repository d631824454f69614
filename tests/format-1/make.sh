#!/usr/bin/env bash
# Writes this fixture with the binary of commit 91b9005. Usage: make.sh PATH-TO-THAT-BINARY
set -euo pipefail
released=$(realpath "$1")
fixture=$(realpath "$(dirname "$0")")
folder=$(realpath "$(mktemp -d)")
trap 'rm -rf "$folder"' EXIT

# As in tests/cli/support.rs, so that the test's commits get the same IDs.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_ALLOW_PROTOCOL=file
for role in AUTHOR COMMITTER; do
  export "GIT_${role}_NAME=Test" "GIT_${role}_EMAIL=test@example.invalid" "GIT_${role}_DATE=2026-03-14T12:00:00Z"
done

runs=kb/reports/state/agentic-system-analysis
aas() { "$released" "$@"; }
start() { aas start --date=2026-03-14 "$@"; }
commit() { git add --all && git commit --quiet --message=change; }

# Drafts and fills the four documents of the run $1, each with a quote of the lines $2.
write() {
  for document in memory-input memory-report result review; do
    aas draft "$1" "$document"
    file=$runs/$1/${document/review/review-candidate}.md
    sed -E -i -e 's/\{\{TODO: .*50 to 250.*\}\}/A small agent that keeps notes in one file, and reads them on each turn/' \
      -e 's/\{\{TODO: one of.*\}\}/whole-system/' \
      -e "s/\{\{TODO: code-grounded.*\}\}/${3:-code-grounded}/" \
      -e 's/\{\{TODO: (OBJ records|One line for each).*\}\}/- OBJ-1 — the notes./' \
      -e 's/\{\{TODO: .*\}\}/Nothing more./' "$file"
    { echo && aas source quote "$1" "$2"; } >>"$file"
  done
}

mkdir -p "$folder"/{source/src,base}
cd "$folder/source"
git init --quiet --initial-branch=main
git remote add origin https://github.com/example/notekeeper
printf 'def step(turn, notes):\n    notes.append(turn.summary)\n    return ask(notes)\n' >src/agent.py
commit
printf '# A paper\n\nThe agent keeps a note of every turn.\n' >../paper.md

cd "$folder/base"
git init --quiet --initial-branch=main
aas init
rm -r .claude .agents
echo 'gates: {requirements: [{variable: count.quotes, operator: ">=", required: 1}]}' >aas.yaml

# A review that replaced another, a review of a capture, a blocked result and a failed run.
for _ in first second; do
  run=$(start Notekeeper --git ../source) && write "$run" src/agent.py:2 && aas publish "$run"
done
run=$(start Paper --capture ../paper.md --label v1 --identity https://example.org/paper)
write "$run" paper.md:3 doc-grounded && aas publish "$run"
run=$(start Closed)
aas draft "$run" result --disposition blocked --reason 'The source is not public.' && aas publish "$run"
aas fail "$(start Dropped --git ../source)" --reason 'No longer wanted.'
commit
mkdir ../committed && git archive HEAD | tar -x -C ../committed

# A batch whose first unit failed in a workspace that is now closed, and whose second is running in an open one.
{ echo units: && printf '  - {id: %s, system: %s, git: ../source}\n' a a b b c c; } >../plan.yaml
aas batch create march --plan ../plan.yaml
aas workspace add old --agent agent-old
aas -C ../base-old fail "$(aas -C ../base-old batch claim march --agent agent-old)" --reason 'Out of time.'
aas workspace close old
aas workspace add one --agent agent-one
aas workspace checkpoint one
aas workspace lease acquire one --type port --key 8080
aas workspace hook request one --phase setup --command-ref seed
(cd ../base-one && write "$(aas batch claim march --agent agent-one)" src/agent.py:2)
aas batch sync march

# A run that is ready to publish, and one whose publication fails just after its commit point.
write "$(start Ready --git ../source)" src/agent.py:2
run=$(start Notekeeper --git ../source) && write "$run" src/agent.py:2
renames=rename,renameat,renameat2
strace -f -o /dev/null -P "$PWD/$runs/$run/run-state.md" -e "inject=$renames:error=EIO" "$released" publish "$run" ||
  [[ $? -eq 3 ]]

mkdir ../local && cp ../paper.md ../local
for worktree in base base-one; do
  git -C "../$worktree" ls-files --modified --others | sed "s|^|$worktree/|" | (cd .. && xargs cp --parents -t local)
done

cd "$folder"
find local -type f -exec sed -E -i -e "s|$folder|@FOLDER@|g" \
  -e 's/("previous_sha256":")[0-9a-f]+/\1@PREVIOUS_SHA256@/' \
  -e '/"(machine_id|workspace_instance_id)"/s/[0-9a-f]{6,}/machine/' {} +
find committed local -depth -name '.*' -execdir bash -c 'mv "$1" "dot-${1#./.}"' - {} \;
rm -rf "${fixture:?}"/{committed,local}
mv committed local "$fixture"
