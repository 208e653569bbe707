/* A small kernel with Linux's thunks, and a site of each kind on its way out. Each macro in capitals is a place for
 * a fault. */
// clang-format off
#define REPLACEMENTS .altinstr_replacement
#define ENTRY_SIZE 14
#include "alternative.inc"
#include "entry.h"

.macro return
    listed .return_sites
    .byte 0xe9
    .long __x86_return_thunk - . - 4
.endm

.macro indirect opcode
    listed .retpoline_sites
    .byte \opcode
    .long __x86_indirect_thunk_rax - . - 4
.endm

.macro over_trap
    call .Lpast\@
    int3
.Lpast\@:
.endm

.macro fenced_jump
    lfence
    FENCED
    jmp *%rax
.endm

.macro sti_unless_zero
    jz .Lzero\@
    sti
.Lzero\@:
.endm

.macro padded name
    .fill 16, 1, 0x90
function \name
.endm

    .section .rodata
linux_banner:
    .asciz "Linux version 9.9.9-test"
#ifndef NO_TEMPLATE
skl_call_thunk_template:
    TEMPLATE
    sarq $5, %gs:__x86_call_depth
skl_call_thunk_tail:
#endif

    .data
#ifndef FIRST_CHOICE
#define FIRST_CHOICE __x86_return_thunk
#endif
x86_return_thunk:
    .quad FIRST_CHOICE
__x86_call_depth:
    .quad 0
__per_cpu_offset:
    .quad 0

    .text
function _stext
function syscall_entry
    swapgs
    mov %rsp, %gs:CPU_SCRATCH
    mov %gs:CPU_STACK, %rsp
    push_iret_words %gs:CPU_SCRATCH
    push_registers
    call_with_frame do_call
    cli
    BODY
out:
    pop_registers
    swapgs
    LAST
    iretq

function returns
    IN_CALLEE
    return
padded counted
    IN_COUNTED
    ret
padded error_entry
    ret

function __x86_return_thunk
    ret
    int3
function srso_safe_ret
    SAFE_RET
    lea 8(%rsp), %rsp
    ret
function srso_return_thunk
    call srso_safe_ret
    ud2
function call_depth_return_thunk
    shlq $5, %gs:__x86_call_depth
    jz 1f
    ret
1:  over_trap
    over_trap
    add $16, %rsp
    REFILL
    movq $-1, %gs:__x86_call_depth
    ret
function by_another_name
    UNNAMED
    ret

function __x86_indirect_thunk_rax
    over_trap
    mov %rax, (%rsp)
    RETPOLINE
    return
    nops_to __x86_indirect_thunk_rax, 32
    alternative __x86_indirect_thunk_rax, 1, fenced_jump
function __x86_indirect_its_thunk_rax
    ITS
    jmp *%rax

function set_return_thunk
    mov %rdi, %rbx
    mov %rbx, x86_return_thunk(%rip)
    ret
function select_mitigation
    movq $srso_return_thunk, x86_return_thunk(%rip)
    mov $by_another_name, %rdi
    test %esi, %esi
    jz 1f
    mov $call_depth_return_thunk, %rdi
    CHOICE
1:  jmp set_return_thunk
function callthunks_patch_builtin_calls
    ret

function set_up_entries
    mov $syscall_entry, %rax
    write_msr LSTAR
    ret
