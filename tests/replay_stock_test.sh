#!/usr/bin/env bash
# Debian's kernels on the emulators: their witnesses end as predicted, and a missing test shows as its fault.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh
. tests/replay_lib.sh

# shows OBLIGATION EMULATOR NOTE: with the edits planted, the kernel's own SYSRETQ does that there.
shows() {
  plant "$WORK/planted"
  run_xml 1 check "$WORK/planted" --entry entry_SYSCALL_64 --replay
  FOUND="//exit[@instruction='sysretq']/obligation[@id='$1']/counterexample[run/@stop = @address]"
  expect_xpath "$FOUND/replay[@emulator='$2'][@result='confirmed'][contains(@note, '$3')]"
  expect_output 'no emulator contradicted'
}

ON_QEMU=$(sysret_fault_on_qemu)
faults_show() { # GUARD PATTERN...: the patterns lead to the branch of its canonical test
  seek "$@"
  remove
  shows no-kernel-fault bochs '#GP(0) in ring 0 at the sysretq, with rsp = 0x7ff'
  expect_xpath "$FOUND/replay[@emulator='qemu'][@result='$ON_QEMU']"

  seek "$1" 'testq? \$0x10100'
  put "${TEXT/0x10100/0x10000}"
  shows single-step qemu '#DB before the first instruction'
  expect_xpath "$FOUND/replay[@emulator='bochs'][@result='cannot-show']"
}

open_stock 6.1
faults_show entry_SYSCALL_64_after_hwframe sar jne
# Only a stack segment in the LDT leaves through the two mappings of espfix. With one entry, other exits stay unknown.
printf '[assume in-ldt]\nholds = ss == 0x2f\nentries = asm_exc_int3\n' >"$WORK/profile"
run_xml 3 check "$STOCK" --entry asm_exc_int3 --profile "$WORK/profile" --replay
expect_witnesses_ran
expect_xpath '//witness//step[starts-with(@location, "native_irq_return_ldt")]'

open_stock 6.12
faults_show do_syscall_64 'movabs \$0x7ffffffff000' jae

run 0 check "$STOCK" --xml "$WORK/saved.xml"
run_xml 0 replay "$WORK/saved.xml"
expect_witnesses_ran
expect_xpath '//witness[@instruction="sysretq"] and //witness[@instruction="sysretl"] and //witness[@instruction="iretq"]'

# The bytes are those that such a machine would have patched in.
printf '[assume]\nmitigated = PTI && PCID && CLEAR_CPU_BUF && KERNEL_IBRS\n' >"$WORK/profile"
run_xml 3 check "$STOCK" --entry entry_SYSCALL_64 --profile "$WORK/profile" --replay
expect_witnesses_ran
expect_no_xpath '//run[expect[@name="cr3"] != "0x141800" or not(memory[contains(., "0f002d")])]'

seek entry_SYSCALL_64_after_hwframe 'or \$0x1000,%rdi' 'mov %rdi,%cr3'
remove
shows user-cr3 bochs 'cr3 = 0x140000'
seek entry_SYSRETQ_unsafe_stack swapgs
remove
shows user-gs qemu 'gs-base = 0xffff8'
