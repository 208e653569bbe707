/* The instructions that enter ring 0. Each has the same bytes in 32-bit and 64-bit code, but INTO. */
#include "harness/guest/entry_trial.h"

#define HLT 0xf4

.macro SLOT instruction:vararg
    \instruction
    .balign CAUSE_SLOT, HLT
.endm

    .text
    .globl cause_page
    .balign 4096
cause_page: /* by entry_cause; RBX is 0, and RAX holds the selector */
    SLOT syscall
    SLOT sysenter
    SLOT int3
    SLOT .byte 0xce /* INTO */
    SLOT div %ebx
    SLOT nop
    SLOT ud2
    SLOT mov %eax, %ds
    SLOT mov %eax, %ss
    SLOT mov %ss:(%rbx), %eax /* DS is null */
    SLOT jmp .
    SLOT jmp .

    .org cause_page + CAUSE_LATE, HLT
    nop
    ud2

    .org cause_page + CAUSE_INTS, HLT
    .set vector, 0
    .rept 256
    SLOT .byte 0xcd, vector /* the assembler would shorten INT 3 */
    .set vector, vector + 1
    .endr

    .org cause_page + CAUSE_INVALID, HLT
    .fill 4096 - CAUSE_INVALID, 1, 0x06
