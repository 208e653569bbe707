#!/usr/bin/env bash
# Faults on the ways into Debian's kernel, each refuted by the obligation that it breaks.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh

# expect_entry_refuted ENTRY OBLIGATION FINDING [OPTION...]
expect_entry_refuted() {
  plant "$WORK/planted"
  run_xml 1 check "$WORK/planted" --entry "$1" "${@:4}"
  FOUND="//entry[@name='$1']/obligation[@id='$2'][@verdict='refuted']"
  expect_xpath "$FOUND/counterexample[contains(finding, \"$3\")]/advice"
  expect_output "refuted \[$2\]"
}

open_stock 6.12

seek error_entry swapgs
remove
expect_entry_refuted asm_exc_page_fault entry-state "kernel's GS base" --replay
expect_xpath "$FOUND/counterexample[@from='user']/replay[@result='confirmed']"
expect_no_xpath "//replay[@result='contradicted']"

seek entry_SYSCALL_64 'mov %rsp,%cr3'
remove
expect_entry_refuted entry_SYSCALL_64 entry-state "user's page tables"
expect_feature PTI true
expect_verdict no-irq-window refuted

seek asm_sysvec_apic_timer_interrupt cld
remove
expect_entry_refuted asm_sysvec_apic_timer_interrupt entry-state 'DF set'
expect_xpath "//entry[@from='kernel']/obligation[@id='entry-state'][@verdict='refuted']"

seek_replacement asm_common_interrupt clac
remove
expect_entry_refuted asm_common_interrupt entry-state 'AC set'
expect_feature SMAP true

seek entry_SYSCALL_compat 'mov %esp,%r8d'
put 'mov %ebp, %r8d'
expect_entry_refuted entry_SYSCALL_compat entry-frame 'interrupted rsp'

seek entry_SYSCALL_64_after_hwframe 'push %rax'
put 'push %rbx'
expect_entry_refuted entry_SYSCALL_64 entry-frame "call's number"

# The stub means the error code's slot, and hits RDI's.
seek asm_exc_page_fault 'movq \$0xf+,0x78'
put 'movq $-1, 0x70(%rsp)'
expect_entry_refuted asm_exc_page_fault entry-frame 'interrupted rdi'
expect_verdict round-trip refuted

# From kernel mode, an error leaves GS alone.
seek error_entry 'testb \$0x3' je
remove
expect_entry_refuted asm_exc_divide_error entry-state "kernel's GS base"
expect_xpath "$FOUND/counterexample[@from='kernel']"

# The user's RSP would become CR3.
seek entry_SYSCALL_64 'mov %cr3,%rsp'
remove
expect_entry_refuted entry_SYSCALL_64 entry-state "not the kernel's"

seek entry_SYSCALL_64 'mov %gs:.*,%rsp'
put 'mov %gs:0, %esp'
expect_entry_refuted entry_SYSCALL_64 entry-state 'stack that the user chooses'

# The exit work's branch for a return to kernel mode.
seek irqentry_exit 'testb \$0x2,0x91'
put swapgs
expect_entry_refuted asm_exc_divide_error entry-state 'another GS base'

# error_entry is entry code by the way it returns, even if the stack that it gives is not used. The frame is whole on either.
open_stock 6.12
seek asm_exc_overflow 'mov %rax,%rsp'
remove
plant "$WORK/planted"
run_xml 0 check "$WORK/planted"
