#include "check/proof/callee.h"

#include "check/segment/frame_layout.h"
#include "exec/abstract/no_return.h"

enum { CALLEE_BUDGET = 4000, LARGE_IMAGE_BUDGET = 200 };

bool callee_rule_assumes(const call_rule *stated)
{
    return stated->result || stated->returns == CHOICE_NO || stated->interrupts || stated->edits_frame ||
           stated->keeps;
}

static callee *known_callee(const segment *seg, uint64_t address)
{
    check_worker *worker = seg->worker;
    const profile *rules = seg->target->rules;
    callee *known = g_hash_table_lookup(worker->callees, GSIZE_TO_POINTER(address));
    if (known)
        return known;
    known = ARENA_NEW(worker->pool, callee, 1);
    known->address = address;
    known->name = address ? target_locate(seg->target, worker->pool, address) : "indirect";
    /* A call into the middle of a function is that function's own business. */
    const char *symbol = address ? target_symbol(seg->target, address) : NULL;
    symbol = symbol ? symbol : known->name;
    known->rule = profile_call(rules, symbol);
    if (known->rule.interrupts == INTERRUPTS_STAY_OFF) /* which contract.c applies */
        known->rule.interrupts = 0;
    EACH(stated, rules->calls) {
        if (callee_rule_assumes(stated) && stated->interrupts != INTERRUPTS_STAY_OFF &&
            profile_matches(stated->symbols, symbol))
            list_add(worker->pool, &known->claims, stated);
    }
    known->effects = CALLEE_UNREAD;
    known->effects.returns = !address || !seg->target->is_large ||
                             list_has(seg->target->exit_work, address) ||
                             !never_returns(seg->target->kernel, address, worker->returning);
    g_hash_table_insert(worker->callees, GSIZE_TO_POINTER(address), known);
    return known;
}

bool callees_own_gs(const profile *rules)
{
    bool is_waived = false;
    EACH(each, rules->waivers)
        is_waived =
            is_waived || (each->obligations >> OBLIGATION_USER_GS & 1 && !each->entries && !each->through);
    return is_waived && rules->machine.swaps_gs == CHOICE_NO;
}

const callee *callee_read(const segment *seg, uint64_t address)
{
    const check_worker *worker = seg->worker;
    const machine_rule *stated = &seg->target->rules->machine;
    callee *unread = known_callee(seg, address);
    if (unread->read || !address || !unread->effects.returns || stated->enter_by_name == CHOICE_YES)
        return unread->read ? unread->read : unread;
    callee *known = ARENA_NEW(worker->pool, callee, 1);
    *known = *unread;
    unread->read = known;
    known->effects =
        callee_effects_of(worker->text, address, seg->target->is_large ? LARGE_IMAGE_BUDGET : CALLEE_BUDGET,
                          worker->effects, worker->returning, worker->pool);
    known->effects.moves_gs &= !callees_own_gs(seg->target->rules);
    known->effects.disturbs_machine |= known->effects.loads_fixed_cr3 && stated->user_cr3;
    return known;
}

const callee *callee_at(const segment *seg, uint64_t address)
{
    const bool is_spared =
        seg->target->is_large && (callee_is_inside_handler(seg) || list_has(seg->target->exit_work, address));
    return is_spared ? known_callee(seg, address) : callee_read(seg, address);
}

const char *callee_defies_summary(const segment *seg, const state *now, const callee *called)
{
    int64_t offset;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (called->effects.flags_through & FIELD_BIT(each) &&
            layout_holds(seg, now, now->word[each], &offset))
            return "this callee loads the flags from the frame, and it could not be entered";
    }
    if (called->effects.is_unbalanced)
        return "this callee does not return to its caller with the stack as it was, and it could not be "
               "entered";
    if (called->effects.moves_gs)
        return "this callee may return with another GS base, and it could not be entered";
    return called->effects.disturbs_machine ? "this callee changes CR3, an MSR, a selector, a system flag or "
                                              "the user's GS base, and it could not be entered"
                                            : NULL;
}

uint64_t callee_fixed_target(const segment *seg, const call_site *call)
{
    const patch_site *site = seg->explored.at->site;
    return site && site->retargeted ? 0 : call->target;
}

bool callee_is_inside_handler(const segment *seg)
{
    const entered_call *each = seg->explored.calls;
    while (each && !list_has(seg->handlers, each->target))
        each = each->caller;
    return each;
}

term callee_keeps_registers(const term *before, const term *after)
{
    term same = term_truth(before[FIELD_RSP]->store, true);
    for (field each = 0; each < (field)REGISTER_COUNT; each++)
        same = CALLER_SAVED & FIELD_BIT(each) ? same : term_and(same, term_equal(before[each], after[each]));
    return same;
}
