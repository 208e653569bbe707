#!/usr/bin/env bash
# What is worse although no verdict falls to refuted, and the like that is not.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/review_lib.sh
. tests/review_entries_lib.sh
no_flags=TEST_FLAGS= no_rf='TEST_FLAGS=test $0x100, %r11; jnz slow'

# profiles STATUS OLD NEW: reviews with these two profiles, in which | ends a line.
profiles() {
  tr '|' '\n' <<<"$2" >"$WORK/old.profile"
  tr '|' '\n' <<<"$3" >"$WORK/new.profile"
  review "$1" --old-profile "$WORK/old.profile" --new-profile "$WORK/new.profile"
}
expect_loss() { expect_xpath "//loss[@kind='$1'][@effect='worse'][contains(summary, '$2')]"; }

echo "SYSRET vanishes"
old
new GUARD= LEAVE='swapgs; iretq'
review 1
expect_change fast-path proved not-applicable
expect_output 'the entry no longer has a fast exit'
run_xml 0 review "$NEW" "$OLD"

echo "an obligation no longer applies"
old AFTER_RESTORE='verw variable(%rip)' SLOW='restore; verw variable(%rip); swapgs; iretq'
cp "$OLD" "$NEW"
profiles 1 '[machine]|verw = yes' ''
expect_change buffers-cleared proved not-applicable
old
new
profiles 1 '[machine]|verw = yes' ''
expect_change buffers-cleared refuted not-applicable
two_gates "$OLD"
two_gates "$NEW" 'TIMER_CALL=call *handler(%rip); ud2'
review 1
expect_loss entry 'no path returns to user mode'

echo "an entry is no longer checked"
second='ELSEWHERE=second: ENTER; FIVE; SAVE; CALL; RESULT; SLOW'
old "$second"
new "$second"
for via in syscall syscall32; do
  profiles 1 "[entry entry]|[entry second]|via = $via" '[entry entry]'
  expect_loss entry 'its code is still in the image'
  expect_xpath '//loss/from[@name="second"]'
done
new
profiles 0 '[entry entry]|[entry second]|via = syscall32' '[entry entry]'

echo "a clobber is added"
new "$second"
profiles 1 '[entry entry]|clobbers = r10' '[entry entry]|clobbers = r9 r10'
expect_loss clobber 'r9 need no longer'
profiles 0 '[entry entry]|clobbers = r9 r10|[entry second]' '[entry entry]|clobbers = r10|[entry second]'
profiles 1 '[entry entry]|undefined = r10|[entry second]' '[entry entry]|[entry second]|undefined = r10'
expect_xpath '//loss[@kind="clobber"]/from[@name="second"]'
short='xor %r10d, %r10d'
third="ELSEWHERE=second: ENTER; FIVE; $short; SAVE; CALL; RESULT; restore; $short; swapgs; iretq"
old "$third"
new "$third" "SAVE=$short; save" "RESTORE=restore; $short" "SLOW=restore; $short; swapgs; iretq"
profiles 1 '[entry entry]|[entry second]' '[entry entry]|[entry second]'
expect_xpath '//loss[@kind="clobber"][contains(summary, "r10")]/from[@name="entry"]'

echo "the profile's frame, definitions and machine"
old
new
slots='r14 = 8|r13 = 16|r12 = 24|r11 = 32|r10 = 40|r9 = 48|r8 = 56|rbp = 64|rdi = 72|rsi = 80|rdx = 88|rcx = 96'
slots+='|rbx = 104|rax = 112|rip = 120|cs = 128|rflags = 136|rsp = 144|ss = 152'
profiles 1 "[frame]|at = rsp|r15 = 0|$slots" "[frame]|at = rsp|$slots"
expect_loss frame 'another frame'
profiles 1 '' "[frame]|at = rsp|$slots"
profiles 0 '' "[frame]|at = rsp|r15 = 0|$slots"
profiles 0 "[frame]|at = rsp|r15 = 0|$slots" "[frame]|$slots|R15=0x0|at = rsp"
profiles 1 '[define]|top = 1 << 47|[assume]|low = rip < top' '[define]|top = 1 << 20|[assume]|low = rip < top'
expect_loss definition 'top is now 1 << 20'
profiles 1 '[define]|top = 1 << 47|[assume]|low = rip < top' '[define]|end = 1 << 20|[assume]|low = rip < end'
profiles 0 '[define]|top = 1 << 47|[assume]|low = rip < top' '[define]|end = 1<<47|[assume low]|holds = rip<end'
profiles 1 '[machine]|va-bits = 48 57' '[machine]|va-bits = 48'
expect_loss machine 57-bit
profiles 0 '[machine]|va-bits = 48' '[machine]|va-bits = 48 57'
profiles 1 '' '[machine]|enter-by-name = yes'
profiles 1 '[assume calm]|holds = !TF|at-entry = yes' '[assume calm]|holds = !TF'
objcopy --redefine-sym entry=way_in "$NEW"
profiles 0 '[entry entry]|clobbers = r10|[assume calm]|holds = !TF|entries = entry' \
  '[entry way_in]|clobbers = r10|[assume calm]|holds = !TF|entries = way_in'

echo "a second way to break what is refuted"
old TEST_CS=
new TEST_CS= TEST_SS=
review 1 "${views[@]}"
expect_no_xpath //change
expect_xpath '//loss[@obligation="equivalence"][@effect="worse"]/frame[value[@name="ss"] != "0x2b"]'
expect_output 'worse: entry: equivalence was refuted already, and now breaks'
expect_xpath '/testsuites[@failures > 0]' "$junit"
expect_same_when_saved 1
run_xml 0 review "$NEW" "$OLD"
new TEST_CS= 'BEFORE_GUARD=nop' -Wl,-Ttext-segment=0xffffffff90000000
review 0
old "$no_rf" 'AFTER_RESTORE=inc %r12'
new "$no_flags" 'AFTER_RESTORE=inc %r12'
review 1
old 'AFTER_RESTORE=mov %gs:8, %r12'
new 'AFTER_RESTORE=mov %gs:8, %r12; mov %r12, %r13'
review 1
expect_loss violation 'r13 differs'
expect_loss violation 'r13 holds a value of the kernel'
old 'AFTER_RESTORE=sti; nop'
new 'AFTER_RESTORE=nop; sti; nop; nop'
review 0
new 'AFTER_RESTORE=sti; nop' 'ENTER=swapgs; mov %rsp, SCRATCH; sti; nop; mov STACK, %rsp; cli'
review 1
expect_loss violation 'on the way in'
old 'BEFORE_GUARD=cmpq $1, RBX(%rsp); je slow'
new 'BEFORE_GUARD=cmpq $1, RBX(%rsp); jbe slow'
review 1
expect_loss violation 'more ordinary frames'
run_xml 0 review "$NEW" "$OLD"
old FMASK=0x47300
new FMASK=0x43300
review 1
expect_xpath '//loss[@obligation="entry-state"][contains(summary, "NT set")]'
old 'AFTER_RESTORE=lea variable(%rip), %r12'
new 'AFTER_RESTORE=lea variable(%rip), %r12' -Wl,-Ttext-segment=0xffffffff90000000
review 0

echo "the same for an NMI inside entry code"
nmi='GATES=set_gate 2, timer_entry; set_gate 33, disk_entry'
two_gates "$OLD" "$nmi"
two_gates "$NEW" "$nmi" 'HELPER=nop'
review 0
expect_xpath '//shared[@obligation="nmi-safe"]'
two_gates "$NEW" "$nmi" 'TIMER_CALL=call *handler(%rip); testb $3, CS(%rsp); jnz 1f; incq (%rsp); 1:'
review 1
expect_xpath '//loss[@obligation="nmi-safe"][@effect="worse"][contains(summary, "another r15")]'
