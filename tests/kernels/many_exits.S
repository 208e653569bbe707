/* One entry and one guard, and then EXITS copies of the fast exit, of which a per-CPU word picks one. The last
 * lacks its SWAPGS under -DFAULTY. */
.macro restore_registers
	.irp r, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
	pop	%\r
	.endr
.endm

	.text
	.globl	syscall_entry
syscall_entry:
	swapgs
	mov	%rsp, %gs:0
	mov	%gs:8, %rsp
	push	$0x2b
	push	%gs:0
	push	%r11
	push	$0x33
	push	%rcx
	.irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	push	%\r
	.endr
	mov	%rsp, %rdi
	sti
	call	*handler(%rip)
	cli
	mov	%rax, 112(%rsp)

	mov	120(%rsp), %rcx
	cmp	%rcx, 96(%rsp)
	jne	by_iret
	shr	$47, %rcx
	jnz	by_iret
	mov	136(%rsp), %r11
	cmp	%r11, 32(%rsp)
	jne	by_iret
	test	$0x10100, %r11
	jnz	by_iret
	cmpq	$0x33, 128(%rsp)
	jne	by_iret
	cmpq	$0x2b, 152(%rsp)
	jne	by_iret

	mov	%gs:16, %rax
	.set	number, 1
	.rept	EXITS - 1
	cmp	$number, %rax
	jne	1f
	restore_registers
	mov	24(%rsp), %rsp
	swapgs
	sysretq
1:	.set	number, number + 1
	.endr
	restore_registers
	mov	24(%rsp), %rsp
#ifndef FAULTY
	swapgs
#endif
	sysretq

by_iret:
	restore_registers
	swapgs
	iretq

	.data
handler:
	.quad	0
