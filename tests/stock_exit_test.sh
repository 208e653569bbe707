#!/usr/bin/env bash
# Faults on the ways out of Debian's kernels: at least one for each obligation, and on each exit instruction.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh

tail64=syscall_return_via_sysret tail32=sysret32_from_system_call common=swapgs_restore_regs_and_return_to_usermode

swap_pops() {
  seek "$1" 'pop %r13'
  put 'pop %r12; pop %r13' 4
}

for version in 6.12 6.1; do
  open_stock $version

  swap_pops $tail64
  expect_refuted sysretq equivalence
  expect_output 'r12 .*r13'
  expect_xpath "//exit[@instruction='sysretq']/obligation[@id='round-trip'][@verdict='refuted']"
  expect_no_xpath "//exit[@instruction='iretq'][@verdict='refuted']"

  swap_pops $common
  expect_refuted iretq equivalence asm_sysvec_apic_timer_interrupt

  seek $tail64 'or \$0x1000'
  remove
  expect_refuted sysretq user-cr3
  expect_feature PTI true

  # The first test of the work flags overlooks a pending signal.
  seek "$([[ $version == 6.1 ]] && echo exit_to_user_mode_prepare || echo syscall_exit_to_user_mode)" 'test \$0x2300e'
  put "${TEXT/0x2300e/0x2300a}"
  expect_refuted sysretq no-pending-work
done

# The guard compares the frame's R11 with the wrong mask: every ordinary frame has IF.
seek entry_SYSCALL_64_after_hwframe 'test \$0x10100'
put "${TEXT/0x10100/0x10300}"
expect_refuted sysretq fast-path

# The entry saves R9 in R8's slot. Each exit is still true to the frame.
seek entry_SYSCALL_64_after_hwframe 'push %r8'
put 'push %r9'
expect_refuted sysretq round-trip
expect_xpath "//exit[@instruction='sysretq']/obligation[@id='equivalence'][@verdict='proved']"

seek $tail64 sysretq
put sysretl
expect_refuted sysretl equivalence entry_SYSCALL_64

seek $tail64 swapgs
remove
expect_refuted sysretq user-gs

# FMASK lets IF through, and then NT.
seek syscall_init 'mov \$0x257fd5'
put "${TEXT%,*} & ~0x200, ${TEXT#*,}"
expect_refuted sysretq no-irq-window
put "${TEXT%,*} & ~0x4000, ${TEXT#*,}"
expect_refuted iretq no-kernel-fault

# The loop of exit work leaves interrupts on: its second paravirt call is the CLI.
seek exit_to_user_mode_prepare 'test \$0x2300e' 'test \$0x2300e' 'call \*' 'call \*' 'test \$0x2300e' jne
remove
expect_refuted sysretq no-pending-work

seek $tail64 verw
remove
expect_refuted sysretq buffers-cleared
expect_feature CLEAR_CPU_BUF true

# The 32-bit exit: R8 keeps the CR3 that it was used to switch, and RBX and RBP change places.
seek $tail32 'xor %r8d,%r8d'
remove
expect_refuted sysretl no-leak
expect_output 'r8 holds a value of the kernel'
seek $tail32 'mov 0x28\(%rsp\),%rbx'
put 'mov 0x28(%rsp), %rbp; mov 0x20(%rsp), %rbx' 10
expect_refuted sysretl equivalence entry_SYSENTER_compat

# The IRET exit, from an interrupt and from fork.
seek $common swapgs
remove
expect_refuted iretq user-gs asm_exc_page_fault
seek $common 'push 0x20\(%rdi\)'
put 'push 0x18(%rdi)'
expect_refuted iretq equivalence ret_from_fork
seek $common 'or \$0x1000'
remove
expect_refuted iretq user-cr3 asm_common_interrupt

# The copy for a 16-bit stack segment takes the wrong word.
seek native_irq_return_iret 'mov 0x18\(%rsp\),%rax'
put 'mov 0x20(%rsp), %rax'
expect_refuted iretq equivalence asm_common_interrupt

# A call after the restores is a fault of each entry that gets there. A double fault still never returns.
seek restore_regs_and_return_to_kernel 'testb \$0x4'
put "call . + $(($(address_of schedule) - AT))"
plant "$WORK/planted"
run_xml 1 check "$WORK/planted" --entry asm_exc_double_fault --entry asm_exc_divide_error
expect_xpath "//entry[@name='asm_exc_divide_error'][@verdict='refuted']"
expect_no_xpath "//entry[@name='asm_exc_double_fault'][not(@from)][@verdict='refuted']"

# From 6.2 on VERW is a replacement, and here it takes a register.
open_stock 6.12
seek_replacement entry_SYSRETQ_unsafe_stack verw
put 'verw %ax'
expect_refuted sysretq buffers-cleared
expect_feature CLEAR_CPU_BUF true

# Code that no entry runs jumps past the guard.
seek __x64_sys_getpid 'call' '.'
put "jmp . + $(($(address_of $tail64) - AT))" 5
plant "$WORK/planted"
run_xml 3 check "$WORK/planted"
expect_xpath "//exit[@instruction='sysretq'][@verdict='unknown']/reason[contains(., 'sys_getpid')]"
expect_no_xpath "//exit[@instruction='sysretq']/obligation[@verdict='proved']"
expect_no_xpath "//exit[@instruction!='sysretq'][@verdict='unknown']"

# A new return that nobody accounts for.
put sysretq 5
plant "$WORK/planted"
run_xml 3 check "$WORK/planted"
expect_xpath "//exit[@address='$AT'][@verdict='unknown']"
