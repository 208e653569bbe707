#!/usr/bin/env bash
# Frames off the stack, run-to-user functions, and the guesses that must be unknown when they fail.
. tests/lib.sh
. tests/kernels/lib.sh

BLOCK="//assumption[@id='frame-block']"

# The thread is found again through its pointer after the call.
in_thread=('ENTER=swapgs; mov %rsp, SCRATCH; mov %gs:16, %rsp; add $160, %rsp')
handler='mov %rsp, %rdi; mov STACK, %rsp; sti; call *handler(%rip); cli'
variant proved "${in_thread[@]}" "CALL=$handler; mov %gs:16, %rsp"
expect_xpath "$BLOCK"
variant single-step "${in_thread[@]}" "CALL=$handler; mov %gs:16, %rsp" 'TEST_FLAGS=test $0x10000, %r11; jnz slow'
variant unknown "${in_thread[@]}" "CALL=$handler; mov %gs:24, %rsp"
expect_output 'not known to be the frame'

variant proved
expect_no_xpath "$BLOCK"
variant unknown 'CALL=mov %rsp, %rdi; call *handler(%rip); cli; mov %rax, %rsp' RESULT=
expect_output 'result = rdi'

# An interrupt in kernel mode that stores into a per-CPU frame.
per_cpu=('ENTER=swapgs; mov %rsp, SCRATCH; lea block + 160(%rip), %rsp'
  'CALL=mov %rsp, %rbx; mov STACK, %rsp; sti; call *handler(%rip); cli; mov %rbx, %rsp'
  '[entry tick]' 'via = interrupt' 'from = kernel')
variant proved "${per_cpu[@]}" 'ELSEWHERE=tick: incq variable(%rip); iretq; .bss; .skip 4096; block: .skip 160'
variant unknown "${per_cpu[@]}" 'ELSEWHERE=tick: mov %rax, block + 8(%rip); iretq; .bss; .skip 4096; block: .skip 160'
expect_output 'frame-block'

# A selector that the guard reads is no padding.
variant entry-frame 'FIVE=push $USER_SS; push SCRATCH; push %r11; push $0; push %rcx'

resumer() {
  build_kernel "$KERNEL" tests/kernels/resumer.S "${@:2}"
  expect_check "$1"
}
resumer proved
expect_xpath "//assumption[@id='resumes-resume'][contains(., 'at *(0x')]"
expect_no_xpath "//entry[@name='by_sysret']"
resumer proved '-DDEPART=jmp *handler(%rip)'
resumer unknown '-DDEPART=jmp *%rax'
resumer single-step -DREFUSED=0x10000
expect_no_xpath "//obligation[@id='no-kernel-fault'][@verdict='refuted']"
resumer no-irq-window -DDISABLE=
resumer proved -DDISABLE= -DENABLE= '-DELSEWHERE=idle: sti; hlt; cli; ret'
resumer unknown -DDISABLE= -DENABLE= '-DELSEWHERE=enable: sti; ret'
expect_output 'begin it with CLI'
# A caller that goes round the guard.
build_kernel "$KERNEL" tests/kernels/resumer.S '-DELSEWHERE=function hasty; cli; call by_sysret'
expect_check no-kernel-fault

# A handler that cannot be read whole, in a kernel that never leaves interrupts on.
unread='serve: sub $8, %rsp; call *handler(%rip); add $8, %rsp; ret'
variant unknown 'CALL=mov %rsp, %rdi; call serve' "ELSEWHERE=$unread; idle: sti; hlt; cli; ret"
expect_output 'interrupts = off'
variant proved 'CALL=mov %rsp, %rdi; call serve' "ELSEWHERE=$unread" '[call serve]' 'interrupts = off'
variant no-irq-window 'CALL=mov %rsp, %rdi; call serve' "ELSEWHERE=$unread; enable: sti; ret"

# The instructions that the first lines give do mend the guard.
variant no-kernel-fault 'GUARD=mov RIP(%rsp), %rcx'
expect_output '^  refuted: every fault found lies in the guard'
added=$(xmllint --xpath '//exit/obligation/counterexample/missing-test/@instructions' "$REPORT" | cut -d '"' -f 2 | sort -u | paste -sd ';')
variant proved "GUARD=$added"
variant single-step TEST_FLAGS= 'LEAVE=mov 24(%rsp), %rsp; sysretq'
expect_no_output 'every fault found'
