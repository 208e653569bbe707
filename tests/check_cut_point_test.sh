#!/usr/bin/env bash
# Exit code that interrupts share is proved once, and an entry rests on that only if it meets the cut point's assertion.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# two_gates EXPECTED FIRST SECOND SHARED PROFILE_LINE...: what each of two gates does after its handler, and then both.
two_gates() {
  local handle='swapgs; save; cld; mov %rsp, %rdi; call *handler(%rip); cli'
  variant "$1" BEFORE_GUARD="$2" \
    ELSEWHERE="first: $handle; $2; jmp shared; second: $handle; $3; jmp shared; shared: $4; restore; swapgs; iretq" \
    '[entry first second]' 'via = interrupt' "${@:5}"
}
expect_cut() { expect_xpath "//inferred[@name='cut-point'][starts-with(., 'shared:')]"; }
# second_breaks OBLIGATION ARGUMENT...
second_breaks() {
  two_gates "$@"
  expect_xpath "//entry[@name='first'][@verdict='proved']"
  expect_xpath "//entry[@name='second'][@verdict='refuted']"
  expect_no_xpath "//inferred[@name='cut-point']"
}

two_gates proved '' '' ''
expect_cut
expect_xpath "//exit/route[@entry='second'][@verdict='proved']/outcome[@id='equivalence'][@verdict='proved']"

# Each part of the assertion.
second_breaks equivalence '' 'incq RBX(%rsp)' ''
second_breaks equivalence '' 'push %rax' ''
second_breaks no-irq-window '' 'sti; nop' ''
second_breaks user-gs '' 'swapgs' ''
second_breaks no-kernel-fault '' 'pushfq; orl $0x4000, (%rsp); popfq' ''
tables=('[machine]' 'isolation = no' 'user-cr3 = cr3 != kernel_cr3' 'shared-cr3 = cr3 == kernel_cr3')
two_gates proved '' '' '' "${tables[@]}"
expect_cut
second_breaks user-cr3 '' 'mov %cr3, %rax; xor $0x1000, %rax; mov %rax, %cr3' '' "${tables[@]}"
work=('[machine]' 'work-flags = gs + 16') wait='1: cmpq $0, %gs:16; jne 1b'
two_gates proved "$wait" "$wait" '' "${work[@]}"
expect_cut
second_breaks no-pending-work "$wait" '' '' "${work[@]}"

# What went wrong before the cut point is still charged to the exit.
second_breaks user-gs '' 'swapgs; mov %gs:0, %rax; swapgs' ''

# A pointer that the shared code stores through, in memory or in a register, may be into the frame.
two_gates proved '' '' 'mov %gs:24, %rax; movq $0, (%rax)'
expect_cut
second_breaks equivalence '' 'mov %rsp, %gs:24' 'mov %gs:24, %rax; movq $0, (%rax)'
second_breaks equivalence 'mov %gs:24, %rbx' 'mov %rsp, %rbx' 'movq $0, (%rbx)'

# What a register holds at the cut point may be the user's, and must not be left for the next entry to trust.
two_gates unknown 'mov STACK, %rbx' 'mov RDX(%rsp), %rbx' 'mov %rbx, STACK'
expect_output 'belies .kernel-state.'
two_gates unknown 'rdgsbase %rbx' 'mov RDX(%rsp), %rbx' 'wrgsbase %rbx'
expect_output 'belies .kernel-state.'

# The shared code's own fault is refuted for both, and an entry that is held to another reference runs it whole.
two_gates equivalence '' '' 'incq RBX(%rsp)'
expect_equal "$(xpath "count(//entry[@verdict='refuted'])")" 2
second_breaks equivalence '' '' '' '[edit zero]' 'entries = second' 'rbx = 0'

# Paths that do not meet the assertion go on by themselves.
two_gates proved '' 'cmpb $0, %gs:32; je shared; std' ''
two_gates unknown '' '' 'jmp 1f; stray: jmp 2f; 1: nop; 2:'
expect_output 'stray.* leads past the exit decision'

# In a large image the exit work is proved once too, if the first gate has run it whole.
slots=() offset=0
for name in r{15..8} rbp rdi rsi rdx rcx rbx rax rip cs rflags rsp ss; do
  slots+=("$name = $offset") offset=$((offset + 8))
done
frame=('[frame]' 'at = rsp' "${slots[@]}")
# with_work EXPECTED BEFORE BODY [AFTER]: what the work does in its loop, and the second gate around it.
with_work() {
  local handle='swapgs; save; cld; mov %rsp, %rdi; call *handler(%rip); cli; xor %ebp, %ebp'
  local finish='mov %rsp, %rdi; call work'
  variant "$1" BEFORE_GUARD='xor %ebp, %ebp; mov %rsp, %rdi; call work' ELSEWHERE="
    first: $handle; $finish; jmp shared; second: $handle; $2; $finish; ${4:-}; jmp shared; shared: restore; swapgs; iretq;
    .type work, @function; work: push %rbx; mov %rdi, %rbx; 1: mov %gs:16, %rax; test \$1, %al; jz 2f;
    sti; call *handler(%rip); cli; $3; jmp 1b; 2: pop %rbx; ret; .size work, . - work;
    padding: .skip 5 << 20, 0xcc" '[entry first second]' 'via = interrupt' "${work[@]}" 'work-mask = 1' "${frame[@]}"
}
CONTRACT="//inferred[@name='contract'][starts-with(., 'work:')]"
with_work proved '' ''
expect_xpath "$CONTRACT"
expect_xpath "//call[@name='work'][@treatment='summarised']"

# A gate that calls it without what the contract requires runs it itself.
with_work entry-state std ''
with_work no-irq-window 'sti; nop' ''
with_work unknown swapgs ''

# No contract hides what the work does only for the second gate, or with another GS base.
for fault in 'incq RIP(%rbx)' 'incq R12(%rbx)'; do
  with_work equivalence 'inc %ebp' "test %ebp, %ebp; jz 1b; $fault"
  expect_xpath "//entry[@name='first'][@verdict='proved']"
done
with_work no-irq-window 'inc %ebp' 'test %ebp, %ebp; jz 1b; swapgs; sti; nop; cli; swapgs'
with_work proved '' 'swapgs; swapgs'
expect_no_xpath "$CONTRACT"

# Nor what the second gate knows of a pointer: that it leads to the frame or the work flags, or is the user's.
given='test %ebp, %ebp; jz 1b'
with_work equivalence 'inc %ebp; lea RAX(%rsp), %r12' "$given; incq (%r12)"
with_work unknown 'inc %ebp; mov RDX(%rsp), %r12' "$given; incq (%r12)"
with_work unknown 'inc %ebp; lea RAX(%rsp), %rax; mov %rax, %gs:24' "$given; mov %gs:24, %rax; incq (%rax)"
with_work unknown 'inc %ebp; lea RAX(%rsp), %rax; mov %rax, %gs:24' \
  "$given; mov %gs:24, %rax; mov %rax, variable(%rip); mov variable(%rip), %rax; incq (%rax)"
with_work unknown 'inc %ebp; mov RDX(%rsp), %r12' "$given; mov %r12, STACK"
expect_output 'belies .kernel-state.'
with_work proved '' 'mov %gs:24, %rax; incq (%rax)'
expect_xpath "//call[@name='work'][@treatment='summarised']"
for left in 'mov %rbx, %gs:24' 'sti; call *%r12; cli'; do
  with_work proved '' "$left"
  expect_no_xpath "$CONTRACT"
done


# Nor what the work leaves behind.
with_work equivalence 'mov %rsp, %rdx' '' 'incq RAX(%rdx)'
with_work equivalence 'mov %rsp, %rbx' '' 'mov -16(%rsp), %rax; incq RAX(%rax)'

# A loop that is too large to enter has its contract, or no proof.
large='.rept 250; nop; .endr'
with_work proved '' "$large"
expect_xpath "//inferred[@name='contract'][starts-with(., 'work returns')]"
with_work unknown '' "$large; incq (%r12)"
expect_output 'too large to enter, and was not shown'
with_work unknown 'mov %rsp, %gs:24' "$large; mov %gs:24, %rax; incq (%rax)"
expect_output 'too large to enter, and may take'
with_work unknown 'mov %rsp, variable + 8(%rip)' \
  "$large; mov %gs:24, %ecx; and \$8, %ecx; lea variable(%rip), %rax; mov (%rax, %rcx), %rax; incq (%rax)"
expect_output 'too large to enter, and may take'
with_work unknown 'mov %gs:24, %rdx; mov %rsp, 8(%rdx); add $8, %rdx; mov %rdx, %gs:32' \
  "$large; mov %gs:32, %rax; mov (%rax), %rax; incq (%rax)"
expect_output 'too large to enter, and may take'
for use in 'mov (%rax), %rax; incq (%rax)' 'call *%rax; cli; mov %rsp, %rdi; call work' 'mov %gs:40, %eax; incq variable(%rax)' 'mov %rax, STACK'; do
  with_work unknown '' "$large; movl \$8, %gs:40" "$use"
  expect_output 'what the exit work has left'
done

# Without a stated frame there is none to call it with.
frame=()
with_work proved '' ''
expect_no_xpath "$CONTRACT"
