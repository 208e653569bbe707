#!/usr/bin/env bash
# A direct callee is held to what a summary takes for granted, however long it is and whatever else it calls.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# helper EXPECTED BODY ARGUMENT...: a callee that is too large to be entered on sight.
helper() {
  variant "$1" BEFORE_GUARD='call helper; cli' \
    ELSEWHERE="helper: call *handler(%rip); .rept 100; incq variable(%rip); .endr; $2; ret" "${@:3}"
}
helper proved 'pushfq; cli; popfq'

helper user-gs 'cmpb $0, variable(%rip); je 1f; swapgs; 1:'
helper proved 'cli; swapgs; swapgs'
helper no-kernel-fault 'pushfq; orl $0x4000, (%rsp); popfq'
helper no-kernel-fault 'mov $0x4202, %edi; call 1f; ret; 1: push %rdi; popfq'
for source in 'RFLAGS(%rbx)':no-kernel-fault 'variable(%rip)':proved; do
  variant "${source#*:}" BEFORE_GUARD='mov %rsp, %rdi; call helper; cli' \
    ELSEWHERE="helper: push %rbx; mov %rdi, %rbx; call *handler(%rip); push ${source%:*}; popfq; pop %rbx; ret"
done
helper user-gs 'mov $variable, %rdi; call 1f; ret; 1: mov $0xc0000102, %ecx; mov %edi, %eax; shld $32, %rdi, %rdx; wrmsr'
helper user-gs 'mov $0xc0000101, %ecx; rdmsr; inc %ecx; wrmsr'
helper proved 'mov $0xc0000102, %ecx; mov variable(%rip), %eax; xor %edx, %edx; wrmsr' # a thread's new base
helper unknown 'mov $0x18, %eax; mov %eax, %ds'
helper proved 'mov $0x2b, %eax; mov %eax, %ds'
helper unknown 'mov $0xc0000084, %ecx; rdmsr; btr $9, %eax; wrmsr'
helper unknown 'mov $0xc0000084, %edi; call 1f; ret; 1: mov %edi, %ecx; mov variable(%rip), %eax; cltd; wrmsr'
helper proved 'mov $0x48, %edi; call 1f; ret; 1: mov %edi, %ecx; mov variable(%rip), %eax; cltd; wrmsr'

flip='mov %cr3, %rax; xor $0x1000, %rax; mov %rax, %cr3'
isolated=(RESULT="mov %rax, RAX(%rsp)" SAVE="save; $flip" AFTER_GUARD="$flip" SLOW="$flip; restore; swapgs; iretq"
  '[machine]' 'isolation = yes' 'user-cr3 = cr3 & 0x1000')
helper proved 'mov %cr3, %rax; mov %rax, %cr3' "${isolated[@]}"
helper no-irq-window "$flip; sti; nop; cli; $flip" "${isolated[@]}"
helper no-irq-window 'mov %cr3, %rdx; mov %gs:24, %rax; mov %rax, %cr3; sti; nop; cli; mov %rdx, %cr3' "${isolated[@]}"

# Behind a jump table of either kind, and deep down.
cases='ret; 2: ret; 3: SECOND; ret; .section .rodata'
for switch in "and \$1, %eax; jmp *1f(, %rax, 8); $cases; 1: .quad 2b, 3b; .text" \
  "and \$1, %eax; lea 1f(%rip), %rdx; movslq (%rdx, %rax, 4), %rax; add %rdx, %rax; jmp *%rax; $cases;
    1: .long 2b - 1b, 3b - 1b; .text"; do
  helper proved "$switch" SECOND=nop
  helper user-gs "$switch" SECOND=swapgs
done
helper user-gs '.rept 40; call . + 6; ret; .endr; swapgs'

# It goes past the guard by a computed jump, or has its own callee change its return address.
helper no-kernel-fault 'test %eax, %eax; jz 1f; add $8, %rsp; lea fast(%rip), %rax; jmp *%rax; 1:'
helper no-kernel-fault 'call inner; ret; inner: movq $fast, 8(%rsp)'

# It answers through a pointer, or returns one into the frame.
for answer in 0:proved 1:user-gs; do
  variant "${answer#*:}" BEFORE_GUARD='push $0; mov %rsp, %rdi; call helper; cli; pop %rax; test %eax, %eax; jz guard; swapgs' \
    ELSEWHERE="helper: movq \$${answer%:*}, (%rdi); ret"
done
variant no-kernel-fault BEFORE_GUARD='mov %rsp, %rdi; call helper; cli; mov %rax, %rbx' AFTER_GUARD='btsq $55, RCX(%rbx)' \
  ELSEWHERE='helper: push %rdi; call *handler(%rip); pop %rax; ret'

# One that is entered for the sake of the work flags may still edit the frame.
variant proved BEFORE_GUARD='mov %rsp, %rdi; call edit; 1: cli; cmpq $0, %gs:16; jne 1b; call count' \
  ELSEWHERE='edit: incq RBX(%rdi); ret; count: incq %gs:24; ret' '[machine]' 'work-flags = gs + 16'

# A line about its interrupts does not excuse a store to the work flags, nor an STI in plain sight.
late=(BEFORE_GUARD='1: cmpq $0, %gs:16; jne 1b; call late' '[machine]' 'work-flags = gs + 16' '[call late]' 'interrupts = unchanged')
variant proved "${late[@]}" ELSEWHERE='late: orb $1, %gs:24; ret'
variant no-pending-work "${late[@]}" ELSEWHERE='late: orb $1, %gs:16; ret'
variant no-pending-work "${late[@]}" ELSEWHERE='late: sti; nop; cli; ret'

# One that runs after the guard, and leaves the frame alone, is no fault.
variant proved AFTER_GUARD='call helper' ELSEWHERE='helper: incq variable(%rip); pushfq; cli; popfq; ret'
# One that restores IF from its stack must not have let the word be changed, and a RET may be a jump.
late() {
  variant "$1" AFTER_GUARD='call helper' ELSEWHERE="helper: $2; ret; raise: orl \$0x200, (%rdi); ret; enable: sti; ret"
}
late no-irq-window 'pushfq; mov %rsp, %rdi; call raise; popfq'
late no-irq-window 'pushfq; mov %rsp, variable(%rip); call 1f; popfq; ret; 1: mov variable(%rip), %rdi; jmp raise'
late no-irq-window 'pushfq; lea variable(%rip), %rdi; cmpb $0, (%rdi); cmove %rsp, %rdi; orl $0x200, (%rdi); popfq'
late no-irq-window 'pushfq; lea variable(%rip), %rdi; cmpb $0, (%rdi); je 1f; mov %rsp, %rdi; 1: orl $0x200, (%rdi); popfq'
late no-irq-window 'push $0; mov %rsp, %rdi; call raise; pop %rdi; test %edi, %edi; jnz enable'
late no-irq-window 'push %rsp; mov %rsp, %rdi; call raise; pop %rdi; cmp %rdi, %rsp; jne enable'
late no-irq-window 'lea enable(%rip), %rdi; push %rdi'
late proved 'pushfq; lea variable(%rip), %rdi; call raise; popfq'
# Those helpers are entered. Below a handler, only the reading of their code can tell.
below() {
  variant "$1" CALL='mov %rsp, %rdi; call outer' ELSEWHERE="outer: incq variable(%rip); call helper; ret;
    helper: $2; ret; raise: orl \$0x200, (%rdi); ret; enable: sti; ret" "${@:3}"
}
below no-irq-window 'pushfq; mov %rsp, %rdi; call raise; popfq'
below no-irq-window 'pushfq; lea variable(%rip), %rdi; cmpb $0, (%rdi); cmove %rsp, %rdi; orl $0x200, (%rdi); popfq'
below no-irq-window 'pushfq; lea variable(%rip), %rdi; cmpb $0, (%rdi); je 1f; mov %rsp, %rdi; 1: orl $0x200, (%rdi); popfq'
below no-irq-window 'push $0; mov %rsp, %rdi; call raise; pop %rdi; test %edi, %edi; jnz enable'
below no-irq-window 'lea enable(%rip), %rdi; push %rdi'
below proved 'pushfq; lea variable(%rip), %rdi; call raise; popfq'
tested='pop %rdi; test %edi, %edi; jnz enable'
below proved "push \$0; call raise; $tested"
below no-irq-window "push \$0; movzbl variable(%rip), %edi; and \$1, %edi; movb \$1, (%rsp,%rdi); $tested"
below no-irq-window "push \$0; push \$0; lea 8(%rsp), %rdi; call 1f; pop (%rsp); $tested; ret; 1: orl \$1, -8(%rdi)"
below no-irq-window "push \$0; call above; $tested; ret; above: orl \$1, 8(%rsp)"
below no-irq-window "push \$0; call onward; $tested; ret; onward: jmp above; above: orl \$1, 8(%rsp)"
below no-irq-window 'push %rbx; xor %ebx, %ebx; call clobber; test %ebx, %ebx; pop %rbx; jnz enable; ret; clobber: inc %rbx'
below no-irq-window 'push %rsp; mov %rsp, %rdi; call raise; pop %rdi; cmp %rdi, %rsp; jne enable'
below no-irq-window 'push %rbx; mov %rsp, %rdi; call raise; pop %rdi; cmp %rdi, %rbx; jne enable'
for second in nop:proved sti:no-irq-window; do
  below "${second#*:}" "mov variable(%rip), %eax; and \$1, %eax; jmp *1f(, %rax, 8); $cases; 1: .quad 2b, 3b; .text" \
    SECOND="${second%:*}"
done
# These are entered, for an argument, for flags that another has saved, and for a local whose address another has.
late proved 'xor %edi, %edi; call 1f; ret; 1: incq variable(%rip); test %edi, %edi; jnz enable'
late proved 'call 1f; incq variable(%rip); push %rax; popfq; ret; 1: incq variable(%rip); pushfq; pop %rax; cli'
late proved 'call 1f; incq variable(%rip); test %eax, %eax; jnz enable; ret; 1: incq variable(%rip); pushfq; pop %rax; cli; and $0x200, %eax'
below no-irq-window 'pushfq; mov %rsp, variable(%rip); call 1f; popfq; ret; 1: mov variable(%rip), %rdi; jmp raise'
below no-irq-window 'pushfq; lea 8(%rsp), %rdi; call 1f; popfq; ret; 1: orl $0x200, -8(%rdi)'
variant no-kernel-fault AFTER_GUARD='call helper' ELSEWHERE='helper: btsq $55, RCX + 8(%rsp); ret'
