/* The sections of a profile that would settle what a check leaves unknown. */
#pragma once

#include "check/segment/target.h"

/* Checks the image with the sections that `text` drafts, appends more as comments, and repeats while that
 * finds any. Only the user knows whether they are true. `read` and `reader` have what needs reading only
 * once. */
void init_draft_sections(GString *text, const check_target *read, check_worker *reader);
