/* An IDT for parts.S, and the pieces of a gate's code. */
/* clang-format off */
.macro set_msrs
	set_msr	0xc0000081, 0x00230010 << 32
	set_msr	0xc0000082, entry
	set_msr	0xc0000084, 0x47700
.endm

.macro gate vector, target, type=0x8e
	lea	idt + 16 * \vector(%rip), %rdi
	lea	\target(%rip), %rax
	mov	%ax, (%rdi)
	movl	$\type << 24 | 0x10, 2(%rdi)
	shr	$16, %rax
	mov	%ax, 6(%rdi)
	shr	$16, %rax
	mov	%rax, 8(%rdi)
.endm

.macro load_idt
	lidt	idt_pointer(%rip)
	.pushsection .data
idt_pointer:
	.word	4095
	.quad	idt
	.lcomm	idt, 4096
	.popsection
.endm

/* `skip` is the number of bytes above the five words' CS. */
.macro swap_if_user skip=0
	testb	$3, 8 + \skip(%rsp)
	jz	.Lkernel\@
	swapgs
.Lkernel\@:
.endm

.macro serve
	cld
	save
	call	*handler(%rip)
	cli
	restore
.endm
