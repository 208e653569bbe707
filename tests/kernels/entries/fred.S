/* A sound kernel that has only FRED. A test replaces its parts by -D. */
#include "../../history/kernel.inc"

#define eretu .byte 0xf3, 0x0f, 0x01, 0xca
#define erets .byte 0xf2, 0x0f, 0x01, 0xca
#ifndef SAVE
#define SAVE push_registers
#endif
#ifndef TO_USER
#define TO_USER pop_registers; eretu
#endif
#ifndef TO_KERNEL
#define TO_KERNEL pop_registers; erets
#endif
#ifndef MISPLACED
#define MISPLACED 0
#endif
#ifndef ELSEWHERE
#define ELSEWHERE
#endif
#ifndef CONFIG
#define CONFIG write_msr 0x1d4, from_user+0x40
#endif

    .balign 4096
from_user:
    SAVE
    mov %rsp, %rdi
    call dispatch
    TO_USER

    .org from_user + 256 + MISPLACED, 0xcc
from_kernel:
    push_registers
    mov %rsp, %rdi
    call dispatch
    TO_KERNEL

    ELSEWHERE

    .type dispatch, @function
dispatch:
    jmp *handler(%rip)

    .type set_up, @function
set_up:
    write_msr 0xc0000081, 0x23<<48|0x10<<32
    CONFIG
    ret

    .data
handler:
    .quad 0
