/* Standing premises that the explored code can belie. A path that does leaves its entry unknown. */
#pragma once

#include "check/segment/segment.h"

void premises_watch_store(segment *seg, state *now, const event *store);
void premises_watch_step(segment *seg, state *now, const term *before);
