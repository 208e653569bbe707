/* Switches shadow stacks on before an instruction under test and off after it, changing no register. */
#include "tests/guest/test_case_state.h"

#define CR4_CET 0x800000

.macro SET_CR4 value
    mov %rax, saved_rax
    mov $\value, %eax
    mov %rax, %cr4
    mov saved_rax, %rax
.endm

    .text
    .globl shadow_stack_free, shadow_stack_busy, shadow_stack_off, shadow_stack_done
shadow_stack_free:
    SET_CR4 (TEST_CASE_CR4|CR4_CET)
    jmp TEST_CASE_CODE
shadow_stack_busy:
    SET_CR4 (TEST_CASE_CR4|CR4_CET)
    setssbsy
    jmp TEST_CASE_CODE
shadow_stack_off:
    SET_CR4 TEST_CASE_CR4
    int3
shadow_stack_done:

    .lcomm saved_rax, 8
