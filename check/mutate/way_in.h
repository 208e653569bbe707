/* The way in: what runs from an entry until its first handler is called. */
#pragma once

#include "check/segment/segment.h"

/* True of the call that ends it: the one that is given the frame, or one that needs none and never returns.
 */
bool way_in_ends(const event *each);
/* For each event of the log, when such a call follows it on its side; NULL if never. The caller frees it. */
term *way_in_conditions(const segment *seg);
/* Plans a call as `advice` does, and tells whether the frame was adopted at it. */
bool way_in_plan_call(advisor advice, segment *seg, state *now, const call_site *call, call_plan *plan);
