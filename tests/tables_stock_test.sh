#!/usr/bin/env bash
# The IDT of each of Debian's kernels is read without a doubt, and follows what is planted in one.
. tests/lib.sh
. tests/stock_lib.sh

for version in 6.1 6.1-cloud 6.1-rt 6.12 6.12-cloud 6.12-rt; do
  expect_status 0 "$TOOLS/tables" "$(stock_kernel $version)"
  expect_no_output '^doubt'
  expect_equal "$(awk '$1 == "gate" { print $2 }' "$OUT" | uniq | xargs)" "$(seq 0 255 | xargs)"
  expect_output '^gate 2 asm_exc_nmi interrupt dpl 0 ist 2 '
  expect_output '^gate 128 (asm_int80_emulation|entry_INT80_compat) interrupt dpl 3 ist 0 '
  expect_output '^gate 243 asm_sysvec_hyperv_callback '
done

open_stock 6.12
read_planted() {
  plant "$WORK/planted"
  expect_status 0 "$TOOLS/tables" "$WORK/planted"
}

# The first record of def_idts is vector 0's. Its ninth byte holds the IST, and its tenth the type and the DPL.
EDITS=("$(printf %#x $(($(address_of def_idts) + 8)))=03ef")
read_planted
expect_output '^gate 0 asm_exc_divide_error trap dpl 3 ist 3 '
expect_no_output '^doubt'

seek do_sys_poll 'sub .*%rsp'
put "movb \$0xee, $(address_of idt_table) + 5" 8
read_planted
expect_output '^doubt: do_sys_poll\+0x[0-9a-f]+ refers to the IDT, and was not run$'

seek trap_init call call
put ".byte 0xe8; .long $(($(address_of set_intr_gate) - AT - 5))"
read_planted
expect_output '^doubt: trap_init\+0x[0-9a-f]+ calls a function that writes the IDT, and was not run$'

# Where none of the reader's steps loads a table, the kernel is not taken to have none.
for step in idt_setup_{early_handler,early_traps,apic_and_irq_gates}; do
  seek "$step" endbr64
  put ret
done
read_planted
expect_output '^doubt: [a-z0-9_+]+ loads an IDT, and was not run$'
