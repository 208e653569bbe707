/* A correct kernel with SYSCALL and two interrupts, for the tests of the entries' views. A -D replaces one part. */
#include "../kernels/shapes/shape.h"

#ifndef TIMER_ENTER
#define TIMER_ENTER swapgs_if_user; push_registers; cld
#endif
#ifndef TIMER_CALL
#define TIMER_CALL call *handler(%rip)
#endif
#ifndef DISK_ENTER
#define DISK_ENTER swapgs_if_user; push_registers; cld
#endif
#ifndef GATES
#define GATES set_gate 32, timer_entry; set_gate 33, disk_entry; set_gate 34, disk_entry
#endif
#ifndef HELPER
#define HELPER
#endif
#ifndef ELSEWHERE
#define ELSEWHERE
#endif

function syscall_entry
	switch_stack
	push_frame
	sti
	mov	%rsp, %rdi
	call	*handler(%rip)
	cli
	call	helper
	leave_frame

function helper
	HELPER
	ret

function timer_entry
	TIMER_ENTER
	mov	%rsp, %rdi
	TIMER_CALL
	jmp	interrupt_exit

#ifndef NO_DISK
function disk_entry
	DISK_ENTER
	mov	%rsp, %rdi
	call	*handler(%rip)
#endif

function interrupt_exit
	cli
	pop_registers
	swapgs_if_user
	iretq

	ELSEWHERE

function cpu_init
	set_syscall_msrs
	GATES
	load_idt
	ret
