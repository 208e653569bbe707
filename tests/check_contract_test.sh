#!/usr/bin/env bash
# A callee's contract comes from its code. What a profile claims is proved, assumed, or not believed.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# late EXPECTED BODY ARGUMENT...: a callee after the last CLI, too large to be entered on sight.
late() {
  variant "$1" BEFORE_GUARD='call late' ELSEWHERE="late: .rept 300; incq variable(%rip); .endr; $2; ret; $lock" "${@:3}"
}
lock='lock: pushfq; pop %rax; cli; ret; unlock: test $0x200, %edi; jz 1f; sti; 1: ret; die: sti; jmp die'

# Saved flags are followed through results, registers, the stack and arguments.
late proved 'call lock; push %rax; call lock; mov %rax, %rdi; call unlock; pop %rdi; call unlock'
late no-irq-window 'call lock; mov $0x200, %edi; call unlock'
late proved 'cmpb $0, variable(%rip); je 2f; call die; 2:'

# An indirect call may do anything, unless the profile says otherwise; then its site is named.
stay_off=('[call hooks]' 'symbols = indirect' 'interrupts = stay-off')
late no-irq-window 'call *handler(%rip)'
late proved 'call *handler(%rip)' "${stay_off[@]}"
expect_xpath "//assumption[@id='hooks'][contains(., 'late+0x834')]"
late no-irq-window 'call *handler(%rip); sti' "${stay_off[@]}"
variant no-irq-window CALL='sti; call *handler(%rip)' "${stay_off[@]}"

claim() { late "$1" "$2" '[call late]' "$3"; }
claim proved nop 'interrupts = unchanged'
expect_xpath "//proved-claim[@id='late']"
expect_no_xpath "//assumption[@id='late']"
claim proved 'call *handler(%rip)' 'interrupts = unchanged'
expect_xpath "//assumption[@id='late']"
expect_no_xpath //proved-claim
claim no-irq-window 'call *handler(%rip); sti' 'interrupts = unchanged'
claim proved 'call *handler(%rip); cli' 'interrupts = off'
expect_xpath "//proved-claim[@id='late']"
claim proved 'xor %esi, %esi' 'keeps = rdi'
expect_xpath "//proved-claim[@id='late']"
claim proved 'call *handler(%rip); cli' 'keeps = rsi'
expect_xpath "//assumption[@id='late']"
kept() { late "$1" "$2" BEFORE_GUARD='mov %rsp, %r8; call late; mov %r8, %rsp' -w '[call late]' 'keeps = r8'; }
kept proved 'call *handler(%rip); cli'
kept equivalence 'call *handler(%rip); cli; xor %r8d, %r8d'

# A callee after the test for work that stores elsewhere, with a claim or a way to stop.
tested() {
  late proved "$1" BEFORE_GUARD='1: cli; testb $1, flags(%rip); jz 2f; sti; call *handler(%rip); jmp 1b; 2: call late' -w \
    '[machine]' 'work-flags = flags' 'work-mask = 1' "${@:2}"
}
lock="$lock; .data; flags: .quad 0; .text"
tested nop '[call late]' 'keeps = rdi'
tested 'jnz 2f; sti; 3: hlt; jmp 3b; 2:'

# The work mask is the profile's, and every bit that the loop acts on.
work() {
  variant "$1" '[machine]' 'work-flags = variable' 'work-mask = 1' BEFORE_GUARD="1: cli; mov variable(%rip), %ebx;
    test \$$2, %ebx; jz 3f; sti; test \$4, %ebx; jz 2f; call *handler(%rip); 2: call *handler(%rip); jmp 1b; 3:"
}
work proved 5
work no-pending-work 1
