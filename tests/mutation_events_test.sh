#!/usr/bin/env bash
# Mutants of paranoid entry and exit code are judged by nmi-safe and iret-fault.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh
. tests/mutation_lib.sh
SOURCE=tests/kernels/entries/events.S

# Only an event inside entry or exit code runs the instructions at these labels.
nmi='leave_ist; save_event; testb $3, CS; jnz by_cs;
  mov $MSR_GS_BASE, %ecx; rdmsr; test %edx, %edx; js by_cs;
  paranoid_in: swapgs; spare: mov %rsp, %rdi; call dispatch; cli; paranoid_out: swapgs; jmp event_return'
fault='fault: save_event 1; testb $3, CS; jnz by_cs; lea iret_to_user(%rip), %rax; cmp %rax, RIP; jne by_cs;
  bad_iret: swapgs; call dispatch; cli; swapgs; jmp event_return;
  by_cs: handle_by_saved_cs'
variant proved "NMI=$nmi" NO_FAULTS "ELSEWHERE=$fault" 'GATES=gate 2, nmi, 1; gate 11, fault; gate 12, fault; gate 13, fault'
run_xml 0 check "$KERNEL" --mutate
expect_counts_agree

at() { echo "//mutant[@location='$1'][@change='removed']"; }
expect_xpath "$(at paranoid_in)[@as='refuted'][@by='nmi-safe'][@entry='nmi']"
expect_xpath "$(at paranoid_out)[@as='refuted'][@by='nmi-safe'][@part='kernel-return']"
expect_xpath "$(at bad_iret)[@as='refuted'][@by='iret-fault'][@entry='fault']"
# This branch runs for any event, and ordinary kernel code cannot tell the mutant.
expect_xpath "$(mutant js jmp)[@as='refuted'][@by='nmi-safe']"
# A survivor there was not compared, and is not said to end in the same state.
expect_xpath "$(at spare)[@result='harmless']/effect[@outside='excluded-events']"
expect_same_when_planted "$KERNEL" "$(at paranoid_in) | $(at paranoid_out) | $(at bad_iret) | $(at spare)"
