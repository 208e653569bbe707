/* A kernel whose one run-to-user function leaves by SYSRET after a system call and by IRETQ otherwise. Its system call
 * keeps RIP and RFLAGS in the slots of RCX and R11, and no RSP. */
#include "macros.h"

#define FRAME  0x40
#define RIP    (FRAME + 120)
#define RFLAGS (FRAME + 136)
#ifndef BEFORE_EXITS
#define BEFORE_EXITS
#endif
#ifndef TEST_FLAGS
#define TEST_FLAGS testl $0x10100, RFLAGS(%rdi); jnz 1f
#endif
#ifndef ELSEWHERE
#define ELSEWHERE
#endif

	.text
function entry
	mov	current(%rip), %rsp
	add	$FRAME + 120, %rsp
	.irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	push	%\r
	.endr
	lea	stack_top(%rip), %rsp
	jmp	*handler(%rip)

function leave
	mov	current(%rip), %rdi
	BEFORE_EXITS
	cmpq	$-1, (%rdi)
	jne	1f
	mov	RIP(%rdi), %rax
	shr	$47, %rax
	jnz	1f
	TEST_FLAGS
	restore_from FRAME(%rdi)
	mov	(%rsp), %rcx
	mov	16(%rsp), %r11
	xor	%esp, %esp
	sysretq
1:	restore_from FRAME(%rdi)
	iretq
	.size	leave, . - leave

function setup
	set_msr	0xc0000081, 0x00230010 << 32
	set_msr	0xc0000082, entry
	set_msr	0xc0000084, 0x47700
	ret

	ELSEWHERE

	.data
	.balign	8
handler:
	.quad	0
current:
	.quad	0
	.skip	4096
stack_top:
