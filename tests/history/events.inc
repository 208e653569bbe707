/* What the kernels with an IDT add to kernel.inc: a sound system call, the parts of a gate, and the tables.
 * A gate moves its error code out of the way, so all entries have one frame. */
#include "kernel.inc"

#define MSR_GS_BASE 0xc0000101

.macro save_event has_error_code=0
    .if \has_error_code
    add $8, %rsp
    .endif
    push_registers
    cld
.endm

/* Calls the handler on the kernel's GS base, and returns. `condition` jumps if that base is loaded already. */
.macro handle condition
    mov %rsp, %rdi
    \condition .Lloaded\@
    swapgs
    call dispatch
    cli
    swapgs
    jmp event_return
.Lloaded\@:
    call dispatch
    cli
    testb $3, CS
    jz event_return
    swapgs
    jmp event_return
.endm

.macro handle_by_saved_cs
    testb $3, CS
    handle jz
.endm

/* Without FSGSBASE, only the kernel's base is negative. */
.macro handle_by_gs_base
    mov $MSR_GS_BASE, %ecx
    rdmsr
    test %edx, %edx
    handle js
.endm

/* An event from user mode goes on from the task's stack. */
.macro leave_ist
    testb $3, 8(%rsp)
    jz .Lstays\@
    push %rax
    mov %rsp, %rax
    mov tss + 4(%rip), %rsp
    .rept 6
    push 40(%rax)
    sub $8, %rax
    .endr
    pop %rax
.Lstays\@:
.endm

.macro system_call_and_returns
#ifndef NO_SYSCALL
syscall_entry:
    save_frame
    serve
    guard
    leave_by_sysret
by_iret:
    swapgs
#endif
event_return:
    pop_registers
    testb $3, 8(%rsp)
    jnz iret_to_user
    iretq
iret_to_user:
    iretq
.endm

.macro gate vector, entry, ist=0
    movabs $\entry, %rax
    mov %ax, idt + 16 * \vector(%rip)
    movl $0x8e000010 | \ist << 16, idt + 16 * \vector + 2(%rip)
    shr $16, %rax
    mov %rax, idt + 16 * \vector + 6(%rip)
.endm

/* Ends the function that installs the gates. */
.macro load_tables
    write_msr MSR_GS_BASE, cpu
    mov $0xa0, %eax /* CR4: PAE and PGE */
    mov %rax, %cr4
    movabs $tss, %rax
    mov %ax, tss_descriptor + 2(%rip)
    shr $16, %rax
    mov %al, tss_descriptor + 4(%rip)
    mov %ah, tss_descriptor + 7(%rip)
    shr $16, %rax
    mov %eax, tss_descriptor + 8(%rip)
    lgdt gdt_pointer(%rip)
    mov $tss_descriptor - gdt, %eax
    ltr %ax
    lidt idt_pointer(%rip)
    ret

    .data
    .balign 16
cpu:
    .quad 0, task_stack, 0, 0
gdt:
    .quad 0, 0, 0x00af9b000000ffff, 0x00cf93000000ffff, 0x00cffb000000ffff, 0x00cff3000000ffff, 0x00affb000000ffff
tss_descriptor:
    .quad 0x0000890000000067, 0
gdt_pointer:
    .word gdt_pointer - gdt - 1
    .quad gdt
idt_pointer:
    .word 32 * 16 - 1
    .quad idt
tss:
    .long 0
    .quad task_stack, 0, 0, 0, event_stack, 0, 0, 0, 0, 0, 0, 0
    .word 0, 104

    .bss
    .balign 16
idt:
    .skip 32 * 16 + 4096
task_stack:
    .skip 4096
event_stack:
.endm
