#!/usr/bin/env bash
# --smt2 and --cross-check: cvc5 decides the shipped policies' queries as Z3 does.
. tests/lib.sh

for policy in spec/policies/*.policy; do
  status=0
  "$EXITPROOF" prove "$policy" >"$WORK/plain" || status=$?
  ((status <= 1)) || fail "$policy has no definite verdict"
  run "$status" prove "$policy" --cross-check
  expect_no_output 'cvc5 (gave|failed|says)'
done

# The saved queries are the same in every run, and a strict reader gives each the status that it states.
complete=spec/policies/complete.policy
run 0 prove "$complete" --smt2 "$WORK/first"
run 0 prove "$complete" --smt2 "$WORK/second"
diff -r "$WORK/first" "$WORK/second" || fail "the saved queries differ between runs"
for answer in sat unsat; do
  grep -rq ":status $answer" "$WORK/first" || fail "no $answer query was saved"
done
for query in "$WORK"/first/*.smt2; do
  expect_equal "(set-info :status $(cvc5 --strict-parsing "$query"))" "$(head -n 1 "$query")"
done

touch "$WORK/file"
run 2 prove "$complete" --smt2 "$WORK/file"
expect_error "$WORK/file"

mkdir "$WORK/bin"
expect_status 2 env PATH="$WORK/bin" "$EXITPROOF" prove "$complete" --cross-check
expect_error cvc5

# with_second_solver SHELL_COMMAND MESSAGE: a cvc5 that does this leaves a sound policy unknown.
with_second_solver() {
  printf '#!/bin/sh\n%s\n' "$1" >"$WORK/bin/cvc5"
  chmod +x "$WORK/bin/cvc5"
  expect_status 3 env PATH="$WORK/bin:$PATH" "$EXITPROOF" prove "$complete" --cross-check --timeout 1
  expect_output "$2"
}
with_second_solver 'echo sat' 'the solvers disagree'
with_second_solver 'echo unsat; exit 1' 'cvc5 failed with status 1'
# One query that hangs is enough, and each costs its whole limit.
with_second_solver "mkdir $WORK/hung 2>/dev/null && exec sleep 60; exec $(command -v cvc5) \"\$@\"" \
  'cvc5 gave no answer in 1 s'
