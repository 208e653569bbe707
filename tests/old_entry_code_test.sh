#!/usr/bin/env bash
# What the entry code of older kernels does, each on a small kernel.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# A fast path with no guard is right only if its call keeps the frame, and no caller ends at the top of user space.
quick=(CALL='mov %rsp, %rdi; sti; quick: call *handler(%rip); returned: cli' GUARD='TEST_R11; TEST_FLAGS')
keeps=('[call quick-calls]' 'sites = quick' 'keeps = frame')
top_page=('[assume top-page]' 'holds = rip < 1 << 47' 'at-entry = yes')
variant equivalence "${quick[@]}" "${top_page[@]}"
variant no-kernel-fault "${quick[@]}" "${keeps[@]}"
variant proved "${quick[@]}" "${keeps[@]}" "${top_page[@]}"
expect_xpath '//assumption[@id="quick-calls"]'
variant equivalence "${quick[@]}" '[call quick-calls]' 'sites = guard' 'keeps = frame' "${top_page[@]}"
# An assumption about the caller says nothing of what a callee leaves.
variant no-kernel-fault TEST_RIP= "${top_page[@]}"

# Two stacks whose pointers share a word, as the TSS's do.
two_stacks=(ENTER='swapgs; mov %rsp, SCRATCH; mov %gs:44, %rsp')
variant proved "${two_stacks[@]}" \
  LEAVE='push %rdi; mov %rsp, %rdi; mov %gs:36, %rsp; push 32(%rdi); push (%rdi); pop %rdi; pop %rsp; swapgs; sysretq'

# The handler's stack is chosen by a conditional move.
choose='mov %rsp, %rdi; incl %gs:16; cmovz %gs:24, %rsp; push %rdi; call *handler(%rip); cli'
frame=('[frame]' 'at = rdi')
offset=0
for field in r15 r14 r13 r12 r11 r10 r9 r8 rbp rdi rsi rdx rcx rbx rax rip cs rflags rsp ss; do
  frame+=("$field = $offset")
  offset=$((offset + 8))
done
variant proved CALL="$choose; pop %rsp" "${frame[@]}"
variant equivalence CALL="$choose; pop %rsp; add \$8, %rsp" "${frame[@]}"

# A linker's padding before the exit code is no way into it, unless code runs into the padding.
padded() { echo "jmp far; ud2; $1; .fill 1 << 20, 1, 0x90; far:"; }
variant proved AFTER_GUARD="$(padded text_end:)"
variant unknown AFTER_GUARD="$(padded 'other: cld')"
