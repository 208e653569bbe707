/* A control-flow graph, in which a patch site is a fork over its variants. */
#pragma once

#include "exec/isa/instruction.h"
#include "image/patch/patch.h"

/* Where an altered instruction runs beside the original, a state parts in two, which never merge again. */
typedef enum { SIDE_BOTH, SIDE_ORIGINAL, SIDE_MUTANT } side;

typedef struct vertex vertex;
struct vertex {
    uint64_t address;
    const patch_site *site;       /* the site that it is in, or forks over */
    const patch_variant *variant; /* NULL outside sites, and for the fork itself */
    const instruction *decoded;   /* NULL for a fork, a tail call, or where nothing can run */
    const char *unsupported;      /* why nothing can run here */
    bool is_tail_call;            /* stands for a jump to the function at `address` */
    bool parts;                   /* a fork into the original and the altered instruction, in that order */
    side side;                    /* which of those two it is, if either */
    /* For a fork, one a variant. Otherwise the next instruction if control can fall to it, then each target.
     */
    vertex **successors;
    unsigned successor_count;
    bool is_local_call; /* only pushes, and goes to its one successor, as code that fills the return stack
                           does */
    bool is_retpoline;  /* a local call whose return address is replaced: with its RET, an indirect jump */
    unsigned position;  /* in the graph's order */
    unsigned loop_end;  /* if it heads a loop, the position after the loop's last vertex; else 0 */
};

/* In weak topological order: every edge goes forward, or back to the head of a loop that holds its source. */
typedef struct {
    vertex **order;
    unsigned count;
} cfg;

static inline bool cfg_holds(const cfg *graph, uint64_t address)
{
    for (unsigned i = 0; i < graph->count; i++) {
        if (graph->order[i]->address == address)
            return true;
    }
    return false;
}
