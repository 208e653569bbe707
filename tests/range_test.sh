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

expect_range newest do_syscall_64 do_syscall_64 '0x[0-9a-f]+37' 0x2
expect_range 5.10-cloud entry_SYSCALL_64_after_hwframe exit_to_user_mode_prepare '0x[0-9a-f]+00e' 0x4

# The generic 5.10 gets a verdict too: nothing is unknown, and its fast exits are proved.
run_xml 1 check "$(stock_kernel 5.10)"
expect_no_xpath "//*[@verdict='unknown'] | //exit[@instruction!='iretq'][@verdict='refuted']"

# That a kernel gains FRED, which no proof covers, is no regression.
run_xml 0 review "$(stock_kernel 5.10-cloud)" "$(stock_kernel newest-cloud)"
expect_xpath "//caveat-change[@change='added']/assumption[@id='no-fred']"
