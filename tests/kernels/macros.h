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
