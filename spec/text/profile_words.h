/* A profile's section in the kernel's terms, for a reader who has never seen a profile. */
#pragma once

#include "spec/language/sections.h"

/* The entries, exits, calls and machines that it speaks of. */
const char *profile_scope(arena *pool, const heading *head);
/* What it says of them. */
const char *profile_meaning(arena *pool, const heading *head);
