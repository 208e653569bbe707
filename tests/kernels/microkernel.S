/* A kernel whose system call keeps neither RFLAGS nor the selectors, and whose interrupt leaves by a jump to the
 * function that resumes any thread. Both save the registers in the running thread. */
#include "macros.h"
#include "entries/idt.h"

#define FRAME 0x40
#ifndef SAVED
#define SAVED rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
#endif
#ifndef TEST_RIP
#define TEST_RIP mov FRAME + 96(%rdi), %rax; shr $47, %rax; jnz halt
#endif
#ifndef ELSEWHERE
#define ELSEWHERE
#endif
#ifndef AFTER_HANDLER
#define AFTER_HANDLER
#endif

.macro save registers:vararg
	.irp r, \registers
	push	%\r
	.endr
	lea	stack_top(%rip), %rsp
.endm

	.text
function entry
	mov	%rsp, %r11
	mov	current(%rip), %rsp
	add	$FRAME + 120, %rsp
	save	SAVED
	jmp	*handler(%rip)

/* The TSS has the CPU push its five words at the end of the thread's frame. */
function tick
	save	rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	pushq	$2
	popf
	call	serve
	AFTER_HANDLER
	jmp	after_interrupt

function serve
	jmp	*handler(%rip)
	.size	serve, . - serve

function after_call
	mov	current(%rip), %rdi
	TEST_RIP
	restore_from FRAME(%rdi)
	mov	%r11, %rsp
	mov	$0x202, %r11d
	sysretq
halt:	ud2
	.size	after_call, . - after_call

function after_interrupt
	mov	current(%rip), %rdi
	restore_from FRAME(%rdi)
	iretq
	.size	after_interrupt, . - after_interrupt

function setup
	set_msrs
	gate	32, tick
	load_idt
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
