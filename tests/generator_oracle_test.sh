#!/usr/bin/env bash
# The generator objects to a checker that proves everything, proves nothing or crashes.
. tests/lib.sh

# generate STATUS BODY OPTION...: tries a shell script in the place of exitproof.
generate() {
  printf '#!/bin/sh\n%s\n' "$2" >"$WORK/checker"
  chmod +x "$WORK/checker"
  expect_status "$1" "$BUILD/tests/generator/generator" "${@:3}" "$WORK/checker" "$WORK/programs"
}

# says VERDICT: a body that gives it to every obligation of both exits.
says() {
  local id exits='' obligations=''
  for id in "${ids[@]}"; do obligations+="<obligation id=\"$id\" verdict=\"$1\"/>"; done
  for id in sysretq iretq; do exits+="<exit instruction=\"$id\">$obligations</exit>"; done
  echo "echo '<exitproof>$exits</exitproof>' >report.xml"
}

ids=(equivalence single-step no-kernel-fault round-trip no-leak user-gs no-irq-window no-pending-work user-cr3
  buffers-cleared)

generate 1 "$(says proved)" --count 150 --runs 100 --brief
expect_output ' 0 right programs blamed'
for id in "${ids[@]}"; do
  grep -q "^false proof: .* $id@" "$OUT" || fail "no run violates $id"
done

# Shrinking keeps the fault, and the program is kept.
seed=$(grep -m 1 -oP '^false proof: seed \K\d+' "$OUT")
rm -r "$WORK/programs"
generate 1 "$(says proved)" --seed "$seed"
expect_output "^false proof: seed $seed:"
expect_output 'A run that violates'
grep -q 'fault:' "$WORK/programs/seed-$seed/kernel.s" || fail "the source was not kept"

generate 1 "$(says unknown); exit 3" --count 50 --runs 10
expect_output '^vacuous: less than a sixth of the programs were proved'

generate 1 'kill -SEGV $$' --brief
expect_output '^crash: seed 1:'

generate 0 'while :; do :; done' --seconds 1
expect_output '^time-out: seed 1:'
