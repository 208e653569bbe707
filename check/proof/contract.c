#include "check/proof/contract.h"

const call_rule *contract_claim_of_kind(const profile *rules, const char *kind, choice interrupts)
{
    const call_rule *found = NULL;
    EACH(each, rules->calls)
        found = each->interrupts == interrupts && profile_matches(each->symbols, kind) ? each : found;
    return found;
}

static void keep_interrupts(callee_effects *effects)
{
    effects->enables_interrupts = false;
    effects->interrupts = IF_KEPT;
}

static bool writes_words(const callee_effects *seen)
{
    bool writes = seen->stores;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        writes = writes || seen->words_at[i];
    return writes;
}

/* A claim about interrupts also says that the callee raises no work. */
static bool is_proved(const segment *seg, const call_rule *stated, const callee_effects *seen)
{
    if (stated->result || stated->edits_frame || stated->interrupts == INTERRUPTS_OFF_BEFORE)
        return false;
    if (!seen->returns || stated->returns == CHOICE_NO)
        return !seen->returns;
    const bool treats_interrupts = stated->interrupts == INTERRUPTS_OFF
                                       ? seen->interrupts == IF_OFF
                                       : !seen->enables_interrupts && seen->interrupts == IF_KEPT;
    const bool may_raise_work = seen->stores && seg->work_flags && !seen->enables_interrupts;
    return (!stated->interrupts || (treats_interrupts && !may_raise_work)) &&
           !(stated->keeps & seen->written) && !(stated->keeps & KEEPS_FRAME && writes_words(seen));
}

/* `unread` is what the contract rests on. */
static void assume_stays_off(segment *seg, const call_rule *stays_off, address_list unread,
                             callee_effects *effects)
{
    segment_rely_on(seg, &stays_off->head);
    addresses_unite(seg->pool, &seg->unread, unread);
    keep_interrupts(effects);
    effects->stores = false;
}

/* The interpreter takes most branches both ways, so far down a tree of calls an STI says little. */
static const char *doubt_of(const segment *seg, const callee *called, const interrupts_contract *read)
{
    enum { PLAIN_DEPTH = 3 };
    if (!read->is_read)
        return arena_printf(seg->pool, "%s must leave interrupts off, and it calls too much code to read",
                            called->name);
    if (read->is_guess)
        return arena_printf(seg->pool,
                            "%s must leave interrupts off, and whether the flags that %s restores have been "
                            "changed is not known",
                            called->name, target_locate(seg->target, seg->pool, read->enables_at));
    if (read->depth <= PLAIN_DEPTH)
        return NULL;
    return arena_printf(
        seg->pool, "%s must leave interrupts off, and whether it can get to %s, %u calls down, is not known",
        called->name, target_locate(seg->target, seg->pool, read->enables_at), read->depth - 1);
}

/* The profile's claim of all late callees. `read` is NULL if the callee's effects were enough. */
static void apply_stay_off(segment *seg, const callee *called, uint64_t address,
                           const interrupts_contract *read, contract *found)
{
    const call_rule *stays_off = contract_claim_of_kind(seg->target->rules, "indirect", INTERRUPTS_STAY_OFF);
    if (!stays_off)
        return;
    enum { REMOTE_DEPTH = 12 };
    callee_effects *effects = &found->effects;
    const bool may_hold = read ? read->is_read && !read->enables_at : address && !effects->enables_interrupts;
    const bool is_handler = !seg->explored.calls && seg->summaries.count == 1;
    uint64_t site = seg->explored.at->address;
    const char *doubt = NULL;
    if (!address && seg->explored.calls)
        assume_stays_off(seg, stays_off, (address_list){&site, 1, 1}, effects);
    else if (may_hold && (effects->enables_interrupts || effects->stores))
        assume_stays_off(seg, stays_off, read ? read->unread : (address_list){0}, effects);
    else if (read && !found->claimed.interrupts &&
             (!is_handler || (read->is_read && read->depth > REMOTE_DEPTH)))
        doubt = doubt_of(seg, called, read);
    seg->has_doubtful_callee |= doubt != NULL;
    if (doubt && seg->plan.is_hopeful) {
        found->doubt = doubt;
        assume_stays_off(seg, stays_off, (address_list){0}, effects);
    }
}

static bool is_sti(const segment *seg, uint64_t address)
{
    instruction found;
    scan_instruction_over(seg->target->kernel, address, &found);
    return found.mnemonic == ZYDIS_MNEMONIC_STI;
}

/* In a kernel that never leaves interrupts on, what could not be read of a callee is no ground for a
 * refutation. */
static void doubt_enabling(segment *seg, const callee *called, const interrupts_contract *read,
                           contract *found)
{
    const interrupt_effect effect = found->effects.interrupts;
    if (!seg->target->undoes_sti || found->claimed.interrupts || effect == IF_KEPT || effect == IF_OFF ||
        effect == IF_AT_MOST || (read->enables_at && !is_sti(seg, read->enables_at)))
        return;
    seg->has_doubtful_callee = true;
    if (!seg->plan.is_hopeful)
        return;
    keep_interrupts(&found->effects);
    list_include(seg->pool, &seg->doubted, called->address);
    found->doubt =
        arena_printf(seg->pool,
                     "%s must return with interrupts off. No STI in the image is left in force, but not "
                     "all that it calls could be read: run CLI after it, or add `interrupts = off` under "
                     "[call %s]",
                     called->name, called->name);
}

static void claim_by_site(segment *seg, call_rule *claimed)
{
    EACH(each, seg->target->rules->calls) {
        if (each->sites &&
            profile_matches(each->sites, target_symbol(seg->target, seg->explored.at->address))) {
            claimed->keeps |= each->keeps;
            segment_rely_on(seg, &each->head);
        }
    }
}

contract contract_at(segment *seg, const state *now, const callee *called, uint64_t address)
{
    const bool is_late = seg->plan.is_late && state_interrupts_off(now);
    contract found = {address ? called->effects : CALLEE_UNREAD, called->rule, NULL};
    const interrupts_contract *read =
        is_late && address && found.effects.enables_interrupts
            ? interrupts_contract_of(seg->target->contracts, address, seg->worker->returning)
            : NULL;
    if (read && read->is_read && !read->enables_at && !read->unread.count)
        keep_interrupts(&found.effects);
    if (read && read->enables_at && now->word[GHOST_UNSEEN_WORK]->ones != UINT64_MAX)
        list_add(seg->pool, &seg->enablers, {address, read->enables_at});
    if (read && read->depth == 1 && found.claimed.interrupts == INTERRUPTS_UNCHANGED)
        found.claimed.interrupts = 0;
    found.claimed.keeps &= ~(size_t)found.effects.overwritten;
    EACH(each, called->claims)
        list_include(seg->pool, is_proved(seg, *each, &found.effects) ? &seg->claims : &seg->premises,
                     &(*each)->head);

    claim_by_site(seg, &found.claimed);
    if (is_late)
        apply_stay_off(seg, called, address, read, &found);
    if (read)
        doubt_enabling(seg, called, read, &found);
    if (found.claimed.interrupts == INTERRUPTS_UNCHANGED)
        keep_interrupts(&found.effects);
    return found;
}
