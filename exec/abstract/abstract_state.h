/* Inside the abstract interpreter: a function's registers and stack slots, as terms over their values on
 * entry. Where paths disagree there is a new variable, so two words are equal only if they are the same term.
 */
#pragma once

#include "base/list.h"
#include "exec/isa/step.h"
#include "exec/memory/taint.h"

/* The tags of its variables. The first two are certain; the last says that it may hold saved flags. */
enum { IS_ADDRESS = TAINT_KERNEL, IS_ON_STACK = TAINT_MACHINE, IS_FLAGS = TAINT_USER };

typedef struct {
    term value;
    bool is_joined; /* it already stands for several values */
} abstract_word;

typedef struct {
    term address;
    abstract_word word;
} stack_slot;

typedef struct {
    term cpu[CPU_COUNT];
    uint64_t joined; /* a bit for each register */
    LIST(stack_slot) slots;
    bool is_exposed; /* an address on its stack may be in memory, with a callee, or in a word that no longer
                        shows it */
} abstract_state;

typedef struct {
    arena *pool;
    term_store *store;
    taints *sources;
    term entry[CPU_COUNT];
    term return_address;
    term lowered; /* an IF that is on only if it was on entry */
} abstract_domain;

/* The state on entry, with the return address in its one slot. */
abstract_state *abstract_entry(abstract_domain *domain);
abstract_state *abstract_copy(const abstract_domain *domain, const abstract_state *original);
void abstract_assign(const abstract_domain *domain, abstract_state *copy, const abstract_state *original);
/* Makes `into` cover `other` too. True if that changed it. */
bool abstract_join(const abstract_domain *domain, abstract_state *into, const abstract_state *other);

term abstract_unknown(const abstract_domain *domain, unsigned width);
/* The IS_* tags that hold of a pointer. */
unsigned abstract_kind(const abstract_domain *domain, term value);
bool abstract_is_at_most_entry_if(const abstract_domain *domain, term enabled);
/* The slot that is known to begin there, of whatever width; or NULL. */
term abstract_load(const abstract_state *now, term address);
/* `value` may be NULL, for a write of `size` unknown bytes. */
void abstract_store(const abstract_domain *domain, abstract_state *now, term address, term value,
                    unsigned size);
/* Notes that the value is no longer followed. */
void abstract_expose(const abstract_domain *domain, abstract_state *now, term value);
/* Forgets the slots that a pointer may reach, but for those that are known to lie apart from `written`, which
 * may be NULL. */
void abstract_lose_exposed(const abstract_domain *domain, abstract_state *now, term written);
