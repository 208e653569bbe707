/* Where an event's walk meets the interrupted code: the state that they share, and the cue that delivers it.
 * `inside` is NULL wherever that state is loaded, and not reached. */
#pragma once

#include "check/explain/interrupted_walk.h"
#include "check/explain/script.h"

/* Loads the frame with which the interrupted code began, if a gate pushed one. */
void event_adopt_frame(script *out, const interrupted_walk *inside);
/* Adds what is wanted of the state that the event finds. With `inside`, `out` has run up to there. */
void event_want_state(term_list *wanted, segment *seg, const interrupted_walk *inside, const script *out);
/* A script that starts in that state. */
script *event_script_new(arena *pool, const char *shows, const segment *seg, model *values);
void event_record_delivery(script *out, segment *seg, const interrupted_walk *inside, model *values);
