# For the tests that replay a kernel's own bytes. Source it after tests/lib.sh.
# shellcheck shell=bash

# Every witness ran to the predicted state, and through its exit, on some emulator; none was contradicted.
expect_witnesses_ran() {
  expect_xpath '//witness'
  expect_no_xpath '//witness[not(run and replay[@result="confirmed"][@note="the path ran as predicted"])]'
  expect_no_xpath '//replay[@result="contradicted"]'
}

# The result of a non-canonical SYSRET on this QEMU: 7.2 does not fault in ring 0, and 10.0 does.
sysret_fault_on_qemu() {
  "$EXITPROOF" replay --emulator qemu --cases 1 --verbose >"$WORK/probe" || fail "QEMU cannot be probed"
  if grep -q sysret-unchecked "$WORK/probe"; then echo cannot-show; else echo confirmed; fi
}
