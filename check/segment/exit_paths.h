/* The paths of a segment that end at one exit instruction. */
#pragma once

#include "check/segment/segment.h"

/* One state at the exit, beside its reference. */
typedef struct {
    const event *at;
    return_pair leaving;
} exit_state;

typedef struct {
    uint64_t address;
    exit_instruction instruction;
    GArray *exit_states; /* of ending */
    term taken;          /* when any of them is reached */
} exit_paths;

/* The routes of a segment, by address. The segment owns them. */
GPtrArray *exit_paths_of(segment *seg);
const exit_paths *exit_paths_to(const GPtrArray *routes, uint64_t address);
/* The ending that these values lead to, or NULL. */
const exit_state *exit_state_under(const GPtrArray *routes, model *values);
/* The frame with the profile's [edit] sections for this exit applied. */
frame exit_edited_frame(segment *seg, const event *exit, frame fields);

#define EXIT_STATE_EACH(each, way)                                                        \
    for (const exit_state *(each) = (const exit_state *)(void *)(way)->exit_states->data; \
         (each) < (const exit_state *)(void *)(way)->exit_states->data + (way)->exit_states->len; (each)++)
