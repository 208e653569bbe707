/* A section of a profile, as a report quotes it. */
#pragma once

#include "spec/language/profile.h"

/* Its settings as "key = value; ...", the reason aside. */
const char *profile_describe(arena *pool, const heading *head);
