/* Holding the profiles against an image. */
#pragma once

#include "check/segment/target.h"

/* Reads the profiles. The MSRs and the entries are still to be settled. */
check_target *target_new(arena *pool, const image *kernel, const check_options *options, GError **error);
/* Reads the user's descriptors from where the profile says, once STAR is settled. */
bool target_read_gdts(check_target *target, GError **error);
