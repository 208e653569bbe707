/* An IDT and a TSS that are in the file's data, and set-up code in assembly. Link it at 0xffffffff80000000, with
 * .text at 0xffffffff80100000. Each -D is explained where it acts. */
#define TEXT 0xffffffff80100000

.macro gate entry, type, ist=0
	.word	\entry - text, 0x10, \type << 8 | \ist, (TEXT >> 16) & 0xffff
	.quad	TEXT >> 32 & 0xffffffff
.endm

	.text
text:
	ud2
debug:
	iretq
breakpoint:
	iretq

	.globl	start
start:
	lea	stack_top(%rip), %rsp
	lea	tss(%rip), %rax
	mov	%ax, tss_descriptor + 2(%rip)
	shr	$16, %rax
	mov	%al, tss_descriptor + 4(%rip)
	mov	%ah, tss_descriptor + 7(%rip)
	shr	$16, %rax
	mov	%eax, tss_descriptor + 8(%rip)
	lgdt	gdt_pointer(%rip)
	push	$0x10
	lea	reloaded(%rip), %rax
	push	%rax
	lretq
reloaded:
	mov	$tss_descriptor - gdt, %eax
	ltr	%ax
#ifdef COPY /* Vectors 4 to 7 get copies of vector 3's gate, in a loop that has a label of its own. */
	lea	idt + 4 * 16(%rip), %rdi
	mov	$4, %edx
copy:
	lea	idt + 3 * 16(%rip), %rsi
	mov	$2, %ecx
	rep movsq
	dec	%edx
	jnz	copy
#endif
#ifdef VECTOR_STORE /* An instruction that is not modelled writes a gate. */
	movups	%xmm0, idt + 16(%rip)
#endif
#ifdef ENDLESS /* The table is written for longer than anyone will follow. */
	mov	$100000000, %ecx
1:	movb	$2, idt + 16 + 4(%rip)
	loop	1b
#endif
#ifdef DEEP /* It is written at each level of a deep recursion. */
	mov	$1000, %ecx
	call	descend
#endif
#ifdef PASSED_BY /* No run gets to LIDT. */
	xor	%eax, %eax
	jz	idle
#endif
#ifndef NO_LIDT
	lidt	idt_pointer(%rip)
#endif
idle:
	sti
	hlt
	jmp	idle

#ifdef DEEP
descend:
	movb	$2, idt + 16 + 4(%rip)
	dec	%ecx
	jz	1f
	call	descend
1:	ret
#endif

#ifdef MANY_ROOTS /* Nothing tells the order of these functions. */
	.irp	ist, 0, 1, 2, 3, 4, 5, 6, 7, 8
set_ist_\ist:
	movb	$\ist, idt + 16 + 4(%rip)
	ret
	.endr
#endif

#ifdef RELAYED /* The table's address goes from variable to variable, each time by another function. */
	.set	slot, 0
	.rept	20
	mov	relay + slot(%rip), %rax
	mov	%rax, relay + slot + 8(%rip)
	movb	$2, 16 + 4(%rax)
	ret
	.set	slot, slot + 8
	.endr
	.data
relay:
	.quad	idt
	.skip	20 * 8
#endif

#ifdef BY_SIDT /* A handler finds the table by asking the CPU, and opens vector 1 to the user. */
handler:
	sidt	-16(%rsp)
	mov	-14(%rsp), %rax
	orb	$0x60, 16 + 5(%rax)
	ret
	.data
	.quad	handler
#endif

	.data
	.balign	16
idt:
	.quad	0, 0
	gate	debug, 0x8e, 2
	gate	debug, 0x0e /* not present */
	gate	breakpoint, 0xef
	.skip	4 * 16
idt_pointer:
	.word	idt_pointer - idt - 1
	.quad	idt
gdt:
	.quad	0, 0, 0x00af9b000000ffff
tss_descriptor:
	.quad	0x0000890000000067, 0
gdt_pointer:
	.word	gdt_pointer - gdt - 1
	.quad	gdt
tss:
	.long	0
	.quad	stack_top, 0, 0, 0
	.quad	0, debug_stack_top, 0, 0, 0, 0, 0, 0
	.word	0, 104

	.bss
	.skip	4096
stack_top:
	.skip	4096
debug_stack_top:
	.skip	8
