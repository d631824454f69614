#!/bin/sh
# A stand-in for an agent. Usage: agent.sh DESK
#
# It lists its launches in DESK/launches. If DESK has a file `before-JOB` or `after-JOB`, that is run
# round the job, with this script's variables.
desk=$1
value() { sed -n "s/^  \"$1\": \"\{0,1\}\([^\",]*\).*/\1/p" "$AAS_JOB"; }
job=$(value job) attempt=$(value attempt) run=$(value run_id)
echo "$job" >>"$desk/launches"
cat >"$desk/prompt-$job"

edit() { sed "$2" "$1" >edited && mv edited "$1"; }

write() {
  edit "$1" '
    s/{{TODO: 50 to 250.*}}/A small agent that keeps notes in one file, and reads them on each turn/
    s/{{TODO: one of.*}}/whole-system/
    s/{{TODO: code-grounded.*}}/code-grounded/
    s/{{TODO: OBJ records.*}}/- OBJ-1 — the notes./
    s/{{TODO: One line for each.*}}/- OBJ-1 — the notes./
    s/{{TODO: .*}}/Nothing more./
    s/assessment: uninspected/assessment: not-determinable/'
  { echo; aas source quote "$run" src/agent.py:2; } >>"$1"
}

# A passage that cites, and that no author wrote, is a control.
judge() {
  sed -n 's/^      "id": "\(.*\)",$/\1/p; s/^      "text": "\([^\\]*\).*",$/\1/p; /^  "records"/q' packet.json |
    while read -r id && read -r text; do
      echo "- passage: $id"
      echo '  at: ["src/agent.py:2"]'
      echo '  reason: It only appends.'
      case $text in
      *erased*) printf '  verdict: wrong\n  words: erased\n' ;;
      *guessed*) echo '  verdict: unshown' ;;
      *.py*) grep -qF -- "$text" "$desk"/*.md && echo '  verdict: supported' || echo '  verdict: unshown' ;;
      *) echo '  verdict: supported' ;;
      esac
    done >verdicts.json
}

# shellcheck source=/dev/null
hook() { if [ -f "$desk/$1-$job" ]; then . "$desk/$1-$job"; fi; }

export attempt
hook before
case $job in
memory-input | memory-report) write "$job.md" ;;
result) write result.md && cat "$desk/claims" >>result.md ;;
review) write review-candidate.md ;;
audit) judge ;;
correct) edit result.md 's/erased/kept/' ;;
esac
hook after

for name in result.md review-candidate.md; do
  if [ -f $name ]; then tr -d '`' <$name >"$desk/$run-$name"; fi
done
