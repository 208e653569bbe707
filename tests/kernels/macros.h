/* What the small kernels share. */
/* clang-format off */
.macro set_msr index, value:vararg
	mov	$\index, %ecx
	movabs	$\value, %rax
	mov	%rax, %rdx
	shr	$32, %rdx
	wrmsr
.endm

.macro function name
	.globl	\name
	.type	\name, @function
\name:
.endm

/* Pops the registers of a frame that lies in a thread's block. */
.macro restore_from frame
	lea	\frame, %rsp
	.irp r, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
	pop	%\r
	.endr
.endm
