#include "check/explain/free_flag.h"

#include "base/list.h"
#include "smt/term/rewrite.h"

void given_flags_add(term_list *given, const term *cpu, unsigned first, unsigned last)
{
    for (unsigned i = first; i <= last; i++) {
        const term_list variables = term_variables(cpu[i]);
        EACH(each, variables) {
            if ((*each)->width == 1)
                term_list_add(given, *each);
        }
    }
}

bool rests_on_free_flag(term_list given, term a, model *values)
{
    const uint64_t predicted = model_value(values, a);
    const term_list variables = term_variables(a);
    bool rests = false;
    for (unsigned i = 0; i < variables.count && !rests; i++) {
        term variable = variables.at[i];
        if (variable->width != 1 || list_has(given, variable))
            continue;
        const uint64_t bit = model_value(values, variable);
        model_set(values, variable, !bit);
        rests = model_value(values, a) != predicted;
        model_set(values, variable, bit);
    }
    return rests;
}
