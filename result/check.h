/* An image checked: every entry run, every exit accounted for. */
#pragma once

#include "check/segment/target.h"

/* Reads the profiles and settles the machine and the entries. `*report` gets the start of an <image> element.
 */
check_target *check_prepare(arena *pool, const image *kernel, const check_options *options, node **report,
                            GError **error);
/* Completes the <image> element, and gives it its verdict. */
bool check_run(const check_target *target, node *report, GError **error);
/* Both. The caller frees the element. */
node *check_image(const image *kernel, const check_options *options, GError **error);
