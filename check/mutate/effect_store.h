/* What kind of effect it is that the two sides leave a word of memory different. */
#pragma once

#include "check/mutate/effect.h"

/* Appends none for a word of the frame that a handler is given, which is compared slot by slot. */
void effect_store_add(effect_list *effects, segment *seg, const event *store, term when);
