/* The states of a segment at its exits, each beside its reference. */
#pragma once

#include "check/segment/segment.h"

/* Fills in the segment's `exits` and `at_cut`, once it has run. */
void exit_paths_gather(segment *seg);
const exit_paths *exit_paths_to(const segment *seg, uint64_t address);
/* The frame with the profile's [edit] sections for this exit applied. */
frame exit_edited_frame(segment *seg, const event *exit, frame fields);

typedef LIST(const vertex *) vertex_list;
/* The entry's SYSRET and SYSEXIT vertices, whether or not a path reaches them. */
vertex_list exit_fast_vertices(const segment *seg);
