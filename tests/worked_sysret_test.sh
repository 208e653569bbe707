#!/usr/bin/env bash
# The worked review of opportunistic SYSRET, patch by patch.
. tests/lib.sh
. tests/worked_lib.sh
SERIES=opportunistic-sysret

check_step 1 0
expect_refuted iret_exit:round-trip iret_exit:no-leak
expect_xpath "$(at iret_exit round-trip)/counterexample/value[@name='rcx'][.='0xffffffffffffffff']"

REPORTS=$WORK BUILD=$BUILD expect_status 0 examples/reviews/run $SERIES

# after_patch NUMBER VERDICT: turns to that patch's review.
after_patch() {
  cp "$WORK/$SERIES/$1"-*.xml "$REPORT"
  expect_valid
  expect_equal "$(xpath /exitproof/@verdict)" "$2"
}

after_patch 1 proved
expect_changes same round-trip:refuted:proved no-leak:refuted:proved entry-frame:refuted:proved
expect_refuted

after_patch 2 refuted
expect_changes wider single-step:absent:refuted
expect_refuted late_sysret:single-step
expect_xpath "//change[from/@name='syscall_entry'][from/@name='interrupt_entry']"
expect_xpath "//entry-admitted[@entry='interrupt_entry'][@change='wider']"
expect_xpath "//cost-pair[@entry='interrupt_entry'][cost[@build='old']/@exit='iretq'][cost[@build='new']/@exit='sysretq']"
# A quick call brings the caller's frame to the new guard, and a traced one any frame. It must still read plainly.
expect_xpath "//route[@entry='syscall_entry']//test[.='(rflags & X86_EFLAGS_RF) == 0']"
expect_no_xpath "//admitted-when[contains(@expression, '?')]"
expect_xpath "//change/counterexample[@entry='syscall_entry']//step[@deciding][contains(., '0x10000')]"

after_patch 3 refuted
expect_changes same no-pending-work:proved:refuted
expect_refuted late_sysret:single-step fast_exit:no-pending-work
expect_xpath "//shared[@obligation='single-step']"

after_patch 4 proved
expect_changes same no-pending-work:refuted:proved
expect_refuted late_sysret:single-step

after_patch 5 proved
expect_changes narrower single-step:refuted:proved
expect_refuted

check_step 1 2 --entry interrupt_entry --replay --emulator qemu
expect_xpath "$(at late_sysret single-step)/counterexample[value[@name='rflags']='0x302']/replay[@result='confirmed']"

# The fast exit tests nothing in the frame, so it stands on the profile's word that quick calls leave it alone.
sed '/^.call/,/^reason/d' "examples/reviews/$SERIES/profile" >"$WORK/profile"
PROFILE=$WORK/profile check_step 1 5
expect_xpath "$(at fast_exit no-kernel-fault)[@verdict='refuted']"
