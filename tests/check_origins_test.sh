#!/usr/bin/env bash
# A value of the user's stays the user's, by whatever way it comes to the handler's RSP, GS base or CR3.
# shellcheck disable=SC2016  # a dollar sign marks an immediate operand
. tests/lib.sh
. tests/kernels/lib.sh

# on_stack EXPECTED CODE: the handler runs on the stack that the code leaves in RAX.
on_stack() {
  variant "$1" CALL="mov %rsp, %rbx; mov %rsp, %rdi; $2; mov %rax, %rsp; call *handler(%rip); cli; mov %rbx, %rsp"
}
on_stack proved 'mov %rsp, %rax'
on_stack entry-state 'and $1, %esi; mov R9(%rsp,%rsi,8), %rax'
on_stack entry-state 'and $1, %esi; mov R9(%rsp,%rsi), %rax'
on_stack entry-state 'push %rbx; push %rbx; and $1, %esi; mov %rdx, (%rsp,%rsi,8); pop %rax; pop %rsi'
on_stack entry-state 'mov variable(,%rsi,8), %rax'
on_stack entry-state 'mov %cr2, %rax'
on_stack entry-state 'cpuid; shl $12, %rax; add %rsp, %rax'
on_stack entry-state 'mov %fs, %eax; shl $8, %rax; add %rsp, %rax'
on_stack entry-state 'xor %ecx, %ecx; rdpkru; add %rsp, %rax'
on_stack proved 'lsl variable(%rip), %esi; and $1, %esi; mov variable(,%rsi,8), %rax'
on_stack unknown 'movzwl %si, %esi; mov variable(,%rsi,8), %rax'
expect_output 'is loaded at an index'
on_stack unknown 'xor %eax, %eax; 1: inc %rax; dec %rsi; jnz 1b'
expect_output 'a loop works out'

# with_base EXPECTED CODE: the same for the GS base, which RBX keeps.
with_base() {
  variant "$1" CALL="rdgsbase %rbx; $2; wrgsbase %rax; mov %rsp, %rdi; call *handler(%rip); cli; wrgsbase %rbx"
}
with_base proved 'mov %rbx, %rax'
with_base entry-state 'lea 4096(%rbx), %rax'
with_base entry-state 'and $1, %esi; mov R9(%rsp,%rsi,8), %rax'
with_base entry-state 'mov %rdx, variable(%rip); and $1, %esi; mov variable(,%rsi,8), %rax'

# with_tables EXPECTED CODE: and for CR3.
with_tables() {
  local out='mov %cr3, %rax; bts $12, %rax; mov %rax, %cr3'
  variant "$1" SAVE="save; mov %cr3, %rax; $2; mov %rax, %cr3" AFTER_GUARD="$out" SLOW="$out; restore; swapgs; iretq" \
    '[machine]' 'isolation = yes' 'user-cr3 = cr3 & 0x1000'
}
with_tables proved 'and $~0x1000, %rax'
with_tables unknown 'and $~0x1000, %eax'
expect_output 'lost its upper half'
with_tables entry-state 'xor %eax, %eax'
with_tables entry-state 'and $1, %esi; mov R9(%rsp,%rsi,8), %rax; btr $12, %rax'

# A helper that is taken for entry code may not copy by the user's DF, and one that stores and stops is a handler.
copy='copy: mov $variable, %rsi; lea 8(%rsi), %rdi; mov $1, %ecx; rep movsq; ret'
irq() { gates "$1" 'gate 32, irq' "irq: swap_if_user; save; $2; call *handler(%rip); cli; restore; swap_if_user; iretq; $copy"; }
irq proved 'cld; call copy'
irq entry-state 'call copy; cld'
expect_output 'a string instruction runs with the DF'
irq proved 'std; mov $variable, %rdi; mov $1, %ecx; rep stosb; cld'
gates entry-state 'gate 32, irq' 'irq: save; call die; die: incq variable(%rip); 1: hlt; jmp 1b'
# The stubs may call the code that they share.
gates proved 'gate 32, irq' 'irq: call common; common: add $8, %rsp; swap_if_user; serve; swap_if_user; iretq'

# The next entry would follow what this one has left at an index.
variant unknown SAVE='save; and $1, %esi; mov %rdx, %gs:(,%rsi,8)'
variant proved SAVE='save; and $1, %esi; mov %rdx, %gs:16(,%rsi,8)'

# With no SYSRET, only the GDT says which selectors a system call's caller has.
by_iretq() {
  variant "$1" GUARD= LEAVE='SWAP; iretq' SLOW= "${@:2}" '[machine]' 'gdt = gdt' \
    'ELSEWHERE=.data; gdt: .quad 0, 0, 0, 0, 0xcffb000000ffff, 0xcff3000000ffff, 0xaffb000000ffff'
}
by_iretq proved
by_iretq entry-frame USER_CS=0x23
by_iretq entry-frame USER_CS=0x2b
by_iretq entry-frame USER_SS=0x33
