/* The value of a profile's formula: what its names mean in an image, and in a state. */
#pragma once

#include "check/segment/segment.h"

/* A formula that needs only the image. */
bool formula_number(const check_target *target, const formula *given, uint64_t *number, GError **error);

/* `now` is the state that `*address`, `cr3` and `frame` read, and `fields` what `rip` and the like mean; by
 * default those are the registers of `now`. Either may be NULL. A name that means nothing gives NULL, and is
 * the segment's error unless `head` is an optional section. */
term formula_value(segment *seg, const heading *head, const formula *given, state *now, const frame *fields);
term formula_holds(segment *seg, const heading *head, const formula *given, state *now, const frame *fields);

/* The `head` for a formula that may need a frame which is not there yet. */
extern const heading FORMULA_MAY_WAIT;

/* Adds to the facts what the profile says that memory holds in this mode, as far as it speaks of a value that
 * has just been loaded. */
void formula_assume_of_load(segment *seg, state *now, term loaded);

/* Adds to the facts that the profile's assumptions hold of this frame on these paths. */
void formula_assume(segment *seg, term path, const frame *fields);
