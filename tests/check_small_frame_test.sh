#!/usr/bin/env bash
# The usual small kernel saves RCX, R11 and RSP and little else, and has no IRET to fall back on.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

scrub='.irp r, edi, esi, edx, r8d, r9d, r10d; xor %\r, %\r; .endr'
trusting=('[assume]' 'top-page-unmapped = rip < 0x7ffffffff000' 'no-debugger = !TF && !RF')

# small EXPECTED ARGUMENT...: a later definition of a part replaces an earlier one.
small() {
  variant "$1" -w FIVE='push SCRATCH; push %r11; push %rcx' SAVE= CALL='call *handler(%rip); cli' RESULT="$scrub" GUARD= \
    RESTORE='pop %rcx; pop %r11' LEAVE='pop %rsp; swapgs; sysretq' SLOW= "${@:2}"
}

small proved "${trusting[@]}"
expect_xpath "//inferred[@name='frame'][contains(., 'rip rflags rsp')]"
small no-kernel-fault '[assume]' 'no-debugger = !TF && !RF'
small single-step "${trusting[@]::2}" 'no-resume = !RF'
small equivalence "${trusting[@]::2}" 'no-steps = !TF'

# Other orders, and more registers.
small proved "${trusting[@]}" FIVE='push %rcx; push SCRATCH; push %r11' RESTORE='pop %r11; mov 8(%rsp), %rcx'
arguments='push %rdi; push %rsi; push %rdx; push %r10; push %r8; push %r9'
small proved "${trusting[@]}" SAVE="$arguments" RESULT='pop %r9; pop %r8; pop %r10; pop %rdx; pop %rsi; pop %rdi'
small equivalence "${trusting[@]}" SAVE="$arguments" RESULT='pop %r8; pop %r9; pop %r10; pop %rdx; pop %rsi; pop %rdi'
small proved "${trusting[@]}" SAVE='push %rax' RESULT="$scrub; add \$8, %rsp"
small proved "${trusting[@]}" SAVE='push %rax' RESULT="$scrub; pop %rax"
small proved "${trusting[@]}" SAVE='sub $8, %rsp' RESULT="$scrub; add \$8, %rsp"
small proved "${trusting[@]}" SAVE='push %rbp; mov %rsp, %rbp; and $-16, %rsp' RESULT="$scrub; leave"
# A register that is pushed as an argument has no slot.
seventh=CALL='push %r9; call *handler(%rip); add $8, %rsp; cli'
small proved "${trusting[@]}" "$seventh"
small no-leak "${trusting[@]}" "$seventh" RESULT="${scrub/r9d/r8d}"
small proved "${trusting[@]}" "$seventh" '[entry entry]' 'clobbers = r9'
small equivalence "${trusting[@]}" RESTORE='pop %r11; pop %rcx'
small equivalence "${trusting[@]}" SAVE='mov %rdi, %rbx'
small equivalence "${trusting[@]}" SAVE='push %rbx' RESULT="$scrub; add \$8, %rsp"
small equivalence "${trusting[@]}" LEAVE='pop %rsp; swapgs; sysretl'
small equivalence "${trusting[@]}" LEAVE='mov SCRATCH, %rsp; swapgs; sysretq'
small no-leak "${trusting[@]}" RESULT="$scrub; mov %rsp, %rax"
small no-leak "${trusting[@]}" RESULT="${scrub/r10d/r9d}"
small no-leak "${trusting[@]}" RESULT="${scrub/edx/dx}"
small user-gs "${trusting[@]}" LEAVE='pop %rsp; sysretq'
small no-irq-window "${trusting[@]}" CALL='call *handler(%rip)'
small proved "${trusting[@]}" CALL='call *handler(%rip); cli; call *handler(%rip); cli'

# The user's RSP is kept only where the next task's SYSCALL overwrites it.
small equivalence "${trusting[@]}" FIVE='push %r11; push %rcx' LEAVE='mov SCRATCH, %rsp; swapgs; sysretq'
# It is kept in a register that callees preserve.
small proved "${trusting[@]}" FIVE='push %rbx; mov SCRATCH, %rbx; push %r11; push %rcx' \
  LEAVE='mov %rbx, SCRATCH; pop %rbx; mov SCRATCH, %rsp; swapgs; sysretq'

# A guard whose other arm builds a frame for IRET, or ends the task.
guard='mov (%rsp), %rcx; shr $47, %rcx; jnz slow; testl $0x10100, 8(%rsp); jnz slow'
by_iret='pop %rcx; pop %r11; pop %rdx; push $0x2b; push %rdx; push %r11; push $0x33; push %rcx; xor %edx, %edx'
small proved GUARD="$guard" SLOW="$by_iret; swapgs; iretq"
small equivalence GUARD="$guard" SLOW="${by_iret/0x33/0x23}; swapgs; iretq"
small equivalence GUARD="$guard" SLOW="$by_iret; xor %eax, %eax; swapgs; iretq"
small proved GUARD="$guard" SLOW='call *handler(%rip); ud2'
small no-kernel-fault GUARD="$guard" SLOW='call *handler(%rip); cli; jmp fast'

# No call at all.
small proved "${trusting[@]}" ENTER= FIVE= CALL='mov $-38, %rax' RESULT= RESTORE= LEAVE=sysretq
small no-kernel-fault ENTER= FIVE= CALL='mov $-38, %rax' RESULT= RESTORE= LEAVE=sysretq
small equivalence "${trusting[@]}" ENTER= FIVE= CALL='xor %ebx, %ebx' RESULT= RESTORE= LEAVE=sysretq
small proved "${trusting[@]}" CALL='mov $-38, %rax' RESULT=
