/* Into an arbitrary state by IRETQ, and back out by any trap. */
#include "harness/guest/state.h"

#define SLOT(index) ((index) * 8)
#define TRAP_SIZE SLOT(23)

    .text
    .globl guest_launch, guest_launch_in
guest_launch:
    mov $GUEST_CODE, %esi
    mov $GUEST_DATA, %edx
    cmpq $0, SLOT(18)(%rdi)
    je guest_launch_in
    xor %edx, %edx
guest_launch_in:
    .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
    .endr
    mov %rsp, launcher_stack
    push %rdx
    push SLOT(4)(%rdi)
    push SLOT(17)(%rdi)
    push %rsi
    push SLOT(16)(%rdi)
    .set index, 0
    .irp name, rax, rcx, rdx, rbx, none, rbp, rsi, none, r8, r9, r10, r11, r12, r13, r14, r15
    .ifnc \name, none
    mov SLOT(index)(%rdi), %\name
    .endif
    .set index, index + 1
    .endr
    mov SLOT(7)(%rdi), %rdi
    iretq

    .globl trap_stubs
    .balign GUEST_STUB_SIZE
trap_stubs:
    .set vector, 0
    .rept GUEST_VECTORS
    .if !(vector == 8 || (vector >= 10 && vector <= 14) || vector == 17 || vector == 21)
    push $0 /* the CPU pushes no error code for this one */
    .endif
    push $vector
    jmp caught
    .balign GUEST_STUB_SIZE
    .set vector, vector + 1
    .endr

/* Every vector switches to trap_stack, so these pushes complete a guest_trap. */
caught:
    .irp name, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp
    push %\name
    .endr
    push trap_stack - SLOT(2) /* the interrupted RSP */
    .irp name, rbx, rdx, rcx, rax
    push %\name
    .endr
    mov %rsp, %rax
    xor %esp, %esp
    xchg launcher_stack, %rsp
    test %rsp, %rsp
    jz give_up
    push $2
    popf
    .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
    .endr
    ret

/* The guest's own code trapped. With no IDT the next fault is a triple fault. */
give_up:
    lidt no_table
    ud2

    .bss
    .globl trap_stack
    .balign 16
launcher_stack:
    .skip 8
    .skip TRAP_SIZE
trap_stack:
no_table:
    .skip 10
