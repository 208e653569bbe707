/* Every return instruction in an image, and every run of bytes that spells one without being one. */
#pragma once

#include "check/segment/target.h"

typedef struct {
    uint64_t address;
    exit_instruction instruction;
    const char *unmodelled; /* if set, it is this narrow IRET or far return, and is filed under IRETQ */
    const char *doubt;      /* if set, why these bytes may or may not be an instruction */
    bool is_eretu;          /* which is filed under IRETQ too */
} exit_site;

typedef struct {
    uint64_t address; /* of the opcode */
    exit_instruction instruction;
    const char *kind;
    instruction holder; /* the instruction that they are part of; its length is 0 if there is none */
} byte_match;

typedef struct {
    LIST(exit_site) exits;
    LIST(byte_match) matches;
    address_list gs_writes; /* each SWAPGS and WRGSBASE */
    bool spells_eretu;
} site_list;

site_list sites_find(arena *pool, const image *kernel);
/* If the IRET or far return pops a CS of ring 0 that the few instructions before it push, the first of those;
 * otherwise 0.
 */
uint64_t sites_returns_to_kernel(const check_target *target, check_worker *worker, uint64_t address);
