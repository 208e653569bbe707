/* The sections of a profile that would settle what a check leaves unknown. */
#pragma once

#include "result/check.h"

/* Checks the image, and appends them as comments: only the user knows whether they are true. */
void init_draft_sections(GString *text, const image *kernel, const check_options *options);
