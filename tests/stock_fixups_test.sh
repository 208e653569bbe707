#!/usr/bin/env bash
# A fault is followed through Linux's exception table: the load of GS, and FRED's ERETU.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh
. tests/replay_lib.sh

# edit_entry ADDRESS WORD CHANGE: adds to one of the three words of that instruction's entry in __ex_table.
edit_entry() {
  local offset size at words
  read -r size at offset < <(objdump -h "$STOCK" | awk '$2 == "__ex_table" { print "0x" $3, "0x" $4, "0x" $6 }')
  while read -ra words && ((at + words[0] != $1)); do
    at=$((at + 12))
  done < <(od -An -v -td4 -w12 -j "$offset" -N "$size" "$STOCK")
  ((${#words[@]})) || fail "the exception table has no entry for $1"
  AT=$(printf '%#x' $((at + 4 * $2)))
  put ".long $((words[$2] + $3))" 4
}
# expect_doubt ENTRY TEXT, of the last report.
expect_doubt() {
  expect_xpath "//entry[@name='$1']/obligation[@id='iret-fault'][@verdict='unknown'][contains(., \"$2\")]"
}
check_planted() {
  plant "$WORK/planted"
  run_xml "$1" check "$WORK/planted" "${@:2}"
}
GATE=asm_exc_general_protection

open_stock newest-cloud
seek asm_load_gs_index 'mov %edi,%gs'
load=$AT
eretu=$(("$(address_of asm_fred_exit_user)" + 23)) # after the fifteen POPs

# Both entries are gone.
edit_entry "$load" 0 1
edit_entry "$eretu" 0 1
check_planted 3
expect_doubt $GATE 'no plain fix-up'
expect_doubt asm_fred_entrypoint_kernel "does not send it to FRED's entry"

# They point elsewhere: at the load itself, which faults again, and into FRED's entry.
seek asm_load_gs_index swapgs swapgs swapgs
edit_entry "$load" 1 $((load - AT))
edit_entry "$eretu" 1 4
check_planted 3
expect_doubt $GATE "its fix-up is given the kernel's GS base"
expect_doubt asm_fred_entrypoint_kernel "does not send it to FRED's entry"

# Here the table names each handler by its address, and the fix-up lies outside its function.
open_stock 5.10-cloud
seek __static_call_text_end swapgs
remove
check_planted 3
expect_doubt $GATE "its fix-up is given the kernel's GS base"
expect_doubt asm_exc_segment_not_present "its fix-up is given the kernel's GS base"

# The gate no longer tests for the load, which only the table then shows.
seek error_entry 'cmpq \$0xffffffff'
put 'or $1, %eax'
check_planted 1 --replay
expect_xpath "//entry[@name='$GATE']/obligation[@id='iret-fault'][@verdict='refuted']"
expect_xpath "//obligation[@id='iret-fault']/counterexample[starts-with(@interrupts, 'asm_load_gs_index')]"
expect_output "without the kernel's GS base"
expect_replay "//counterexample[starts-with(@interrupts, 'asm_load_gs_index')]" confirmed 'of the load of GS'

run_xml 0 check "$STOCK"
expect_no_xpath "//assumption[@id='gs-loads']"
expect_xpath "//assumption[@id='fix-up-handler']/../assumption[@id='gs-load-callers']"
