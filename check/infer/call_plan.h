/* Proposing which calls to enter, and where the frame is. */
#pragma once

#include "check/infer/census.h"
#include "check/segment/segment.h"

/* The direct callees that are entered, by address: because the exit decision rests on them, or for what they
 * do to IF or the registers. One of the second kind may edit the frame as its summary might.
 * The key 0 asks that every call with interrupts off be read for whether it leaves them so. */
typedef GHashTable refinement;
/* A key that is no address: late callees whose contracts are in doubt are not to cause a refutation. */
#define REFINED_HOPEFUL GSIZE_TO_POINTER(1)
/* Another: the exit work was not found, so a handler's summary would refute any kernel. */
#define REFINED_BLIND GSIZE_TO_POINTER(2)
/* The values of these two are the sets of a frame_hints. */
#define REFINED_PADDING GSIZE_TO_POINTER(3)
#define REFINED_OUTLYING GSIZE_TO_POINTER(4)
/* The handler that is called from there returns a frame. The key is no canonical address. */
#define REFINED_RETURNED(call) GSIZE_TO_POINTER((call) ^ UINT64_C(1) << 63)
enum { ENTER_FOR_DECISION = 1, ENTER_FOR_EFFECTS, ENTER_AS_ENTRY_CODE };

/* Empty for an indirect callee, and where the profile names the callees to enter. */
const census *callee_census(const segment *seg, uint64_t address);
/* `entered` may be NULL. */
advisor call_planner(refinement *entered);
/* Enters these, and summarises the others. */
advisor call_enterer(address_list *callees);
