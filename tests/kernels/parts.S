/* A correct system call path in named parts. A test replaces a part, or fills a gap, with -DNAME='assembly'. */
#include "macros.h"

#define SCRATCH %gs:0
#define STACK   %gs:8

#ifndef SAVED
#define SAVED    rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
#define RESTORED r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
#endif
#ifndef STAR
#define STAR 0x00230010
#endif
#ifndef FMASK
#define FMASK 0x47700
#endif
#ifndef USER_CS
#define USER_CS 0x33
#endif
#ifndef USER_SS
#define USER_SS 0x2b
#endif

#ifndef SWAP
#define SWAP swapgs
#endif
#ifndef ENTER
#define ENTER SWAP; mov %rsp, SCRATCH; mov STACK, %rsp
#endif
#ifndef FIVE
#define FIVE push $USER_SS; push SCRATCH; push %r11; push $USER_CS; push %rcx
#endif
#ifndef SAVE
#define SAVE save
#endif
#ifndef CALL
#define CALL mov %rsp, %rdi; sti; call *handler(%rip); cli
#endif
#ifndef RESULT
#define RESULT mov %rax, RAX(%rsp)
#endif
#ifndef TEST_RCX
#define TEST_RCX mov RIP(%rsp), %rcx; cmp %rcx, RCX(%rsp); jne slow
#endif
#ifndef TEST_RIP
#define TEST_RIP shr $47, %rcx; jnz slow
#endif
#ifndef TEST_R11
#define TEST_R11 mov RFLAGS(%rsp), %r11; cmp %r11, R11(%rsp); jne slow
#endif
#ifndef TEST_FLAGS
#define TEST_FLAGS test $0x10100, %r11; jnz slow
#endif
#ifndef TEST_CS
#define TEST_CS cmpq $USER_CS, CS(%rsp); jne slow
#endif
#ifndef TEST_SS
#define TEST_SS cmpq $USER_SS, SS(%rsp); jne slow
#endif
#ifndef GUARD
#define GUARD TEST_RCX; TEST_RIP; TEST_R11; TEST_FLAGS; TEST_CS; TEST_SS
#endif
#ifndef RESTORE
#define RESTORE restore
#endif
#ifndef LEAVE
#define LEAVE mov 24(%rsp), %rsp; SWAP; sysretq
#endif
#ifndef SLOW
#define SLOW restore; SWAP; iretq
#endif
#ifndef SETUP
#define SETUP set_msr 0xc0000081, STAR << 32; set_msr 0xc0000082, entry; set_msr 0xc0000084, FMASK
#endif

/* The gaps. */
#ifndef BEFORE_GUARD
#define BEFORE_GUARD
#endif
#ifndef AFTER_GUARD
#define AFTER_GUARD
#endif
#ifndef AFTER_RESTORE
#define AFTER_RESTORE
#endif
#ifndef ELSEWHERE
#define ELSEWHERE
#endif

.macro save
	.irp r, SAVED
	push	%\r
	.endr
.endm

.macro restore
	.irp r, RESTORED
	pop	%\r
	.endr
.endm

/* The offset of each slot, under its register's name in capitals. */
#ifndef SLOTS
#define SLOTS R15, R14, R13, R12, R11, R10, R9, R8, RBP, RDI, RSI, RDX, RCX, RBX, RAX
#endif
	.set	.Lslot, 0
	.irp name, SLOTS, RIP, CS, RFLAGS, RSP, SS
	.set	\name, .Lslot
	.set	.Lslot, .Lslot + 8
	.endr

	.text
	.globl	entry
entry:
	ENTER
	FIVE
	SAVE
	CALL
	RESULT
	BEFORE_GUARD
guard:
	GUARD
fast:
	AFTER_GUARD
	RESTORE
	AFTER_RESTORE
	LEAVE
slow:
	SLOW

setup:
	SETUP
	ret

	ELSEWHERE

	.data
handler:
	.quad	0
variable:
	.quad	0, 0
