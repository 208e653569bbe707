#!/usr/bin/env bash
# The shapes of code that Linux's debugging options make.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

stay_off=('[call hooks]' 'symbols = indirect' 'interrupts = stay-off')
# late EXPECTED BODY FUNCTIONS: a callee after the last CLI, too large to be entered on sight.
late() {
  variant "$1" BEFORE_GUARD='call late' "${stay_off[@]}" \
    ELSEWHERE="late: .rept 300; incq variable(%rip); .endr; call *handler(%rip); $2; ret; trace: ret; $3"
}

# Lockdep calls its tracer between the test of the saved flags and the STI.
unlock='unlock: bt $9, %edi; jnc 1f; call trace; sti; 1: ret'
late proved 'mov variable(%rip), %rdi; call unlock' "$unlock"
expect_xpath "//assumption[@id='hooks'][contains(., 'unlock+0x4')]"
late no-irq-window 'mov variable(%rip), %rdi; call unlock' "${unlock/\$9/\$8}"

# Its reports call much. An STI far down is named, and is no refutation; another fault still is one.
deep='one: call two; ret; two: call three; ret; three: cmpb $0, variable(%rip); je 1f; sti; 1: ret'
late no-irq-window 'call two' "$deep"
late unknown 'call one' "$deep"
expect_output 'late must leave interrupts off, and whether it can get to three\+0x9, 3 calls down'
variant no-irq-window BEFORE_GUARD='call late' AFTER_GUARD=sti "${stay_off[@]}" \
  ELSEWHERE="late: .rept 300; incq variable(%rip); .endr; call one; ret; $deep"

# The first handler may well enable interrupts, so only an STI that is very far down is doubted.
chain() { echo ".rept $1; call 1f; ret; 1:; .endr; cmpb \$0, variable(%rip); je 2f; sti; 2: ret"; }
variant no-irq-window 'CALL=call serve' "${stay_off[@]}" "ELSEWHERE=serve: call *handler(%rip); $(chain 5)"
variant unknown 'CALL=call serve' "${stay_off[@]}" "ELSEWHERE=serve: call *handler(%rip); $(chain 14)"

# Clang keeps "interrupts were off" in the low byte of a register that differs on two paths.
remembers='cmpb $0, variable(%rip); je 1f; mov %rdi, %rsi; 1: mov $1, %sil; je 2f; mov %rdx, %rsi; mov $1, %sil; 2: test %sil, %sil; jne 3f; sti; 3:'
late proved "$remembers nop" ''
late no-irq-window "${remembers/\$1, %sil/\$0, %sil} nop" ''

# The work loop is found, and its bit 4 with it, though its CLI and STI are in helpers that call a tracer.
variant no-pending-work '[machine]' 'work-flags = variable' 'work-mask = 1' "${stay_off[@]}" \
  CALL='mov %rsp, %rdi; sti; call *handler(%rip)' BEFORE_GUARD='call work' ELSEWHERE='mask: cli; call *handler(%rip); ret;
  unmask: call *handler(%rip); sti; ret; work: sti; 1: call mask; mov variable(%rip), %ebx; test $1, %ebx; jz 3f;
  call unmask; test $4, %ebx; jz 1b; call *handler(%rip); jmp 1b; 3: ret'
expect_output 'work-bits: 0x5,'

# DEBUG_ENTRY unblocks NMIs by an IRETQ to the next instruction. What follows is examined.
# self_return EXPECTED FLAGS_EDIT AFTER
self_return() {
  variant "$1" BEFORE_GUARD="push \$0; push %rsp; addq \$8, (%rsp); pushfq; $2; push \$0x10; push \$1f; iretq; 1: $3"
}
self_return proved nop nop
self_return user-gs nop swapgs
# One that loads other flags is not taken for that.
self_return unknown 'orq $0x200, (%rsp)' nop
