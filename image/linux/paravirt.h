/* Calls through pv_ops: direct on a native machine, and indirect under Xen PV. */
#pragma once

#include "image/patch/draft.h"

enum { LINUX_FEATURE_XENPV = 8 * 32 + 16 };

/* What a slot of pv_ops holds on every machine but Xen PV, or 0 if others replace it too. */
uint64_t paravirt_native_target(const image *kernel, uint64_t slot);
/* The call takes the whole of the edit's bytes in the first `count` variants, whatever else stood there. */
const char *paravirt_call(site_draft *draft, unsigned count, const edit *change, uint64_t slot);
/* The same for an alternative that makes the site's own indirect call direct. */
const char *paravirt_make_direct(site_draft *draft, unsigned count, const edit *change);
