/* Steps of a callee that no summary allows for: setting NT or TF, loading a selector of ring 0, writing an
 * MSR that steers entries, giving the user a kernel address as its GS base, and turning CR3 into another
 * table's. */
#pragma once

#include "exec/abstract/abstract_state.h"

bool disturbs_by_msr(term index);
/* `after` is the state that the instruction made of the registers `before`. */
bool disturbs_by_step(const abstract_domain *domain, const instruction *decoded, const term *before,
                      const term *after, term loaded);
