#!/usr/bin/env bash
# Faults on the hard paths of Debian's kernel: NMI and its like, a faulting IRETQ, and espfix.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh
. tests/replay_lib.sh

# expect_gate_refuted ENTRY OBLIGATION FINDING, of the last report.
expect_gate_refuted() {
  FOUND="//entry[@name='$1']/obligation[@id='$2'][@verdict='refuted']/counterexample[contains(finding, \"$3\")]"
  expect_xpath "$FOUND"
}
# These obligations need every entry, so faults that do not hide each other share a run.
check_planted() {
  plant "$WORK/planted"
  run_xml 1 check "$WORK/planted" "$@"
}

open_stock 6.12

seek paranoid_entry rdmsr swapgs
remove
seek error_entry swapgs swapgs swapgs 'mov %rax,%cr3'
remove
check_planted --replay
expect_xpath "//entry[@name='asm_exc_nmi']/obligation[@id='nmi-safe'][@verdict='refuted']"
expect_gate_refuted asm_exc_debug nmi-safe "without the kernel's GS base"
expect_xpath "${FOUND}[starts-with(@interrupts, 'entry_SYS')]/feature[@name='FSGSBASE'][@enabled='false']"
expect_replay "$FOUND" confirmed 'found gs-base = 0x7f0000000000'
expect_gate_refuted asm_exc_segment_not_present iret-fault "user's page tables"
expect_xpath "${FOUND}[@interrupts='native_irq_return_iret']"
expect_replay "$FOUND" confirmed 'found cr3 = 0x141000'

seek paranoid_entry 'mov %rax,%cr3'
remove
seek error_entry swapgs swapgs swapgs
remove
check_planted
expect_gate_refuted asm_exc_debug nmi-safe "user's page tables"
expect_gate_refuted asm_exc_segment_not_present iret-fault "without the kernel's GS base"
# On the espfix stack the fault arrives as #DF.
expect_gate_refuted asm_exc_double_fault iret-fault "user's page tables"

seek paranoid_exit swapgs
remove
seek nmi_restore 'pop %r15'
put 'pop %r14'
check_planted
expect_gate_refuted asm_exc_debug nmi-safe 'another GS base'
expect_gate_refuted asm_exc_nmi nmi-safe 'another r15'
expect_xpath "//entry[@name='asm_exc_general_protection']/obligation[@id='iret-fault'][@verdict='proved']"

# The NMI's exit stores into the word that holds the user's RSP during SYSCALL's first instructions.
seek entry_SYSCALL_64 'mov %rsp,%gs:'
scratch=${TEXT##* }
seek end_repeat_nmi 'mov \$0x48,%ecx'
put "mov %rax, %gs:$scratch" 16
check_planted --replay
expect_gate_refuted asm_exc_nmi nmi-safe 'has yet to read'
expect_replay "$FOUND" confirmed 'where 0x7fffffffd000 had been stored'

seek restore_regs_and_return_to_kernel 'testb \$0x4' jne
remove
expect_refuted iretq no-leak
expect_output 'on a 16-bit stack segment'

# #DF cannot push its frame on the espfix stack. A record of def_idts has 24 bytes: the vector first, the IST ninth.
record=$(address_of def_idts)
until objdump -s --start-address="$record" --stop-address="$(printf %#x $((record + 4)))" "$STOCK" | grep -q ' 08000000 '; do
  record=$(printf %#x $((record + 24)))
  ((record - $(address_of def_idts) < 32 * 24)) || fail 'def_idts has no record of #DF'
done
EDITS=("$(printf %#x $((record + 8)))=00")
plant "$WORK/planted"
run_xml 3 check "$WORK/planted"
expect_xpath "//entry[@name='asm_exc_double_fault']/obligation[@id='iret-fault'][@verdict='unknown']"
expect_output 'give its gate an IST'
