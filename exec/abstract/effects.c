#include "exec/abstract/effects.h"

const callee_effects CALLEE_UNREAD = {.returns = true,
                                      .enables_interrupts = true,
                                      .interrupts = IF_ANY,
                                      .stores = true,
                                      .keeps_ac = true,
                                      .written = CALLER_SAVED,
                                      .result.kind = RESULT_OTHER};

void effects_add_disturbances(callee_effects *total, const callee_effects *more)
{
    total->disturbs_machine |= more->disturbs_machine;
    total->loads_fixed_cr3 |= more->loads_fixed_cr3;
    total->exits |= more->exits;
}

void effects_join(callee_effects *total, const callee_effects *more)
{
    total->returns |= more->returns;
    total->enables_interrupts |= more->enables_interrupts;
    total->interrupts |= more->interrupts;
    total->stores |= more->stores;
    total->written |= more->written;
    total->is_unbalanced |= more->is_unbalanced;
    total->overwritten |= more->overwritten;
    total->flags_raised |= more->flags_raised;
    total->keeps_ac |= more->keeps_ac;
    total->moves_gs |= more->moves_gs;
    if (total->result.kind != RESULT_NONE &&
        (total->result.kind != more->result.kind || total->result.number != more->result.number))
        total->result = (result_effect){.kind = RESULT_OTHER};
    else
        total->result = more->result;
}
