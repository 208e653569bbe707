/* Every way in which an entry breaks its refuted obligations, in a form that outlives its segments. A goal
 * stops at the first. */
#pragma once

#include "check/proof/entry.h"
#include "review/fast_frames.h"

typedef struct {
    obligation which;
    const char *finding;
    bool is_certain; /* or else it could be neither shown nor ruled out */
    uint64_t address;
    fast_frames *frames; /* with which it happens */
} violation_record;

typedef struct {
    arena *pool;
    LIST(violation_record) all;
    /* If `fast-path` is refuted, the ordinary callers that do get a fast exit; or NULL. */
    fast_frames *served;
} violation_records;

violation_records *violations_of(const entry_result *result);
void violations_free(violation_records *own);
