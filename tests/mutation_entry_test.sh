#!/usr/bin/env bash
# check --mutate on the way in: what is caught there, and how a survivor is compared at the first handler.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh
. tests/mutation_lib.sh

# entering EXPECTED ASSEMBLY ARGUMENT...: mutates a kernel that runs this once it has saved the registers.
entering() {
  variant "$1" "$LOW" --mutate GUARD= SAVE="save; $2" LEAVE='SWAP; iretq' SLOW= "${@:3}"
  [[ $1 == error ]] || expect_counts_agree
}

# explained CLASS EFFECT INSTRUCTION [CHANGE]
explained() {
  expect_xpath "$(mutant "$3" "${4:-}")[@part='entry'][@result='harmless']/effect[@name=\"$2\"][@outside='$1']"
}

entering proved 'xor %ebx, %ebx; xor %rbp, %rbp; lfence; call helper' ELSEWHERE='helper: cld; ret' \
  '[call helper]' 'prologue = yes'
expect_xpath "$(mutant swapgs)[@part='entry'][@as='refuted'][@by='entry-state']"
expect_xpath "$(mutant 'push $0x33' 'push $0x32')[@part='entry'][@as='refuted'][@by='entry-frame']"
expect_xpath "$(mutant 'xor %rbp' 'xor %ebp')[@result='harmless'][not(effect)]"
# FMASK has cleared DF, and the prologue is entered.
expect_xpath "$(mutant cld)[@location='helper'][@result='harmless'][not(effect)]"
explained scrubbing "the handler's rbx" 'xor %ebx'
explained arguments "the handler's rdi" 'mov %rsp,%rdi'
explained handler-flags IF sti
explained barriers fences lfence
explained dispatch 'the handler' 'call *'
explained unsaved-registers 'whether rdx is saved' 'push %rdx' 'push %rbx'
expect_output '\[outside scrubbing\] Once a register'
expect_same_when_planted "$KERNEL" '//mutant[@part="entry"]' --profile "$PROFILE"

# The sides may part in any pass of a loop.
entering proved '1: testb $1, variable(%rip); jz 2f; xor %ebx, %ebx; 2: shrq variable(%rip); jnz 1b'
explained scrubbing "the handler's rbx" 'xor %ebx'

# A register that the way out needs is not just scrubbed, whether it holds a constant or not.
entering proved 'mov $1, %ebx' AFTER_GUARD='test %ebx, %ebx; jnz 1f; swapgs; 1:'
expect_xpath "$(mutant 'mov $0x1,%ebx' 'mov $0x0')[@part='entry'][@as='refuted'][@by='user-gs']"

# A section names a store more closely than the class does; one for the way in excuses no exit.
COUNTED=('[outside counted]' 'memory = variable' 'reason = why')
entering proved 'incq variable(%rip)'
explained side-effects 'memory at variable' incq
entering unknown 'incq variable(%rip)' AFTER_GUARD='decq variable(%rip)' "${COUNTED[@]}" 'way-in = yes'
explained counted 'memory at variable' incq
expect_xpath "$(mutant decq)[@part='exit'][@result='unexplained']"
entering proved 'incq variable(%rip)' '[outside any]' 'stores = yes' 'reason = why'
explained any 'memory at variable' incq
WRITE_MSR='mov $0x48, %ecx; mov $1, %eax; xor %edx, %edx; wrmsr'
entering proved "$WRITE_MSR"
explained side-effects 'msr 0x48' wrmsr

# Code that runs on the way in and on the way out is compared at both ends.
entering unknown 'call count' AFTER_GUARD='call count' ELSEWHERE='count: incq variable(%rip); ret' \
  '[call count]' 'prologue = yes' "${COUNTED[@]}" 'way-in = yes'
expect_xpath "$(mutant incq)[@part='entry']/effect[not(@outside)][@name='memory at variable']"
expect_no_xpath "$(mutant incq)/effect[@name='a summarised call']"

# What follows it there is another summarised call, so nothing is left to compare.
entering proved 'call count' CALL='mov %rsp, %rdi; sti; call *handler(%rip); call count; call *handler(%rip); cli' \
  ELSEWHERE='count: incq variable(%rip); ret' '[call count]' 'prologue = yes'
explained handler-code 'what a handler works out before its last call' incq
explained side-effects 'memory at variable' incq

# A section can give up whole events.
entering proved 'cmp $5, %r12; jne 1f; incq variable(%rip); 1:' '[outside rare]' 'events = r12 == 5' 'reason = why'
explained rare 'memory at variable' incq
explained side-effects 'memory at variable' jne

# In the upper half, a stack pointer that is cut to 32 bits is a fault, and no class excuses it.
build_kernel "$KERNEL" tests/kernels/parts.S
run_xml 0 check "$KERNEL" --mutate
expect_xpath "$(mutant 'mov %gs:0x8,%rsp' 'mov %gs:0x8,%esp')[@as='refuted'][@by='entry-state']"
