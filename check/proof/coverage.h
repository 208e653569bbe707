/* Accounting for every exit of an image: proved, refuted, a return to the kernel, waived, or unknown. */
#pragma once

#include "check/proof/entry.h"
#include "check/proof/sites.h"

/* Adds <exit> and <match> elements to the image's, and to `relied` each waiver that was used. */
void coverage_record(node *report, const check_target *target, check_worker *worker, const site_list *sites,
                     const GPtrArray *results, GPtrArray *premises);
