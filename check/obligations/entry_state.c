/* entry-state: C code gets the kernel's GS base, CR3, stack and flags, and a return to kernel mode gives back
 * the base and the tables that the entry found. */
#include "check/obligations/user_gs.h"

#include "check/segment/formula.h"
#include "smt/term/rewrite.h"
#include "spec/x86/msr.h"

/* A constant is a base of the kernel's only if it is an address. */
static term is_no_address(segment *seg, term base)
{
    if (base->op == OP_ITE)
        return term_ite(base->operand[0], is_no_address(seg, base->operand[1]),
                        is_no_address(seg, base->operand[2]));
    return segment_truth(seg, term_is_constant(base) && !taint_of(seg->space->sources, base));
}

/* A kernel in the upper half has no stack and no per-CPU area in the lower, which is the user's. */
static term is_in_lower_half(segment *seg, term pointer)
{
    const place at = place_of(seg->space, pointer);
    term base = term_is_constant(pointer) ? pointer : at.where->base;
    if (base->op == OP_AND && !(base->zeros >> 63) && term_is_constant(base->operand[1])) /* aligned */
        return is_in_lower_half(seg, base->operand[0]);
    if (base->op == OP_ITE)
        return term_ite(base->operand[0], is_in_lower_half(seg, base->operand[1]),
                        is_in_lower_half(seg, base->operand[2]));
    return segment_truth(seg, seg->entry->address >> 63 && base->zeros >> 63 && !at.where->in_image);
}

term entry_state_lacks_gs(segment *seg, term base)
{
    term foreign =
        term_or(taint_when(seg->space->sources, base, segment_users_taints(seg)), is_no_address(seg, base));
    return term_and(segment_truth(seg, seg->swaps_gs), term_or(foreign, is_in_lower_half(seg, base)));
}

/* The conditions that choose among values do not count. */
static bool is_made_from(term value, term source, GHashTable *seen)
{
    bool is_made = value == source;
    for (unsigned i = value->op == OP_ITE; i < 3 && value->operand[i] && !is_made; i++)
        is_made = g_hash_table_add(seen, (void *)value->operand[i]) &&
                  is_made_from(value->operand[i], source, seen);
    return is_made;
}

/* Tables that the entry works out from the user's must be the ones that `user-cr3` pairs with those. */
static term is_miscomputed(segment *seg, state *now)
{
    term loaded = now->word[CPU_CR3], found = seg->initial->word[CPU_CR3];
    term chosen = term_or(taint_when(seg->space->sources, loaded, TAINT_USER),
                          segment_truth(seg, loaded == term_like(loaded, 0)));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (term_is_false(seg->isolated) || !is_made_from(loaded, term_only_variable(found), seen))
        return chosen;
    state *beside = state_copy(seg->space, now);
    beside->word[GHOST_KERNEL_CR3] = loaded;
    beside->word[CPU_CR3] = found;
    term is_pair = formula_holds(seg, NULL, seg->target->rules->machine.user_cr3, beside, NULL);
    return is_pair ? term_or(chosen, term_not(is_pair)) : chosen;
}

term entry_state_lacks_cr3(segment *seg, state *now)
{
    if (!seg->entry->from_kernel || term_is_false(seg->isolated))
        return term_and(seg->isolated, term_is(now->word[GHOST_FOREIGN_CR3], 1));
    state *beside = state_copy(seg->space, now);
    beside->word[GHOST_KERNEL_CR3] = seg->initial->word[GHOST_KERNEL_CR3];
    term is_users = formula_holds(seg, NULL, seg->target->rules->machine.user_cr3, beside, NULL);
    return is_users ? term_and(seg->isolated, is_users) : seg->isolated;
}

/* The kernel's base plus something is no base of the kernel's. */
static term is_moved_base(segment *seg, term base)
{
    if (base->op == OP_ITE)
        return term_ite(base->operand[0], is_moved_base(seg, base->operand[1]),
                        is_moved_base(seg, base->operand[2]));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return is_made_from(base, term_only_variable(seg->kernel_gs), seen)
               ? term_not(term_equal(base, seg->kernel_gs))
               : segment_truth(seg, false);
}

/* What entry_state_lacks_gs does not see: that, and a base that the user has put in memory. */
static term is_other_base(segment *seg, term base)
{
    const bool is_plain = taint_of(seg->space->sources, base) & segment_users_taints(seg);
    return term_or(is_moved_base(seg, base),
                   is_plain ? segment_truth(seg, false) : segment_from_user(seg, base));
}

/* Origins follow data, so a value that a loop has counted up does not show who set the count. */
static bool is_counted(term value, GHashTable *seen)
{
    bool is_so = value->op == OP_VARIABLE &&
                 (g_str_equal(value->name, "changing") || g_str_equal(value->name, "pass"));
    for (unsigned i = value->op == OP_ITE; i < 3 && value->operand[i] && !is_so; i++)
        is_so = g_hash_table_add(seen, (void *)value->operand[i]) && is_counted(value->operand[i], seen);
    return is_so;
}

/* LSL, by which a kernel reads the CPU's number, keeps the user's register only if the kernel's descriptor is
 * wrong. */
static term if_lsl_succeeds(term when)
{
    const term_list variables = term_variables(when);
    EACH(each, variables) {
        if ((*each)->width == 1 && g_str_equal((*each)->name, "lsl"))
            when = term_substitute(when, *each, term_like(*each, 1));
    }
    return when;
}

/* When the value has come from a table, at an index of the user's. */
static term is_picked(const violation_search *search, term value)
{
    term picked = segment_truth(search->seg, false);
    for (const event *each = search->seg->explored.log.at; each < search->at; each++) {
        if (each->kind != EVENT_LOAD || !(each->value[0]->tags & TAINT_USER) ||
            !term_only_variable(each->value[1]))
            continue;
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        if (is_made_from(value, term_only_variable(each->value[1]), seen))
            picked = term_or(picked, term_and(each->path, taint_when(search->seg->space->sources,
                                                                     each->value[0], TAINT_USER)));
    }
    return if_lsl_succeeds(picked);
}

/* What the tests of origin let pass, and yet is not known to be the kernel's. */
static void doubt_first_state(const violation_search *search, state *now)
{
    static const uint64_t ABOVE_4_GIB = 0x000fffff00000000;
    segment *seg = search->seg;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    term tables = now->word[CPU_CR3], found = seg->initial->word[CPU_CR3];
    if (is_counted(now->word[FIELD_RSP], seen) || is_counted(now->word[CPU_GS_BASE], seen) ||
        is_counted(tables, seen))
        violation_add_doubt(search, segment_truth(seg, true),
                            "a loop works out the handler's RSP, GS base or CR3, and the user may have a say "
                            "in how often it goes round");
    violation_add_doubt(
        search,
        term_or(is_picked(search, now->word[FIELD_RSP]),
                term_or(is_picked(search, now->word[CPU_GS_BASE]), is_picked(search, tables))),
        "the handler's RSP, GS base or CR3 is loaded at an index that the user has a say in");
    g_hash_table_remove_all(seen);
    if (tables->zeros & ~found->zeros & ABOVE_4_GIB && is_made_from(tables, term_only_variable(found), seen))
        violation_add_doubt(search, segment_truth(seg, true),
                            "the handler's CR3 has lost its upper half, which is right only if all page "
                            "tables lie below 4 GiB; use a 64-bit operation");
}

static const char *flag_advice(const segment *seg, flag which)
{
    const choice via = seg->entry->rule.via;
    if (via == VIA_SYSCALL || via == VIA_SYSCALL32)
        return arena_printf(seg->pool, "Put %s in FMASK, or clear it before the first call.",
                            flag_name(which));
    return which == FLAG_DF   ? "Run CLD before the first call."
           : which == FLAG_AC ? "Run CLAC before the first call."
                              : "Load clean flags with POPF before the first call.";
}

static void find_live_flags(const violation_search *search, state *now)
{
    static const flag UNWANTED[] = {FLAG_DF, FLAG_TF, FLAG_NT};
    segment *seg = search->seg;
    const check_target *target = seg->target;
    term flags = step_rflags(now->word);
    for (const flag *each = UNWANTED; each < UNWANTED + G_N_ELEMENTS(UNWANTED); each++)
        violation_add_in_word(search, term_bit(flags, *each), "rflags",
                              arena_printf(seg->pool, "the callee runs with %s set", flag_name(*each)),
                              flag_advice(seg, *each));

    const formula *stated = target->rules->machine.smap;
    term smap = obligation_switch(seg, now, stated, target->smap_switches);
    smap = term_or(smap, segment_truth(seg, !stated && target->tables.cr4_set >> CR4_SMAP & 1));
    violation_add_in_word(search, term_and(smap, term_bit(flags, FLAG_AC)), "rflags",
                          "the callee runs with AC set, which turns SMAP off", flag_advice(seg, FLAG_AC));
    if (!stated && !target->smap_switches.count && target->tables.cr4_unknown >> CR4_SMAP & 1)
        violation_add_doubt(search, term_bit(flags, FLAG_AC),
                            "a handler may run with AC set, and it is not known whether SMAP is on; say so "
                            "with `smap` under [machine]");
}

static const char *gs_advice(const interruption *inside)
{
    if (inside->under_fred)
        return "FRED leaves GS alone in ring 0, so the kernel's base must stay loaded until ERETU.";
    if (inside->is_of_load)
        return "Compare the saved RIP with this load's address, and run SWAPGS if they are equal.";
    return inside->faulting
               ? "Compare the saved RIP with this IRETQ's address, and run SWAPGS if they are equal."
               : "The saved CS does not tell whose base is loaded. Read the base and test its sign, or with "
                 "FSGSBASE save it and load the kernel's.";
}

static const hazard BACKWARDS = {"a string instruction runs with the DF that the entry found",
                                 "Run CLD before it.", "rflags"};

/* A callee that is taken for entry code is not owed the state, but this is the use that it could make of DF.
 */
static void watch(segment *seg, state *now, const transition *taken)
{
    if (taken->kind != AT_STEP || seg->explored.at->decoded->category != ZYDIS_CATEGORY_STRINGOP)
        return;
    /* A repeated one is run once for each value, which the path then tells. */
    term found = seg->initial->word[CPU_DF], used = taken->before[CPU_DF];
    if (used->tags & TAINT_USER || (found->tags & TAINT_USER && !term_may_meet(now->path, term_is(found, 0))))
        hazard_note(seg, now, &BACKWARDS, term_is(used, 1), NULL);
}

static void at_handover(const violation_search *search)
{
    segment *seg = search->seg;
    state *now = search->at->snapshot;
    const unsigned first = search->found->count;
    violation_add_in_word(search, entry_state_lacks_gs(seg, now->word[CPU_GS_BASE]), "gs-base",
                          "the callee runs without the kernel's GS base",
                          seg->entry->interrupts ? gs_advice(seg->entry->interrupts)
                          : seg->entry->from_kernel
                              ? "Run SWAPGS only if the user's base is loaded: test the saved CS first."
                              : "Run SWAPGS once on every path from user mode, before the first call.");
    user_gs_doubt_need(search, first);
    const bool is_first = ((const handover *)search->at->detail)->is_first;
    if (is_first && seg->swaps_gs)
        violation_add_in_word(search, is_other_base(seg, now->word[CPU_GS_BASE]), "gs-base",
                              "the callee runs without the kernel's GS base",
                              "Load the kernel's base as it is.");
    if (is_first)
        doubt_first_state(search, now);
    violation_add_in_word(search, entry_state_lacks_cr3(seg, now), "cr3",
                          "isolation is on, and the callee runs on the user's page tables",
                          "Load the kernel's CR3 before the first call.");
    if (!seg->entry->from_kernel && is_first)
        violation_add(search, term_and(seg->isolated, is_miscomputed(seg, now)),
                      "isolation is on, and the callee runs on page tables that are not the kernel's",
                      "Derive the kernel's CR3 from the one that the entry finds, and from nothing else.");
    violation_add_in_word(
        search,
        term_or(segment_from_user(seg, now->word[FIELD_RSP]), is_in_lower_half(seg, now->word[FIELD_RSP])),
        "rsp", "the callee runs on a stack that the user chooses",
        "Load RSP from the kernel's own memory before the first call.");
    find_live_flags(search, now);
    hazard_charge(search, &BACKWARDS, segment_truth(seg, true));
}

static term is_changed(const violation_search *search, cpu_register which)
{
    term left = search->at->snapshot->word[which], found = search->seg->initial->word[which];
    return term_not(term_or(segment_is(left, found), term_equal(left, found)));
}

/* Tables that the entry took from the kernel's memory for its handler are those that kernel code runs on. */
static term has_other_tables(const violation_search *search)
{
    const state *now = search->at->snapshot;
    term found = term_only_variable(search->seg->initial->word[CPU_CR3]),
         handlers = now->word[GHOST_KERNEL_CR3];
    term changed = is_changed(search, CPU_CR3);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const interruption *inside = search->seg->entry->interrupts;
    if (term_is_false(changed) || (inside && inside->on_user_cr3) || is_made_from(handlers, found, seen))
        return changed;
    return term_and(changed, term_not(term_equal(now->word[CPU_CR3], handlers)));
}

static void at_return(const violation_search *search)
{
    violation_add_in_word(search, is_changed(search, CPU_GS_BASE), "gs-base",
                          "the interrupted kernel code gets back another GS base",
                          "Undo on the way out exactly what was done to GS on the way in.");
    violation_add_in_word(
        search, has_other_tables(search), "cr3", "the interrupted kernel code gets back other page tables",
        "Switch CR3 only for a return to user mode, or write back the value that was found.");
}

const obligation_definition ENTRY_STATE = {.step = watch, .at_handover = at_handover, .at_return = at_return};
