#!/usr/bin/env bash
# Exits that differ only in the tests that pick them share their questions to the solver.
. tests/lib.sh
printf '[machine]\nstar = 0x0023001000000000\nfmask = 0x47700\n[entry syscall_entry]\n' >"$WORK/profile"

# check_with STATUS EXITS FLAG...
check_with() {
  build_kernel "$WORK/kernel" tests/kernels/many_exits.S -DEXITS="$2" "${@:3}"
  run "$1" check "$WORK/kernel" --profile "$WORK/profile" --smt2 "$WORK/queries-$1-$2"
}
proofs() { grep -l ':status unsat' "$WORK/queries-0-$1"/* | wc -l; }

check_with 0 24
check_with 0 48
expect_output 'exits: 49 proved'
expect_equal "$(proofs 48)" "$(proofs 24)"
check_with 1 24 -DFAULTY
expect_output 'exits: 24 proved, 1 refuted'
check_with 2 500
expect_error 'syscall_entry leads to more exits than the limit of 500'
