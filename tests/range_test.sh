#!/usr/bin/env bash
# The oldest and the newest Linux that Debian offers are proved with no options, and refuted with faults planted.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/stock_lib.sh

# without_bits MASK: takes them out of the TEST that was found.
without_bits() { put "${TEXT%%,*} & ~$1,${TEXT#*,}"; }

# expect_range VERSION GUARD WORK_TEST WORK_MASK SIGPENDING
expect_range() {
  run_xml 0 check "$(stock_kernel "$1")"
  expect_no_xpath "//*[@verdict='unknown' or @verdict='refuted'] | //waiver[@id='exit-work-not-entered']"
  for obligation in equivalence single-step no-kernel-fault fast-path round-trip no-leak user-gs no-irq-window \
    no-pending-work user-cr3 buffers-cleared; do
    expect_xpath "//exit[@instruction='sysretq']/obligation[@id='$obligation'][@verdict='proved']"
  done
  for obligation in nmi-safe iret-fault; do expect_verdict $obligation proved; done
  expect_no_xpath "//assumption[@id='no-fred' or @id='iret-faults-handled' or @id='no-16-bit-stack']"
  [[ $1 != newest ]] || expect_xpath "//exit[@instruction='eretu'][@verdict='proved']"

  open_stock "$1"
  seek "$2" 'test \$0x10100'
  without_bits 0x100
  expect_refuted sysretq single-step
  expect_advice '!TF'

  seek syscall_return_via_sysret swapgs
  remove
  expect_refuted sysretq user-gs

  seek "$3" "test \\\$$4,"
  without_bits "$5"
  expect_refuted sysretq no-pending-work
}

expect_only() { expect_no_xpath "//obligation[@verdict='refuted'][not(contains('$1', @id))]"; }

expect_range newest do_syscall_64 do_syscall_64 '0x[0-9a-f]+37' 0x2
seek asm_fred_exit_user 'pop %rbx'
put 'pop %rbp'
expect_refuted eretu equivalence asm_fred_entrypoint_user
# A fault in the work loop is none of the double fault's.
seek exit_to_user_mode_loop 'test \$0x[0-9a-f]+37' 'test \$0x[0-9a-f]+37'
without_bits 0x2
expect_refuted iretq no-pending-work '*_exc_d*'
expect_only no-pending-work
# SYSCALL takes its stack from the word that holds the user's.
seek entry_SYSCALL_64 'mov %rsp,%gs:'
scratch=${TEXT##* }
seek entry_SYSCALL_64 'mov %gs:.*,%rsp'
put "mov %gs:$((scratch - AT - LENGTH))(%rip), %rsp"
plant "$WORK/planted"
run_xml 1 check "$WORK/planted" --entry entry_SYSCALL_64
expect_output 'on a stack that the user chooses'
expect_no_output 'time limit'

expect_range 5.10-cloud entry_SYSCALL_64_after_hwframe exit_to_user_mode_prepare '0x[0-9a-f]+00e' 0x4
# No callee is blamed for a bit that is missing in the loop.
seek exit_to_user_mode_prepare 'test \$0x[0-9a-f]+00e' 'test \$0x[0-9a-f]+00e'
without_bits 0x4
expect_refuted iretq no-pending-work asm_exc_page_fault
expect_only no-pending-work

# The generic 5.10 gets a verdict too: nothing is unknown, and its fast exits are proved.
run_xml 1 check "$(stock_kernel 5.10)"
expect_no_xpath "//*[@verdict='unknown'] | //exit[@instruction!='iretq'][@verdict='refuted']"
expect_only equivalence

# That a kernel gains FRED is no regression.
run_xml 0 review "$(stock_kernel 5.10-cloud)" "$(stock_kernel newest-cloud)"
expect_xpath "//caveat-change[@change='added']/assumption[@id='fred-model']"
