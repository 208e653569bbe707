/* One entry checked: the verdicts of each exit that it reaches. Nothing here refers to a term. */
#pragma once

#include "check/segment/exit_paths.h"

typedef struct {
    uint64_t address;
    exit_instruction instruction;
    node *element;                       /* the <route> */
    node *obligations[OBLIGATION_COUNT]; /* an <obligation> for each; all NULL for a return to the kernel */
} route_result;

typedef struct entry_result {
    arena *pool;
    const entry_point *entry;
    GError *error;
    node *element;        /* the <entry> */
    GArray *routes;       /* of route_result */
    GArray *epilogues;    /* of tail_step */
    GHashTable *explored; /* addresses */
    GPtrArray *premises;  /* of heading */
    node *notes;          /* <inferred>, <feature> and <call> elements for the image */
    bool finished;        /* every path that can be taken was followed to its end */
} entry_result;

/* An entry's segments, with the callees entered that its exit decision rests on. */
typedef struct entry_segments {
    segment *any_frame, *untouched; /* the second only for a system call */
    GPtrArray *routes, *untouched_routes;
} entry_segments;

/* `in_full` asks for a witness of each route, and not only for proof that there is one. If `kept` is not NULL
 * it gets the segments, which the result then owns. */
entry_result *entry_check(const check_target *target, check_worker *worker, const entry_point *entry,
                          bool in_full, entry_segments *kept);
void entry_result_free(entry_result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(entry_result, entry_result_free)
/* The worst verdict of the entry and its routes. */
verdict entry_verdict(const entry_result *result);
