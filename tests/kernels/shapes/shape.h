/* What the kernels here share: the frames, the SYSRET guard and the set-up code. */
#ifndef STAR_HIGH
#define STAR_HIGH 0x00230010
#endif
#ifndef FMASK
#define FMASK 0x47700 /* AC, NT, IOPL, DF, IF, TF */
#endif
#ifndef REFUSED_FLAGS
#define REFUSED_FLAGS 0x10100 /* RF, TF */
#endif
#define USER_CS 0x33
#define USER_SS 0x2b

#define CPU_SCRATCH 0
#define CPU_STACK 8
#define CPU_THREAD 16

/* The full frame: 15 registers, then IRET's five words. */
#define R11 32
#define RDX 88
#define RCX 96
#define RAX 112
#define RIP 120
#define CS 128
#define RFLAGS 136
#define SS 152
#define FRAME_SIZE 160

.macro function name
	.text
	.globl	\name
	.type	\name, @function
\name:
.endm

.macro push_registers
	.irp r, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	push	%\r
	.endr
.endm

.macro pop_registers
	.irp r, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
	pop	%\r
	.endr
.endm

.macro switch_stack top=%gs:CPU_STACK
	swapgs
	mov	%rsp, %gs:CPU_SCRATCH
	mov	\top, %rsp
.endm

.macro push_frame
	push	$USER_SS
	push	%gs:CPU_SCRATCH
	push	%r11
	push	$USER_CS
	push	%rcx
	push_registers
.endm

/* Goes to `slow` unless SYSRET can return the RIP in RCX and the flags in R11. Overwrites `scratch`. */
.macro guard_rcx_r11 slow, scratch
#ifndef NO_RIP_TEST
	mov	%rcx, \scratch
	shr	$47, \scratch
	jnz	\slow
#endif
	test	$REFUSED_FLAGS, %r11
	jnz	\slow
.endm

/* The same for the full frame at RSP. */
.macro guard_frame slow
	mov	RIP(%rsp), %rcx
	cmp	%rcx, RCX(%rsp)
	jne	\slow
	mov	RFLAGS(%rsp), %r11
	cmp	%r11, R11(%rsp)
	jne	\slow
	cmpq	$USER_CS, CS(%rsp)
	jne	\slow
	cmpq	$USER_SS, SS(%rsp)
	jne	\slow
	guard_rcx_r11 \slow, %rax
.endm

.macro sysret_frame
	pop_registers
	mov	24(%rsp), %rsp
#ifndef NO_SWAPGS
	swapgs
#endif
	sysretq
.endm

.macro iret_frame
	pop_registers
	swapgs
	iretq
.endm

.macro leave_frame
	guard_frame .Lslow\@
	sysret_frame
.Lslow\@:
	iret_frame
.endm

/* Leaves with RIP, RFLAGS and RSP on the stack in that order, and all but RCX and R11 in place. */
.macro leave_three_words
	mov	(%rsp), %r11
	pop	%rcx
	shr	$47, %r11
	pop	%r11
	jnz	.Lslow\@
	test	$REFUSED_FLAGS, %r11
	jnz	.Lslow\@
	pop	%rsp
	swapgs
	sysretq
.Lslow\@:
	push	$USER_SS
	push	8(%rsp)
	push	%r11
	push	$USER_CS
	push	%rcx
	swapgs
	iretq
.endm

/* For an interrupt stub, with IRET's five words at RSP. */
.macro swapgs_if_user
	testb	$3, 8(%rsp)
	jz	.Lkernel\@
	swapgs
.Lkernel\@:
.endm

.macro set_syscall_msrs
	mov	$0xc0000081, %ecx
	xor	%eax, %eax
	mov	$STAR_HIGH, %edx
	wrmsr
	mov	$0xc0000082, %ecx
	lea	syscall_entry(%rip), %rax
	mov	%rax, %rdx
	shr	$32, %rdx
	wrmsr
	mov	$0xc0000084, %ecx
	mov	$FMASK, %eax
	xor	%edx, %edx
	wrmsr
.endm

.macro set_gate vector, stub, dpl=0
	lea	\stub(%rip), %rax
	mov	%ax, idt + 16 * \vector(%rip)
	movw	$0x10, idt + 16 * \vector + 2(%rip)
	movw	$0x8e00 + (\dpl << 13), idt + 16 * \vector + 4(%rip)
	shr	$16, %rax
	mov	%ax, idt + 16 * \vector + 6(%rip)
	shr	$16, %rax
	mov	%rax, idt + 16 * \vector + 8(%rip)
.endm

.macro load_idt
	lidt	idt_pointer(%rip)
	.pushsection .data
	.balign	16
idt:	.fill	256 * 16
idt_pointer:
	.word	256 * 16 - 1
	.quad	idt
	.popsection
.endm

.macro syscall_setup
function cpu_init
	set_syscall_msrs
	ret
.endm

	.data
handler:
	.quad	0
