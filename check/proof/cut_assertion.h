/* A cut point: an instruction of the exit code that interrupts share, which is proved once from there on.
 *
 * Its assertion is that the whole frame is on top of the stack and is the reference, that the kernel's GS
 * base and CR3 are loaded, and that interrupts are off. A state that meets it ends there; any other goes on
 * alone. */
#pragma once

#include "check/proof/entry.h"

struct cut_point {
    entry_point start;
    frame_layout layout;
    const entry_result *onward; /* from any state that meets the assertion; it is proved */
    /* What that proof took for granted of its first state: these bits of the words up to the obligations'
     * ghosts, and that the pointers in these words are unrelated. */
    uint64_t zeros[GHOST_UNSEEN_WORK], ones[GHOST_UNSEEN_WORK];
    word_set pointers;
    work_contract_list contracts; /* of the exit work on the way there */
};

/* False if the entry's exits are held to another reference, or to other premises, than a cut point's are. */
bool cut_serves(const check_target *target, const entry_point *entry);
bool cut_assertion_holds(const cut_point *cut, segment *seg, state *now);
