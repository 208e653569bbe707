#include "check/proof/thunks.h"

#include "check/proof/thunk_choice.h"
#include "exec/memory/memory.h"

static void include_effects(arena *pool, thunk_effects *whole, const thunk_effects *part)
{
    whole->uses_stack |= part->uses_stack;
    whole->changes_flags |= part->changes_flags;
    EACH(word, part->counters)
        list_include(pool, &whole->counters, *word);
}

/* The reader has named the variable's first value, if that can stay selected. */
static void list_returns(const check_target *target, check_worker *worker, thunk_proof *made)
{
    const thunk_set *all = patch_thunks(target->kernel);
    EACH(each, all->named) {
        if (each->number == RETURN_THUNK)
            list_include(target->pool, &made->returns, each->address);
    }
    made->has_every_return =
        all->return_choice && thunk_choices_find(target, worker->text, all->return_choice, &made->returns);
}

static void prove(thunk_proof *made, thunk_runner *runner, thunk tried, thunk_effects *effects)
{
    made->fault = made->fault ? made->fault : thunk_run(runner, tried, effects);
}

const thunk_proof *thunks_prove(const check_target *target, check_worker *worker)
{
    const thunk_set *all = patch_thunks(target->kernel);
    thunk_proof *made = ARENA_NEW(target->pool, thunk_proof, 1);
    list_returns(target, worker, made);
    if (!all->named.count && !made->returns.count && !all->call_template)
        return made;
    g_autoptr(arena) pool = arena_new();
    thunk_runner *runner = thunk_runner_new(pool, target, worker->prover);
    EACH(address, made->returns)
        prove(made, runner, (thunk){*address, RETURN_THUNK}, &made->of_return);
    if (all->call_template)
        prove(made, runner, (thunk){all->call_template->address, CALL_TEMPLATE}, &made->of_call);
    EACH(each, all->named) {
        made->has_indirect |= each->number != RETURN_THUNK;
        if (each->number != RETURN_THUNK)
            prove(made, runner, *each, &made->of_indirect);
    }
    /* A retpoline may end in a return site, and a call of one is a call. */
    include_effects(target->pool, &made->of_indirect, &made->of_return);
    include_effects(target->pool, &made->of_indirect, &made->of_call);
    return made;
}

/* Any RET or branch to a register in a site is taken to be one that boot may redirect. */
static const thunk_effects *effects_at(const check_target *target, const vertex *at)
{
    const thunk_proof *proof = target->thunks;
    const instruction *decoded = at->decoded;
    if (decoded->flow == FLOW_RETURN)
        return at->site ? &proof->of_return : NULL;
    if (decoded->flow != FLOW_CALL && decoded->flow != FLOW_JUMP)
        return NULL;
    if (at->site && decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER)
        return &proof->of_indirect;
    /* Boot makes a static or paravirt call direct. */
    const bool is_open = at->site && (at->site->retargeted || !decoded->is_direct);
    return decoded->flow == FLOW_CALL && (is_open || patch_tracks_call(target->kernel, decoded->target))
               ? &proof->of_call
               : NULL;
}

static void doubt(segment *seg, const state *now, term when, const char *text)
{
    event *logged = segment_note(seg, now, NOTE_BELIED, when);
    if (logged)
        logged->text = text;
}

static void havoc_counters(segment *seg, state *now, const thunk_effects *effects)
{
    const thunk_set *all = patch_thunks(seg->target->kernel);
    term base = all->counts_by_gs ? now->word[CPU_GS_BASE] : segment_word(seg, 0);
    term is_users = effects->counters.count && seg->swaps_gs
                        ? taint_when(seg->space->sources, base, segment_users_taints(seg))
                        : segment_truth(seg, false);
    if (!term_is_false(is_users))
        doubt(seg, now, term_and(is_users, term_not(segment_switch(seg, &all->hosted, false))),
              "where call depth is tracked, this goes through a thunk that counts by the user's GS base");
    EACH(offset, effects->counters)
        memory_havoc_variable(seg->space, now, term_with(OP_ADD, base, *offset));
}

/* Twice, for a retpoline and the return thunk that it ends in. A jump touches no stack by itself. */
static void havoc_stack(segment *seg, state *now)
{
    if (seg->explored.at->decoded->flow == FLOW_JUMP) {
        doubt(seg, now, segment_from_user(seg, now->word[FIELD_RSP]),
              "as a retpoline, this jump goes through a stack that the user chooses");
        now->word[GHOST_CLEARED] = term_like(now->word[GHOST_CLEARED], 0);
    }
    memory_havoc_below(seg->space, now, UINT64_C(2) * THUNK_STACK);
}

void thunks_watch_step(segment *seg, state *now)
{
    const thunk_proof *proof = seg->target->thunks;
    /* A mutant is compared with its original as the sites show them: free values would always differ. */
    if (!proof || seg->mode == SEGMENT_PROBE || now->side != SIDE_BOTH)
        return;
    if (proof->fault && seg->explored.at->address == seg->entry->address)
        doubt(seg, now, NULL, proof->fault);
    const thunk_effects *effects = effects_at(seg->target, seg->explored.at);
    if (!effects)
        return;
    for (cpu_register each = CPU_CF; effects->changes_flags && each <= CPU_OF; each++)
        now->word[each] = segment_variable(seg, 1, "flag", TAINT_KERNEL);
    havoc_counters(seg, now, effects);
    if (effects->uses_stack)
        havoc_stack(seg, now);
}
