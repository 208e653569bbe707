/* An image with the tables of the older Linux that FORM names: 319, 415 or 504. Its banner claims a new version. */
#define REPLACEMENTS .altinstr_replacement
#define ENTRY_SIZE (FORM < 401 ? 12 : 13)
#include "alternative.inc"

/* Before 4.20 the numbers run on from one object of operations to the next. */
#if FORM < 420
#define CPU_OPS pv_cpu_ops
#define IRQ_OPS pv_irq_ops
#else
#define CPU_OPS pv_ops
#define IRQ_OPS pv_ops + 32
#endif

.macro paravirt site, operation
.Lend\@:
    .pushsection .parainstructions, "a"
    .balign 8
    .quad \site
    .byte \operation, .Lend\@ - \site
    .short 0
    .popsection
.endm

    .text
    .globl _stext
_stext:
    int3
elsewhere:
    ret
apply_alternatives:
native_patch:
arch_jump_label_transform:
    ret
#if FORM >= 401
optimize_nops.isra.0:
    ret
#endif
native_function:
    ret
native_irq_disable:
    cli
    ret
native_iret:
    iretq
native_usergs_sysret64:
    swapgs
#ifdef LOST_VERW
    verw key(%rip)
#endif
    sysretq
__x86_indirect_thunk_rax:
    ud2
    int3
#if FORM < 504
start_pv_irq_ops_irq_disable:
    cli
    cld
end_pv_irq_ops_irq_disable:
start_pv_cpu_ops_usergs_sysret64:
    swapgs
    sysretq
end_pv_cpu_ops_usergs_sysret64:
#endif

lone_call:
    .nops 5
    alternative lone_call, 1, "call elsewhere"
lone_jump:
    .nops 5
#if FORM < 401
    alternative lone_jump, 1, ".byte 0xe9; .long elsewhere - lone_jump - 5"
#else
    alternative lone_jump, 1, "jmp elsewhere"
.macro retpoline
    jmp 3f
1:  call 2f
0:  pause
    lfence
    jmp 0b
2:  mov %r11, (%rsp)
    ret
3:  call 1b
.endm
whole_retpoline:
    call *%r11
    nops_to whole_retpoline, 24
    alternative whole_retpoline, 1, retpoline
#endif

absolute_call:
    call *CPU_OPS
    paravirt absolute_call, 0
saving_call:
    push %rax
    call *CPU_OPS(%rip)
    pop %rax
    paravirt saving_call, 0
slow_exit:
    jmp *CPU_OPS + 8(%rip)
    paravirt slow_exit, 1
fast_exit:
    jmp *CPU_OPS + 16(%rip)
    paravirt fast_exit, 2
plain_cli:
    call *IRQ_OPS(%rip)
    paravirt plain_cli, 4
saving_cli:
    push %rax
    call *IRQ_OPS(%rip)
    pop %rax
    paravirt saving_cli, 4

static_branch:
    .byte 0x0f, 0x1f, 0x44, 0, 0
warning:
#if FORM == 415
    .byte 0x0f, 0xff
#else
    ud2
#endif
after_warning:
    ret

#if FORM == 415
    .balign 4096
_entry_trampoline:
entry_SYSCALL_64_trampoline:
    mov %rsp, _entry_trampoline - 4096 - 8(%rip)
load_stack:
    mov _entry_trampoline - 4096 + 12(%rip), %rsp
stray_call:
    call elsewhere
    .balign 4096
#endif

    .section __bug_table, "a"
    .long warning - ., 0
    .short 7 /* the line */
#if FORM >= 412
    .short 1
#else
    .short 0
#endif
    .long _stext - ., 0
    .short 8, 0

    .section .rodata
linux_banner:
    .asciz "Linux version 9.9.9-test (test)"

    .data
__per_cpu_load:
entry_stack_storage:
    .fill 4096
cpu_tss_rw:
    .fill 4096
#if FORM < 420
pv_irq_ops:
    .quad native_irq_disable
pv_cpu_ops:
    .quad native_function, native_iret, native_usergs_sysret64
#else
pv_ops:
    .quad native_function, native_iret, native_usergs_sysret64, 0, native_irq_disable
#endif
key:
    .quad 0
__start___jump_table:
#if FORM < 420
    .quad static_branch, elsewhere, key + 1
#else
    .long static_branch - ., elsewhere - .
    .quad key - .
#endif
__stop___jump_table:
