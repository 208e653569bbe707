/* A system call that may return to a stack segment of the LDT. */
#include "events.inc"

/* With the user's registers loaded and the five words on the stack, copies those to a page that has a second, read-only
 * mapping every 64 KiB. It moves to the one whose address has bits 16 to 31 of the user's own RSP. */
.macro move_to_espfix_stack
    testb $4, 32(%rsp)
    jz .Lstays\@
    push %rdi
    mov espfix_page(%rip), %rdi
    mov %rax, (%rdi)
    .irp offset, 8, 16, 24, 40, 32
    mov \offset(%rsp), %rax
    mov %rax, \offset(%rdi)
    .endr
    and $0xffff0000, %eax
    or espfix_mirror(%rip), %rax
    pop %rdi
    mov %rax, %rsp
    pop %rax
.Lstays\@:
.endm

.macro system_call_with before_iret:vararg
syscall_entry:
    save_frame
    serve
    guard
    leave_by_sysret
by_iret:
    swapgs
    pop_registers
    \before_iret
espfix_iret:
    iretq

    .pushsection .data
    .balign 8
espfix_page:
    .quad 0
espfix_mirror:
    .quad 0
    .popsection
.endm
