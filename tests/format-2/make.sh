#!/usr/bin/env bash
# Writes this fixture with the binary of commit 3696bc5. Usage: make.sh PATH-TO-THAT-BINARY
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

# Drafts and fills the four documents of the run $1, each with a quote of every further argument.
write() {
  local run=$1 && shift
  for document in memory-input memory-report result review; do
    aas draft "$run" "$document"
    file=$runs/$run/${document/review/review-candidate}.md
    sed -E -i -e 's/\{\{TODO: .*50 to 250.*\}\}/A small agent that keeps notes in one file, and reads them on each turn/' \
      -e 's/\{\{TODO: one of.*\}\}/whole-system/' \
      -e 's/\{\{TODO: code-grounded.*\}\}/code-grounded/' \
      -e 's/\{\{TODO: (OBJ records|One line for each).*\}\}/- OBJ-1 — the notes./' \
      -e 's/\{\{TODO: .*\}\}/Nothing more./' "$file"
    for place in "$@"; do
      { echo && aas source quote "$run" "$place"; } >>"$file"
    done
  done
}

# A PDF of one page with these contents.
pdf() {
  local text=$'%PDF-1.4\n' table=$'0000000000 65535 f \n' number=0 object
  for object in '<< /Type /Catalog /Pages 2 0 R >>' '<< /Type /Pages /Kids [3 0 R] /Count 1 >>' \
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>' \
    "<< /Length ${#1} >>"$'\nstream\n'"$1"$'\nendstream' '<< /Type /Font /Subtype /Type1 /BaseFont /Courier >>'; do
    table+=$(printf '%010d 00000 n ' ${#text})$'\n'
    text+="$((++number)) 0 obj"$'\n'"$object"$'\nendobj\n'
  done
  printf '%sxref\n0 6\n%strailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n' "$text" "$table" ${#text}
}

mkdir -p "$folder"/{source/src,lab,base}
cd "$folder/source"
git init --quiet --initial-branch=main
git remote add origin https://github.com/example/notekeeper
printf 'def step(turn, notes):\n    notes.append(turn.summary)\n    return ask(notes)\n' >src/agent.py
commit

cd "$folder/lab"
git init --quiet --initial-branch=main
git remote add origin https://github.com/example/lab
cat >trial.ipynb <<'END'
{"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [
 {"cell_type": "code", "metadata": {}, "execution_count": 1, "source": ["print(len(notes), \"notes were kept\")"],
  "outputs": [{"output_type": "stream", "name": "stdout", "text": ["120 notes were kept\n"]}]}]}
END
commit
pdf 'BT /F1 10 Tf 72 700 Td (The agent keeps a note of every turn, and 10) Tj /F1 7 Tf 4 Ts (6) Tj /F1 10 Tf 0 Ts ( of them fit.) Tj ET' >../paper.pdf
echo '<!doctype html><title>Notes</title><p>Notes are <s>never</s> read on every turn.</p>' >../page.html

cd "$folder/base"
git init --quiet --initial-branch=main
aas init --seal
rm -r .claude .agents
echo 'seal: all' >aas.yaml

# A review of a repository and a notebook in a further one, and its revision.
run=$(start Notekeeper --git ../source)
aas source add "$run" lab --git ../lab
write "$run" src/agent.py:2 'lab/trial.ipynb#cell=1' && aas publish "$run"
commit
run=$(aas revise notekeeper.md)
sed -E -i 's/\{\{TODO: .*\}\}/Says more./' "$runs/$run/review-candidate.md"
printf '\nIt keeps every note.\n' >>"$runs/$run/review-candidate.md"
aas publish "$run"

# Reviews of a PDF and of a web page, and two that are withdrawn, one of them with its result.
run=$(start Paper --capture ../paper.pdf --label v1 --identity https://arxiv.org/abs/2603.00001v1)
write "$run" paper.pdf:1 && aas publish "$run"
run=$(start Page --capture ../page.html --text --label v1 --identity https://example.org/page)
write "$run" page.html:1 && aas publish "$run"
for system in Gone Purged; do
  run=$(start "$system" --git ../source --identity "https://github.com/example/${system,}")
  write "$run" src/agent.py:2 && aas publish "$run"
done
commit
aas withdraw gone.md --reason 'It was wrong.'
aas withdraw purged.md --purge --reason 'It held a secret.'
commit
mkdir ../committed && git archive HEAD | tar -x -C ../committed

# A batch whose first unit is running in an open workspace.
{ echo units: && printf '  - {id: %s, system: %s, git: ../source}\n' a a b b; } >../plan.yaml
aas batch create march --plan ../plan.yaml
aas workspace add one --agent agent-one
aas workspace lease acquire one --type port --key 8080
(cd ../base-one && write "$(aas batch claim march --agent agent-one)" src/agent.py:2)
aas batch sync march

# A run on the PDF that is ready to publish.
write "$(start Ready --capture ../paper.pdf --label v1 --identity https://example.org/ready)" paper.pdf:1

mkdir ../local && cp ../paper.pdf ../page.html ../local
install -D -m 644 ../lab/trial.ipynb ../local/lab/trial.ipynb
for worktree in base base-one; do
  git -C "../$worktree" ls-files --modified --others | sed "s|^|$worktree/|" | (cd .. && xargs cp --parents -t local)
done

cd "$folder"
find local -type f -exec sed -E -i -e "s|$folder|@FOLDER@|g" \
  -e 's/("previous_sha256":")[0-9a-f]+/\1@PREVIOUS_SHA256@/' \
  -e '/"(machine_id|workspace_instance_id)"/s/[0-9a-f]{6,}/machine/' {} +
sed -E -i 's/[0-9a-f]{64}/@PREVIOUS_SHA256@/' local/base/kb/reports/state/agentic-system-batches/march/newest.json
find committed local -depth -name '.*' -execdir bash -c 'mv "$1" "dot-${1#./.}"' - {} \;
rm -rf "${fixture:?}"/{committed,local}
mv committed local "$fixture"
