/* The instructions under test, and the user code at which they land. */
    .text
    .irp instruction, sysretq, sysretl, sysexitq, sysexitl, iretq
    sti
try_\instruction:
    \instruction
    ud2
    .endr

    .globl wait_for_interrupt
wait_for_interrupt:
    pause
    jmp wait_for_interrupt

    .globl raise_nmi
raise_nmi: /* RAX is the APIC's command register, and ECX the command */
    mov %ecx, (%rax)
    jmp wait_for_interrupt

    .globl return_stubs
    .balign 8
return_stubs: /* by tried_instruction */
    .quad try_sysretq, try_sysretl, try_sysexitq, try_sysexitl, try_iretq

    .globl landing_page
    .balign 4096
landing_page:
    /* NOP with the other address size: its ModRM byte takes a 16-bit displacement only in 32-bit code. */
    .byte 0x67, 0x0f, 0x1f, 0x06
    .balign 4096, 0xf4
