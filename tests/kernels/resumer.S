/* A kernel whose entry saves the frame in the running thread and jumps to C, which leaves by calling `resume`.
 * The guard is in `resume`, and the exits are functions of their own. */
#include "macros.h"

#define FRAME  0x40
#define RIP    (FRAME + 120)
#define CS     (FRAME + 128)
#define RFLAGS (FRAME + 136)
#define SS     (FRAME + 152)
#ifndef REFUSED
#define REFUSED 0x10100
#endif
#ifndef DISABLE
#define DISABLE cli
#endif
#ifndef ENABLE
#define ENABLE sti
#endif
#ifndef DEPART
#define DEPART jmp serve
#endif
#ifndef SAVED
#define SAVED
#endif
#ifndef ELSEWHERE
#define ELSEWHERE
#endif

	.text
function entry
	mov	%rsp, scratch(%rip)
	mov	current(%rip), %rsp
	add	$FRAME + 160, %rsp
	push	$0x2b
	push	scratch(%rip)
	push	%r11
	push	$0x33
	push	%rcx
	.irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	push	%\r
	.endr
	lea	stack_top(%rip), %rsp
	SAVED
	DEPART

function serve
	ENABLE
	call	*handler(%rip)
	call	resume
	nop
	ud2
	.size	serve, . - serve

function resume
	DISABLE
	mov	current(%rip), %rdi
	mov	RIP(%rdi), %rax
	cmp	%rax, FRAME + 96(%rdi)
	jne	by_iret
	shr	$47, %rax
	jnz	by_iret
	mov	RFLAGS(%rdi), %rax
	cmp	%rax, FRAME + 32(%rdi)
	jne	by_iret
	test	$REFUSED, %eax
	jnz	by_iret
	cmpq	$0x33, CS(%rdi)
	jne	by_iret
	cmpq	$0x2b, SS(%rdi)
	jne	by_iret
	call	by_sysret
	nop
	ud2

function by_sysret
	restore_from FRAME(%rdi)
	mov	24(%rsp), %rsp
	sysretq

function by_iret
	restore_from FRAME(%rdi)
	iretq

function setup
	set_msr	0xc0000081, 0x00230010 << 32
	set_msr	0xc0000082, entry
	set_msr	0xc0000084, 0x47700
	ret

	ELSEWHERE

	.data
handler:
	.quad	0
current:
	.quad	0
scratch:
	.quad	0
	.skip	4096
stack_top:
