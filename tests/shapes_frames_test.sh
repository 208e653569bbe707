#!/usr/bin/env bash
# Frames off the stack, run-to-user functions, and the guesses that must be unknown when they fail.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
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
expect_output 'result = any_frame'

# An interrupt in kernel mode that stores into a per-CPU frame.
per_cpu=('ENTER=swapgs; mov %rsp, SCRATCH; lea block + 160(%rip), %rsp'
  'CALL=mov %rsp, %rbx; mov STACK, %rsp; sti; call *handler(%rip); cli; mov %rbx, %rsp'
  '[entry tick]' 'via = interrupt' 'from = kernel')
variant proved "${per_cpu[@]}" 'ELSEWHERE=tick: incq variable(%rip); iretq; .bss; .skip 4096; block: .skip 160'
variant unknown "${per_cpu[@]}" 'ELSEWHERE=tick: mov %rax, block + 8(%rip); iretq; .bss; .skip 4096; block: .skip 160'
expect_output 'frame-block'

# Interrupts may open before the call.
variant proved "${in_thread[@]}" "CALL=${handler/sti/sti; nop}; mov %gs:16, %rsp"
expect_xpath "$BLOCK"

# The user's RSP stays in its per-CPU word across a call.
scratch=(-w 'FIVE=push %r11; push %rcx' SAVE= GUARD= 'RESULT=.irp r, edi, esi, edx, r8d, r9d, r10d; xor %\r, %\r; .endr'
  'RESTORE=pop %rcx; pop %r11' 'LEAVE=mov SCRATCH, %rsp; swapgs; sysretq' SLOW=
  'ELSEWHERE=serve: .rept 2000; incq variable(%rip); .endr; call *handler(%rip); ret')
variant entry-frame "${scratch[@]}" 'CALL=sti; call serve; cli'
variant unknown "${scratch[@]}" 'CALL=call serve; cli'
expect_output 'as a task switch would'

# A slot that nothing fills.
gap='SAVE=.irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9; push %\r; .endr; sub $8, %rsp; .irp r, r11, r12, r13, r14, r15; push %\r; .endr'
variant no-leak "$gap" 'CALL=call *handler(%rip); cli'
variant unknown "$gap"
expect_output 'never wrote'

# Two layouts of one entry that share a handler.
other='other: push %rdi; push %rsi; push %rdx; mov %rsp, %rdi; call *handler(%rip); ud2'
variant entry-frame 'SAVE=test %eax, %eax; js other; save' "ELSEWHERE=$other"

# A loop from a pointer in memory to a word of the stack.
erase() { variant "$1" "BEFORE_GUARD=mov %gs:40, %rdi; lea $2(%rsp), %rsi; 1: movq \$0, (%rdi); add \$8, %rdi; cmp %rsi, %rdi; $3 1b"; }
erase proved 0 jb
erase unknown 0 jbe
erase unknown 160 jne
expect_output 'belies `regions`'
variant unknown 'BEFORE_GUARD=mov %gs:40, %rdi; lea 160(%rsp), %rsi; 1: cmp %rsi, %rdi; jae 2f; movq $0, (%rdi); add $8, %rdi; jmp 1b; 2:'
variant unknown 'BEFORE_GUARD=mov %gs:40, %rdi; 1: movq $0, (%rdi); add $8, %rdi; cmp STACK, %rdi; jb 1b'
expect_output 'belies `regions`'

# A fixed stretch below a top of the stack that is loaded again.
wipe() { variant "$1" "RESULT=mov %rax, RAX(%rsp); mov STACK, %rdi; sub \$1024, %rdi; mov \$$2, %ecx; xor %eax, %eax; rep stosq" "${@:3}"; }
wipe unknown 108
expect_output "the word that the stack's top is loaded from"
wipe proved 108 '[stable]' 'top = gs + 8'
wipe equivalence 109

# The frame lies a page above RSP.
variant proved 'CALL=mov %rsp, %rbx; sub $4096, %rsp; call *handler(%rip); cli; mov %rbx, %rsp'

# Without FSGSBASE, the user's own selector may bring its base back.
variant unknown 'CALL=mov %gs, %ebx; mov %rsp, %rdi; call *handler(%rip); cli; swapgs; mov %ebx, %gs; swapgs'
variant user-gs 'CALL=mov %rsp, %rdi; call *handler(%rip); cli; swapgs; xor %ebx, %ebx; mov %ebx, %gs; swapgs'

# Selectors that the exit fills in are padding, and one that the guard reads is not.
variant proved 'FIVE=push $0; push SCRATCH; push %r11; push $0; push %rcx' TEST_CS= TEST_SS= \
  'SLOW=movq $USER_CS, CS(%rsp); movq $USER_SS, SS(%rsp); restore; swapgs; iretq'
variant entry-frame 'FIVE=push $USER_SS; push SCRATCH; push %r11; push $0; push %rcx'

resumer() {
  build_kernel "$KERNEL" tests/kernels/resumer.S "${@:2}"
  expect_check "$1"
}
resumer proved
expect_xpath "//assumption[@id='resumes-resume'][contains(., 'at *(current) + 0x40')]"
expect_no_xpath "//entry[@name='by_sysret']"
resumer proved '-DDEPART=jmp *handler(%rip)'
resumer unknown '-DDEPART=jmp *%rax'
# It calls a helper, and then returns into the code that ran the thread.
helper='-DELSEWHERE=function helper; jmp *handler(%rip)'
resumer proved '-DDEPART=call helper; mov handler(%rip), %rsp; ret' "$helper"
resumer unknown '-DDEPART=call helper; push %rbx; ret' "$helper"
resumer single-step -DREFUSED=0x10000
expect_no_xpath "//obligation[@id='no-kernel-fault'][@verdict='refuted']"
resumer no-irq-window -DDISABLE=
resumer proved -DDISABLE= -DENABLE= '-DELSEWHERE=idle: sti; hlt; cli; ret'
resumer unknown -DDISABLE= -DENABLE= '-DELSEWHERE=enable: sti; ret'
expect_output 'begin it with CLI'
resumer unknown -DDISABLE= -DENABLE= '-DELSEWHERE=function spawn; push $0; push %rsi; push $0x202; push $0x10; push %rdi; iretq'
# What the entry or a caller does to the machine is not lost on the way.
resumer unknown '-DSAVED=wrgsbase %rsp'
resumer unknown '-DSAVED=mov $0x18, %eax; mov %eax, %ds'
expect_output 'data-selectors'
resumer user-gs '-DENABLE=swapgs'
expect_no_xpath "//obligation[@id='no-kernel-fault'][@verdict='refuted']"
resumer user-gs '-DENABLE=call helper' '-DELSEWHERE=function helper; swapgs; ret'
# A caller that goes round the guard.
build_kernel "$KERNEL" tests/kernels/resumer.S '-DELSEWHERE=function hasty; cli; call by_sysret'
expect_check no-kernel-fault

# A handler that cannot be read whole, in a kernel that never leaves interrupts on.
unread='serve: sub $8, %rsp; call *handler(%rip); add $8, %rsp; ret'
variant unknown 'CALL=mov %rsp, %rdi; call serve' "ELSEWHERE=$unread; idle: sti; hlt; cli; ret"
expect_output 'interrupts = off'
# What `init` drafts for it, and for the start of the first program, is enough.
variant unknown 'CALL=mov %rsp, %rdi; call serve' "ELSEWHERE=$unread; start: swapgs; iretq"
adopt_drafts
expect_check proved --profile "$PROFILE"
variant no-irq-window 'CALL=mov %rsp, %rdi; call serve' "ELSEWHERE=$unread; enable: sti; ret"

# The instructions that the first lines give do mend the guard.
variant no-kernel-fault 'GUARD=mov RIP(%rsp), %rcx'
expect_output '^  refuted: every fault found lies in the guard'
added=$(xmllint --xpath '//exit/obligation/counterexample/missing-test/@instructions' "$REPORT" | cut -d '"' -f 2 | sort -u | paste -sd ';')
variant proved "GUARD=$added"
variant single-step TEST_FLAGS= 'LEAVE=mov 24(%rsp), %rsp; sysretq'
expect_no_output 'every fault found'
