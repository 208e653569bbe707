#!/usr/bin/env bash
# Events inside entry and exit code: nmi-safe and iret-fault. tests/kernels/entries/expected.txt has more.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh
SOURCE=tests/kernels/entries/events.S

sound='leave_ist; save_event; handle_by_gs_base'
# finds EXPECTED FINDING ARGUMENT...
finds() {
  variant "$1" "${@:3}"
  expect_output "$2"
}
# ist NUMBER STACK: set-up code that fills in the TSS.
ist() {
  echo "movq \$$2, tss + 28 + 8 * $1(%rip)"
}

# A second interrupt would begin at the top of the same IST.
on_ist="GATES=gate 2, nmi, 1; gate 32, irq, 2; movw \$33 * 16 - 1, idt_pointer(%rip); $(ist 2 other_stack+4096)"
variant proved "$on_ist" 'ELSEWHERE=irq: save_event; handle_by_gs_base'
finds unknown 'IST 2 is' "$on_ist" 'ELSEWHERE=irq: save_event; testb $3, CS; jnz 7f; sti; nop; cli; 7: handle_by_gs_base'
finds unknown 'IST 2 is' "$on_ist" 'ELSEWHERE=irq: save_event; testb $3, CS; jnz 7f
  ; mov other_stack(%rip), %eax; and $0x200, %eax; push %rax; popfq; cli; 7: handle_by_gs_base'

# The user's RSP in the TSS would be the next interrupt's stack.
finds unknown 'kernel-state' "GATES=gate 2, nmi, 1; gate 32, irq, 0; movw \$33 * 16 - 1, idt_pointer(%rip)" \
  'ELSEWHERE=irq: save_event; mov %rbx, tss + 4(%rip); handle_by_gs_base'

# What was run is no longer assumed.
variant proved
expect_verdict nmi-safe proved
expect_verdict iret-fault proved
expect_no_xpath "//assumption[@id='iret-faults-handled']"
expect_xpath "//assumption[@id='no-nmi'][contains(@scope, 'no gate which was run')]"
fatal='testb $3, 8(%rsp); jnz 1f; 2: hlt; jmp 2b; 1:'
all="gate 2, nmi, 1; gate 1, debug, 2; gate 18, check, 3; $(ist 2 other_stack+4096); $(ist 3 other_stack+8192)"
variant proved "GATES=$all" "ELSEWHERE=debug: $fatal; $sound; check: $fatal; $sound"
expect_no_xpath "//assumption[@id='no-nmi']"
expect_xpath "//assumption[@id='no-self-nesting'] and //assumption[@id='event-handlers']"

# The IRETQ of a #DB inside the NMI's code unblocks NMIs.
debug="gate 2, nmi, 1; gate 1, debug, 2; $(ist 2 other_stack+4096)"
finds nmi-safe 'a second NMI overwrites' "GATES=$debug" "ELSEWHERE=debug: $sound"
# Two slots of the TSS may name one stack.
finds nmi-safe 'a stack that is in use' "GATES=${debug/other_stack+4096/event_stack}" "ELSEWHERE=debug: $fatal; $sound"

# No other entry names the stack of RSP0, but the system call runs on it.
takes='push %rax; mov %rsp, %rax; mov tss + 4(%rip), %rsp; .rept 6; push 40(%rax); sub $8, %rax; .endr; pop %rax'
finds unknown 'not known to be free' "NMI=$takes; save_event; handle_by_gs_base" NO_FAULTS

# The system call keeps the user's RSP in a word, which an event may borrow but not keep.
on_kernel_gs() {
  echo "NMI=leave_ist; save_event; mov \$MSR_GS_BASE, %ecx; rdmsr; test %edx, %edx; jns 7f; $1; 7: handle_by_gs_base"
}
finds nmi-safe 'has yet to read' "$(on_kernel_gs 'movq $0, USER_RSP')"
finds nmi-safe 'has yet to read' "$(on_kernel_gs 'movq $0, cpu(%rip)')"
variant proved "$(on_kernel_gs 'mov USER_RSP, %rax; movq $0, USER_RSP; mov %rax, USER_RSP')"
variant proved "$(on_kernel_gs 'movq $0, WORK')"
# The same once the paths have rejoined, so that the base is a choice of two.
after_merge() {
  local enter='mov $MSR_GS_BASE, %ecx; rdmsr; mov %edx, %ebx; test %edx, %edx; js 7f; swapgs; 7:'
  echo "NMI=testb \$3, 8(%rsp); jnz 9f; save_event; $enter $1; test %ebx, %ebx; js 8f; swapgs; 8: handle_by_gs_base; 9: $sound"
}
variant proved "$(after_merge 'movq $0, WORK')"
finds nmi-safe 'has yet to read' "$(after_merge 'movq $0, USER_RSP')"
finds unknown 'has in use' "$(after_merge 'mov KERNEL_RSP, %rax; movq $0, -40(%rax)')"
# The store is in one pass of a loop, and the return comes after another.
passes='xor %ecx, %ecx; 5: inc %rcx; cmp $9000, %rcx; ja 7f; cmp $8000, %rcx; jne 5b; movq $0, USER_RSP; jmp 5b'
finds unknown 'has yet to read' "$(on_kernel_gs "$passes")"

# The address has an index, or the base was read from its MSR; only a part of the word is hit.
indexed='mov %r12d, %eax; and $8, %eax; movq $0, cpu'
finds unknown 'has yet to read' "$(on_kernel_gs "$indexed(%rax)")"
variant proved "$(on_kernel_gs "$indexed + 64(%rax)")"
finds nmi-safe 'has yet to read' "$(on_kernel_gs 'test %r12, %r12; setz %al; movzbl %al, %eax; movb $0, %gs:(%rax)')"
finds nmi-safe 'has yet to read' "$(on_kernel_gs 'shl $32, %rdx; or %rdx, %rax; movq $0, (%rax)')"
finds nmi-safe 'has yet to read' "$(on_kernel_gs 'movq $0, %gs:-4')"
# with_irq EXPECTED NMI_CODE IRQ_CODE: an interrupt from user mode runs the latter before it saves its registers.
with_irq() {
  variant "$1" "$(on_kernel_gs "$2")" 'GATES=gate 2, nmi, 1; gate 31, irq' \
    "ELSEWHERE=irq: testb \$3, 8(%rsp); jz 6f; swapgs; $3; swapgs; 6: save_event; handle_by_gs_base"
}
twice='xor %gs:64, %rax; xor %gs:64, %rax'
with_irq proved 'incq %gs:72' "$twice"
with_irq unknown 'incq %gs:64' "$twice"
with_irq unknown 'incq %gs:64' 'push %rax; and $8, %eax; mov %rbx, %gs:64(%rax); mov %gs:64(%rax), %rbx; pop %rax'
# An update passes nothing on, unless its flags or the word are looked at.
update='push %rax; mov %gs:64, %rax; subq $1, %gs:64'
with_irq proved 'incq %gs:64' "$update; xor %eax, %eax; pop %rax"
with_irq unknown 'incq %gs:64' "$update; setz %al; pop %rax"
with_irq nmi-safe 'incq %gs:64' "$update; xor %gs:64, %rax; pop %rax"
# A base that is no address is not the kernel's, whoever has loaded it.
with_irq proved nop 'push %rax; rdgsbase %rax; wrgsbase %rax; pop %rax'
with_irq nmi-safe nop 'push %rax; push %rbx; rdgsbase %rax; xor %ebx, %ebx; wrgsbase %rbx; wrgsbase %rax; pop %rbx; pop %rax'
finds unknown data-selectors "$(on_kernel_gs 'mov $0x18, %eax; mov %eax, %ds')"

# Nor may it change a pointer that an entry will follow, or store into a stack that is in use.
finds unknown 'follows as a pointer' "$(on_kernel_gs 'movq $0, KERNEL_RSP')"
finds unknown 'follows as a pointer' "$(on_kernel_gs 'movq $0, tss + 4(%rip)')"
finds unknown 'has in use' "$(on_kernel_gs 'movq $0, task_stack - 40(%rip)')"
finds unknown 'has in use' "$(on_kernel_gs 'mov KERNEL_RSP, %rax; movq $0, -40(%rax)')"
finds unknown 'unblocks NMIs' "$(on_kernel_gs 'sti; nop; nop; cli')"

# A gate may know the kernel's one GS base, and an entry may load it again.
by_value='mov $MSR_GS_BASE, %ecx; rdmsr; shl $32, %rdx; or %rax, %rdx; cmp $cpu, %rdx; je 7f; test %rdx, %rdx; jns 7f; inc %r9; mov %r9, (%rsp)'
finds unknown 'another GS base than the constant' "NMI=leave_ist; save_event; $by_value; 7: handle_by_gs_base"
with_irq unknown nop 'mov %rbx, %gs:64; mov $cpu, %rbx; wrgsbase %rbx; mov %gs:64, %rbx'

# A stack that is loaded from the interrupted one.
variant unknown 'GATES=gate 2, nmi, 1; gate 31, irq' \
  'ELSEWHERE=irq: save_event; testb $3, CS; jnz 7f; mov RSP, %rax; mov (%rax), %rsp; 7: handle_by_gs_base'

# The IST has to name a stack.
finds unknown 'not seen to hold a kernel stack' 'GATES=gate 2, nmi, 2'
finds unknown 'not seen to hold a kernel stack' "GATES=gate 2, nmi, 2; $(ist 2 0x400000)"
finds unknown 'lies over a word' "GATES=gate 2, nmi, 2; $(ist 2 cpu+16)"

# Where interrupts are on, the kernel's base is loaded. Of the other flags too little is known to refute.
skips_test() {
  echo "NMI=leave_ist; save_event; testb \$3, CS; jnz 7f; $1 7f; handle_by_saved_cs; 7: handle_by_gs_base"
}
variant proved "$(skips_test 'testl $IF, RFLAGS; jz')"
finds unknown 'if the saved RSP and flags' "$(skips_test 'testl $0x40000, RFLAGS; jz')"
# After SYSCALL, RSP is whatever the user likes.
finds nmi-safe "on the user's stack" "$(skips_test 'cmpq $0, RSP; jns')"

# A register is lost at one instruction alone, which the counterexample names.
loses='testb $3, 8(%rsp); jnz 1f; cmpq $PLACE, (%rsp); jne 1f; xor %r9d, %r9d; 1:'
finds nmi-safe 'gets back another r9' "NMI=$loses $sound" PLACE=by_iret
expect_xpath "//counterexample[@interrupts='by_iret']"
variant proved "NMI=$loses $sound" PLACE=by_iret+1

# Without an IST, the CPU pushes on the user's stack, or over what an exit has yet to read.
finds nmi-safe 'a stack that the user chooses' 'GATES=gate 2, nmi' 'NMI=save_event; handle_by_gs_base'
variant proved 'GATES=gate 2, nmi' 'NMI=save_event; handle_by_gs_base' \
  '[waive no-nmi-source]' 'entries = nmi' 'obligations = nmi-safe' 'reason = The board has no source of NMIs.'
expect_verdict nmi-safe waived
# only_interrupts EXPECTED CODE: a kernel with no system call, whose interrupt begins so.
only_interrupts() {
  variant "$1" NO_SYSCALL 'NMI=save_event; handle_by_gs_base' 'GATES=gate 2, nmi; gate 31, irq' \
    "ELSEWHERE=irq: $2; save_event; handle_by_gs_base"
}
only_interrupts proved 'push %rax; pop %rax'
only_interrupts nmi-safe 'mov %rax, -8(%rsp); mov -8(%rsp), %rax'
expect_output 'reads below RSP'
only_interrupts nmi-safe 'push %rax; add $8, %rsp; sub $8, %rsp; pop %rax'
only_interrupts nmi-safe 'add $40, %rsp; sub $40, %rsp'
only_interrupts proved 'push %rax; pop %rax; push %rax; pop %rax'

# An IRETQ of the words that the CPU pushed is taken not to fault, and the report says so.
variant proved 'GATES=gate 2, nmi, 1; gate 31, irq' 'ELSEWHERE=irq: iretq'
expect_xpath "//assumption[@id='pushed-frames']"

# Code that was not followed may be in any state.
finds unknown 'not every state is known' 'GATES=gate 2, nmi, 1; gate 31, irq' 'ELSEWHERE=irq: jmp *%rax'
expect_verdict nmi-safe unknown
expect_verdict iret-fault unknown

# A gate may find its IRETQ by a subtraction and a length.
SOURCE=tests/kernels/entries/gates.S
variant proved FAULT_RANGE=0
variant iret-fault FAULT_RANGE=1
variant proved FAULT_RANGE_BACK=1
variant iret-fault FAULT_RANGE_BACK=2
