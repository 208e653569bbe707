#include "exec/symbolic/self_return.h"

#include "exec/memory/memory.h"

#include <string.h>

enum { SLOT_RIP, SLOT_CS, SLOT_RFLAGS, SLOT_RSP, SLOT_SS };

static term slot(const executor *run, state *now, uint64_t which)
{
    return memory_load(run->space, now, term_with(OP_ADD, now->word[FIELD_RSP], 8 * which), 8);
}

static bool keeps_flags(const state *now, term saved)
{
    term live = step_rflags(now->word);
    return live->zeros & FLAG_MASK(FLAG_NT) &&
           saved == term_with(OP_AND, live, ~(FLAG_MASK(FLAG_RF) | FLAG_MASK(FLAG_VM)));
}

static void go_on(executor *run, state *now)
{
    term before[CPU_COUNT];
    memcpy(before, now->word, sizeof before);
    now->word[CPU_SS] = slot(run, now, SLOT_SS);
    now->word[FIELD_RSP] = slot(run, now, SLOT_RSP);
    now->word[CPU_STI_SHADOW] = term_like(now->word[CPU_STI_SHADOW], 0);
    if (memory_follow_stack(run->space, now, run->calls))
        run->monitor.stepped(run->monitor.context, now, before);
    else
        path_end(run, now, NULL, END_INCOMPLETE, "too many stacks are in use");
}

bool self_return_run(executor *run, state *now)
{
    if (!run->at->successor_count || slot(run, now, SLOT_CS) != now->word[CPU_CS] ||
        !term_is_true(term_is(slot(run, now, SLOT_RIP), instruction_end(run->at->decoded))))
        return false;
    if (keeps_flags(now, slot(run, now, SLOT_RFLAGS)) && term_is_true(term_is(slot(run, now, SLOT_SS), 0)))
        go_on(run, now);
    else
        path_end(run, now, NULL, END_UNMODELLED,
                 "stays in the kernel with other flags or a stack segment, and is not modelled");
    return true;
}
