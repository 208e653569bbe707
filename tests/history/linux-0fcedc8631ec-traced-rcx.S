/* SYSCALL leaves the return address in RCX, and SYSRET leaves it there too. When a call was traced, Linux built
 * a full frame with -1 in RCX's slot and returned by IRET. A program could tell that it was being traced, and
 * no such frame could ever qualify for SYSRET. The first patch of the 2015 series stored the real value.
 *
 * refuted: entry-frame no-leak round-trip
 * advice: Save the register as SYSCALL leaves it
 */
#include "kernel.inc"

syscall_entry:
    save_frame
    cmpb $0, TRACED
    je 1f
#ifdef MENDED
    mov %rcx, RCX
#else
    movq $-1, RCX
#endif
1:  serve
    guard
    leave_by_sysret
by_iret:
    leave_by_iret

    kernel
