#!/usr/bin/env bash
# cvc5 decides the queries about a stock kernel as Z3 does, and --smt2 saves them as standard SMT-LIB.
. tests/lib.sh

kernel=$(stock_kernel 6.12-cloud)
run_xml 0 check "$kernel" --cross-check --smt2 "$WORK/queries"
for answer in sat unsat; do
  query=$(grep -rl ":status $answer)" "$WORK/queries" | sed -n 1p) || fail "no $answer query was saved"
  expect_equal "$(cvc5 --strict-parsing "$query")" $answer
done

# A second solver that disagrees takes the proof away.
mkdir "$WORK/bin"
printf '#!/bin/sh\necho sat\n' >"$WORK/bin/cvc5"
chmod +x "$WORK/bin/cvc5"
PATH=$WORK/bin:$PATH run_xml 3 check "$kernel" --cross-check --entry entry_SYSCALL_64
expect_xpath "//exit[@instruction='sysretq'][@verdict='unknown']//reason[contains(., 'the solvers disagree')]"
