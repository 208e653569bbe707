#!/usr/bin/env bash
# A handler that returns the frame to resume, which may be another thread's.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

other='mov variable + 8(%rip), %rax'
usual='mov %rax, %rsp; cli; restore; swap_if_user'
any=('[call pick]' 'result = any_frame' 'reason = It switches threads.')
# returner EXPECTED BRANCH [EXIT [PROFILE...]]: the handler returns its argument, or runs BRANCH.
returner() {
  gates "$1" 'gate 32, irq' "irq: ${ENTER:-swap_if_user}; cld; save; mov CS(%rsp), %ebx; mov %rsp, %rdi; mov %rsp, %rbp;
    call pick; ${3:-$usual}; iretq; function idle; ret;
    function next; testb \$2, variable(%rip); jz 2f; xor %eax, %eax; ret; 2: $other; ret;
    function pick; testb \$1, variable(%rip); jnz 1f; ${FIRST:-mov %rdi, %rax}; ret; 1: $2; ret" "${@:4}"
}
drafts_no_result() {
  adopt_drafts
  ! grep -q '^result' "$PROFILE" || fail 'a result is drafted'
}

returner proved "$other"
expect_xpath "//assumption[@id='returned-frame']"
returner user-gs "$other" 'mov %rax, %rsp; cli; restore'

# What the code belies is neither assumed nor drafted.
for belied in 'lea 8(%rdi), %rax' 'xor %eax, %eax' 'mov $1, %eax' 'mov $-1, %rax' 'mov 144(%rdi), %rax' nop 'call idle' \
  'call next' "$other; inc %rax"; do
  returner unknown "$belied"
  drafts_no_result
done
returner proved "push %rdi; call next; pop %rdi; test %rax, %rax; cmovz %rdi, %rax"

# One that always switches needs a profile.
FIRST=$other returner unknown "$other"
settles proved
drafted 'result = any_frame'
expect_no_xpath "//assumption[@id='returned-frame']"

# The other thread may be of the other ring: an exit must not go by the old frame, or serve kernel mode alone.
swap='jz 3f; swapgs; 3:'
for stale in "mov %rax, %rsp; test \$3, %bl; $swap" "mov %rax, %rsp; testb \$3, CS(%rbp); $swap" \
  "testb \$3, CS(%rsp); $swap mov %rax, %rsp;"; do
  returner unknown "$other" "$stale restore"
  drafts_no_result
  returner unknown "$other" "$stale restore" "${any[@]}"
done
ENTER='testb $3, 8(%rsp); jz 2f; swapgs; serve; swapgs; iretq; 2: nop' returner unknown "$other" 'mov %rax, %rsp; restore' "${any[@]}"
returner unknown "$other" "$usual" "${any[@]}" 'keeps = frame'

# A small handler is no part of entry code, though it runs STI or a call follows it.
returner proved "sti; $other" 'cli; mov %rax, %rsp; restore; swap_if_user'
returner no-irq-window "sti; $other" 'mov %rax, %rsp; restore; swap_if_user'
returner proved "$other" 'mov %rax, %rsp; call idle; restore; swap_if_user'
FIRST=$other returner unknown "$other" 'mov %rax, %rsp; call idle; restore; swap_if_user'
settles proved
