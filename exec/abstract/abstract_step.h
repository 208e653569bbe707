/* Inside the abstract interpreter: one instruction on one state, and what it adds to the function's effects.
 */
#pragma once

#include "exec/abstract/abstract_state.h"
#include "exec/abstract/effects.h"

typedef struct {
    abstract_domain domain;
    abstract_state *now;
    bool has_stashed_return; /* the return address was stored off the stack */
    GHashTable *loaded;      /* for a variable that was loaded: its address */
    term known_load;         /* what the current instruction has read from a known slot; or NULL */
    callee_effects effects;
} abstract_run;

void abstract_write(abstract_run *run, term address, term value, unsigned size);
/* The register whose value on entry this is, plus `*offset`; or REGISTER_COUNT. */
unsigned abstract_entry_register(const abstract_run *run, term value, uint64_t *offset);
/* The address or per-CPU offset of the word that the value was loaded from, if that is known. */
result_effect abstract_source_word(const abstract_run *run, term value);
void abstract_pop_flags_from(abstract_run *run, term address);
/* What a callee does to the stack of its caller: the words that it is seen to write, and all that it may
 * write by the pointers that it can have. */
void abstract_call(abstract_run *run, const uint64_t words_at[REGISTER_COUNT]);
void abstract_havoc(const abstract_run *run, field_set written);
step_result abstract_step(abstract_run *run, const instruction *decoded);
