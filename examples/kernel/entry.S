/* Every way into the kernel and out of it. The frame is struct exitproof_frame. */
#define FRAME_SIZE (21 * 8)
#define MSR_GS_BASE 0xc0000101
#define USER_RSP %gs:0
#define KERNEL_RSP %gs:8

.macro function name
    .globl \name
    .type \name, @function
\name:
.endm

.macro push_registers
    push $0 /* error_code */
    .irp name, rdi, rsi, rdx, rcx, rax, r8, r9, r10, r11, rbx, rbp, r12, r13, r14, r15
    push %\name
    .endr
.endm

/* Leaves RSP at the five words that IRETQ pops. */
.macro pop_registers
    .irp name, r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi
    pop %\name
    .endr
    add $8, %rsp
.endm

/* Calls `name` with the frame, whose odd number of words leaves the stack unaligned. */
.macro call_with_frame name
    mov %rsp, %rdi
    sub $8, %rsp
    call \name
    add $8, %rsp
.endm

    .section .text.start, "ax"
function start
    mov $user_frame - 8, %esp
    call kernel_main

    .text
function syscall_entry
    swapgs
    mov %rsp, USER_RSP
    mov KERNEL_RSP, %rsp
    sub $5 * 8, %rsp /* for exitproof_complete_frame */
    push_registers
    mov USER_RSP, %rsi
    call_with_frame system_call
    test %al, %al
    jz leave_by_iret
    pop_registers
    mov 3 * 8(%rsp), %rsp
    swapgs
    sysretq

/* Taken to come from user mode, since FMASK clears TF. A real kernel must also expect one that MOV SS delayed. */
function debug_entry
    swapgs
    cld
    push_registers
    call_with_frame debug_trap
    jmp leave_by_iret

function start_user
    mov $user_frame, %esp
function first_return
    call_with_frame exitproof_finish_work
function leave_by_iret
    incq slow_exits(%rip)
    pop_registers
    swapgs
    iretq

/* An NMI, or a fault of IRETQ, may find either GS base loaded. Nothing returns, so neither need be kept. */
function fatal_entry
    mov $MSR_GS_BASE, %ecx
    mov $per_cpu, %eax
    xor %edx, %edx
    wrmsr
    and $-16, %rsp
    cld
    call fatal_trap
    ud2

/* Compilers call it to copy a structure. */
function memcpy
    mov %rdi, %rax
    mov %rdx, %rcx
    rep movsb
    ret

    .data
    .globl per_cpu, slow_exits, user_frame
    .balign 16
per_cpu:
    .quad 0, user_frame + FRAME_SIZE
slow_exits:
    .quad 0
    .skip 8192 /* the stack */
user_frame:
    .skip FRAME_SIZE
