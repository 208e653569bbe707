/* On a 16-bit stack segment IRETQ loads only SP. The user finds bits 16 to 31 of the kernel's RSP in its ESP, and
 * learns where the kernel's stacks are.
 *
 * refuted: no-leak
 * advice: run IRETQ on a mapping of the five words
 * shows: contains(finding, '16-bit stack')
 */
#include "espfix.inc"

#ifdef MENDED
    system_call_with move_to_espfix_stack
#else
    system_call_with nop
#endif

    .type set_up_gates, @function
set_up_gates:
    ret

    kernel
