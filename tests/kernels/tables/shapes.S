/* A kernel that only uses IRETQ, with set-up code in assembly. Each -D is explained where it acts. */

	.text
stub:
	cld
	testb	$3, 8(%rsp)
	jnz	1f
	iretq
1:	swapgs
	.irp	r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	push	%\r
	.endr
	mov	%rsp, %rdi
	call	*handler(%rip)
	cli
	.irp	r, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
	pop	%\r
	.endr
	swapgs
	iretq

#ifdef NO_LIDT /* A hypervisor loads the table, and is only given the stubs. */
	.irp	vector, 0, 1, 2, 3
stub_\vector:
	jmp	stub
	.pushsection .data
	.quad	stub_\vector
	.popsection
	.endr
#endif

/* No symbol has a size, so only `stop` tells that the set-up code does not follow this call. */
give_up:
	call	stop
set_up:
#ifdef HEAP /* A device tells where the table is. */
	in	$0x64, %eax
	shl	$12, %rax
	mov	%rax, %rbx
#else
	lea	idt(%rip), %rbx
#endif
	mov	%rbx, idt_pointer + 2(%rip)
#ifdef SPARED /* The table's address stays in a scratch register during a call that is too long to be run. */
	mov	%rbx, %r11
	call	wait
	mov	%r11, %rbx
#endif
	lea	stub(%rip), %rax
	mov	%ax, 32 * 16(%rbx)
#ifdef OWN_CS /* The gate gets the selector on which this code runs. */
	mov	%cs, %ecx
	mov	%cx, 32 * 16 + 2(%rbx)
#else
	movw	$8, 32 * 16 + 2(%rbx)
#endif
	movw	$0x8e00, 32 * 16 + 4(%rbx)
	shr	$16, %rax
	mov	%ax, 32 * 16 + 6(%rbx)
	shr	$16, %rax
	mov	%rax, 32 * 16 + 8(%rbx)
#ifdef TASK_GATE /* Vector 8 has a gate that long mode refuses. */
	movw	$0x8500, 8 * 16 + 4(%rbx)
#endif
#ifndef NO_LIDT
	lidt	idt_pointer(%rip)
#endif
	ret

stop:
	hlt
	jmp	stop

wait:
	mov	$500, %ecx
1:	.rept	20
	nop
	.endr
	loop	1b
	ret

#ifdef RESET /* A table at address 0 makes the next fault reset the machine. */
reset:
	push	$0
	pushw	$0xffff
	lidt	(%rsp)
	ud2
#endif

#ifdef REAL_MODE /* Another CPU starts here. */
	.code16
trampoline:
	mov	$0xa0, %eax
	mov	%eax, %cr4
	hlt
	.code64
#endif

	.data
handler:
	.quad	0
idt_pointer:
	.word	33 * 16 - 1
	.quad	0
	.balign	16
idt:
	.skip	33 * 16
