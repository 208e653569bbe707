#!/usr/bin/env bash
# What lies between the guard and the user: restores, stacks, GS, interrupts and leaks.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# Ways to restore the registers.
by_moves='.set at, 0; .irp r, RESTORED; mov at(%rsp), %\r; .set at, at + 8; .endr'
variant proved RESTORE="$by_moves; add \$RIP, %rsp"
variant proved AFTER_RESTORE='mov (%rsp), %rcx; mov 16(%rsp), %r11'
variant proved LEAVE='pop %rcx; add $8, %rsp; pop %r11; pop %rsp; swapgs; sysretq'
variant proved LEAVE='swapgs; mov 24(%rsp), %rsp; sysretq'
variant proved AFTER_RESTORE='xor %r8, %r9; xor %r9, %r8; xor %r8, %r9; xchg %r8, %r9'
variant proved AFTER_RESTORE='push %rax; mov %cr3, %rax; pop %rax; lfence; verw variable(%rip)'
variant equivalence AFTER_RESTORE='mov %ebx, %ebx'
variant equivalence AFTER_RESTORE='mov %bl, %bh'
variant equivalence AFTER_RESTORE='cltq'
variant equivalence AFTER_RESTORE='or $0x200, %r11'
variant equivalence AFTER_RESTORE='btr $63, %r11'
variant equivalence AFTER_RESTORE='movabs $0x123456789abcdef, %rcx; cmp %rcx, %r8; jne 1f; inc %r9; 1: mov (%rsp), %rcx'
variant equivalence TEST_RIP= AFTER_RESTORE='shl $16, %rcx; sar $16, %rcx'
variant equivalence LEAVE='mov 24(%rsp), %esp; swapgs; sysretq'
variant equivalence LEAVE='mov SCRATCH, %rsp; swapgs; sysretq'
variant equivalence LEAVE='swapgs; sysretq'
expect_verdict no-leak refuted
variant equivalence LEAVE='mov 24(%rsp), %rsp; swapgs; sysexitq'

# The slow way is held to the same reference.
variant equivalence SLOW='restore; xchg %r8, %r9; swapgs; iretq'
variant equivalence SLOW='restore; xor %r10d, %r10d; swapgs; iretq' '[entry entry]' 'clobbers = r10'
variant equivalence SLOW='restore; andq $~0x100, 16(%rsp); swapgs; iretq'
variant equivalence SLOW='restore; push %rax; swapgs; iretq'
variant unknown SLOW='restore; swapgs; iretl'
variant no-kernel-fault SLOW='restore; pushfq; orl $0x4000, (%rsp); popfq; swapgs; iretq'
variant proved FMASK=0x43700 SAVE='save; push $2; popfq'
variant proved FMASK=0x4700

# The result: all exits must agree on it.
variant proved RESULT=
variant equivalence AFTER_RESTORE='xor %eax, %eax'
variant equivalence SLOW='restore; xor %eax, %eax; swapgs; iretq'
variant equivalence AFTER_RESTORE='mov %rbx, %rax'
variant equivalence RESULT='mov %rax, RBX(%rsp)'
variant proved AFTER_GUARD='movq $0, RAX(%rsp)'

# A store into the frame, however it is addressed.
variant equivalence AFTER_GUARD='movb $0, RBX + 7(%rsp)'
variant equivalence AFTER_GUARD='movq $0, RBX - 3(%rsp)'
variant no-kernel-fault SAVE='save; mov %rsp, %rbp' AFTER_GUARD='btsq $47, RCX(%rbp)'
variant equivalence AFTER_GUARD='mov %gs:16, %eax; and $1, %eax; movq $0, (%rsp, %rax, 8)'
variant equivalence AFTER_GUARD='mov %rsp, %gs:16; mov %gs:16, %rax; movq $0, (%rax)'
variant equivalence AFTER_GUARD='mov %rsp, %rdi; xor %eax, %eax; stosq'
variant equivalence AFTER_GUARD='mov %rsp, %rdi; xor %eax, %eax; mov %gs:16, %ecx; rep stosb'
variant equivalence AFTER_GUARD='mov RBX(%rsp), %rax; movq $0, (%rax)'
variant equivalence AFTER_GUARD='mov STACK, %rax; movq $0, -56(%rax)'
variant equivalence AFTER_GUARD='mov $1000, %ecx; 1: cmp $7, %ecx; jne 2f; incq RBX(%rsp); 2: loop 1b'
variant proved AFTER_GUARD='mov $1000, %ecx; 1: incq variable(%rip); loop 1b'
variant proved AFTER_GUARD='incq %gs:16; lock incq variable(%rip); orq $0, RBX(%rsp)'
variant proved AFTER_GUARD='mov %gs:16, %rax; incq 8(%rax)'

# A trampoline stack.
copy='mov %rsp, %rsi; mov %gs:16, %rsp; sub $160, %rsp; mov %rsp, %rdi; cld'
variant proved AFTER_GUARD="$copy; mov \$20, %ecx; rep movsq"
variant proved AFTER_GUARD="$copy; mov \$20, %ecx; 1: mov -8(%rsi, %rcx, 8), %rax; mov %rax, -8(%rdi, %rcx, 8); loop 1b"
variant equivalence AFTER_GUARD="$copy; mov \$18, %ecx; rep movsq"

# GS.
variant user-gs SLOW='restore; iretq'
variant user-gs LEAVE='mov 24(%rsp), %rsp; swapgs; swapgs; sysretq'
variant user-gs LEAVE='swapgs; incq %gs:16; mov 24(%rsp), %rsp; sysretq'
variant user-gs ENTER='mov %rsp, SCRATCH; swapgs; mov STACK, %rsp'
variant user-gs SLOW='restore; cmpw $0x33, 8(%rsp); jne 1f; swapgs; 1: iretq'
variant proved SLOW='restore; testb $3, 8(%rsp); jz 1f; swapgs; 1: iretq'
variant user-gs AFTER_GUARD='swapgs; xor %eax, %eax; wrgsbase %rax; swapgs'
variant user-gs AFTER_GUARD='mov $0xc0000102, %ecx; xor %eax, %eax; xor %edx, %edx; wrmsr'
variant user-gs AFTER_GUARD='swapgs; xor %eax, %eax; mov %eax, %gs; swapgs'
variant proved AFTER_GUARD='mov $0x48, %ecx; xor %eax, %eax; xor %edx, %edx; wrmsr'
variant unknown AFTER_GUARD='mov $0xc0000081, %ecx; mov %gs:16, %edx; wrmsr'
globals='mov %rsp, variable(%rip); mov variable + 8(%rip), %rsp'
variant proved SWAP= ENTER="$globals" FIVE='push $0x2b; push variable(%rip); push %r11; push $0x33; push %rcx'

# Interrupts. STI delays them by one instruction, and POPF does not.
variant proved LEAVE='mov 24(%rsp), %rsp; swapgs; sti; sysretq'
variant no-irq-window LEAVE='mov 24(%rsp), %rsp; sti; swapgs; sysretq'
variant no-irq-window LEAVE='swapgs; push %r11; popfq; mov 24(%rsp), %rsp; sysretq'
variant no-irq-window SLOW='sti; restore; swapgs; iretq'
variant no-irq-window ENTER='swapgs; mov %rsp, SCRATCH; sti; nop; mov STACK, %rsp'
variant no-irq-window CALL='call *handler(%rip)'
variant no-irq-window BEFORE_GUARD='call *handler(%rip)'
variant no-irq-window CALL='sti; call *handler(%rip); cmpb $0, %gs:16; je 1f; cli; 1:'
variant proved CALL='sti; call *handler(%rip)' AFTER_RESTORE=cli SLOW='restore; cli; swapgs; iretq'
variant proved CALL='pushfq; sti; lea 8(%rsp), %rdi; call *handler(%rip); popfq'
variant proved CALL='sti; call *handler(%rip); call off' ELSEWHERE='off: cli; ret'
variant equivalence AFTER_RESTORE='sti; nop; cli; mov -16(%rsp), %rbx'
variant proved AFTER_RESTORE='mov -16(%rsp), %rbx'
to_kernel_tables='mov %cr3, %rsp; btr $12, %rsp; mov %rsp, %cr3'
to_user_tables='mov %cr3, %rax; bts $12, %rax; mov %rax, %cr3'
isolated=(ENTER="swapgs; mov %rsp, SCRATCH; $to_kernel_tables; mov STACK, %rsp"
  SLOW="$to_user_tables; restore; swapgs; iretq")
variant proved "${isolated[@]}" AFTER_GUARD="$to_user_tables"
variant no-irq-window "${isolated[@]}" AFTER_GUARD="$to_user_tables; sti; nop; cli"

# Leaks through a clobber.
clobbers=('[entry entry]' 'clobbers = r10')
variant proved "${clobbers[@]}" AFTER_RESTORE='mov $-1, %r10'
variant proved "${clobbers[@]}" AFTER_RESTORE='lea 1(%rbx), %r10'
variant proved "${clobbers[@]}" AFTER_RESTORE='mov %rsp, %r10; sub %rsp, %r10'
for leak in 'lea handler(%rip), %r10' 'mov %gs:16, %r10' 'mov %cr3, %r10' 'mov %sp, %r10w' 'rdgsbase %r10' \
  'mov $handler, %r10; mov %r10d, %r10d' 'mov -200(%rsp), %r10' 'xor %r10d, %r10d; cmpb $0, %gs:16; sete %r10b' \
  'cmpb $0, %gs:16; je 1f; xor %r10d, %r10d; 1:' 'movabs $0xffff888000000000, %r10'; do
  variant no-leak "${clobbers[@]}" AFTER_RESTORE="$leak"
done
# The kernel's data chooses twice, and both ways lead to the same harmless value.
twice='mov %rsp, %r10; cmpb $0, %gs:16; cmove %rbx, %r10'
variant proved "${clobbers[@]}" AFTER_RESTORE="$twice; cmovne %rbx, %r10"
variant no-leak "${clobbers[@]}" AFTER_RESTORE="$twice; cmovne %rbp, %r10"
variant no-leak "${clobbers[@]}" AFTER_RESTORE="$twice; cmovg %rbx, %r10"
variant no-leak RESULT='mov %rsp, RAX(%rsp)'
variant no-leak RESULT='movq $handler, RAX(%rsp)'
variant no-leak RESULT='mov %rdx, RAX(%rsp)'
variant no-leak BEFORE_GUARD='mov %rsp, RBX(%rsp)'
variant proved RESULT='movq $-38, RAX(%rsp)'
