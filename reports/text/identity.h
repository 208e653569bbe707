/* What tells findings apart, in every view and from one build to the next. */
#pragma once

#include "base/arena.h"
#include "result/tree/node.h"

/* "single-step-3fa9c1", for an <obligation>, an <exit>, an <entry>, a caveat or a loss. It depends on no
 * address, offset or file name. Entries that break an obligation in the same way share one. */
const char *finding_id(arena *pool, const node *element);
/* Six digits that stand for the text, whatever hexadecimal numbers it has. */
const char *finding_digest(arena *pool, const char *text);
/* True if a review's <change> or <shared> is about this <obligation> of its new build. */
bool finding_is_told_by(const node *story, const node *duty);
/* The element whose file and line a maintainer would edit; else the element itself. */
const node *finding_place(const node *element);
