#include "check/proof/recovery.h"

#include "check/proof/callee.h"
#include "check/proof/discharge.h"
#include "check/proof/interrupted.h"
#include "check/proof/run.h"
#include "image/fixup.h"

static bool is_beside_swapgs(const image *kernel, check_worker *worker, uint64_t address)
{
    const image_symbol *function = image_symbol_before(kernel, address);
    const cfg *graph = code_cfg(worker->text, function ? function->address : address, true);
    for (unsigned i = 0; i < graph->count; i++) {
        if (graph->order[i]->decoded && graph->order[i]->decoded->mnemonic == ZYDIS_MNEMONIC_SWAPGS)
            return true;
    }
    return false;
}

void recovery_add_listed_loads(arena *pool, const check_target *target, check_worker *worker,
                               address_list *loads)
{
    size_t count = 0, available = 0;
    const image_fixup *all = image_fixups(target->kernel, &count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = image_bytes(target->kernel, all[i].address, &available);
        instruction there;
        if (bytes && instruction_decode(&there, bytes, available, all[i].address) &&
            interrupted_loads_gs(&there) && is_beside_swapgs(target->kernel, worker, there.address))
            list_include(pool, loads, there.address);
    }
}

static call_plan enter_all(void *context G_GNUC_UNUSED, segment *seg, state *now G_GNUC_UNUSED,
                           const call_site *call)
{
    return (call_plan){.entered = segment_truth(seg, call->target), .is_entry_code = true};
}

static void find_at_return(const violation_search *search)
{
    const term *before = search->seg->initial->word, *after = search->at->snapshot->word;
    term same = term_and(term_equal(before[CPU_GS_BASE], after[CPU_GS_BASE]),
                         term_equal(before[CPU_CR3], after[CPU_CR3]));
    violation_add(search, term_not(term_and(same, callee_keeps_registers(before, after))), NULL, NULL);
    violation_add(search, segment_is(after[CPU_OTHER_GS_BASE], search->seg->kernel_gs), NULL, NULL);
    USER_GS.on_the_way(search);
}

/* True if the function comes to the load, and every path returns with the kernel's GS base, CR3 and the
 * caller's registers. A trap or a loop with no way out is no recovery. */
static bool returns(const check_target *target, check_worker *worker, load_fault taken)
{
    const image_symbol *function = image_symbol_before(target->kernel, taken.load);
    if (!function)
        return false;
    const entry_point entry = {.name = "",
                               .address = function->address,
                               .rule.via = VIA_RESUME,
                               .from_kernel = true,
                               .is_function = true,
                               .fault = &taken};
    g_autoptr(segment) seg =
        segment_run(target, worker, &entry, SEGMENT_ANY_FRAME, (advisor){.plan_call = enter_all});
    violation_list found = {0};
    discharge_find_unfinished(seg, &found);
    SEGMENT_EACH(each, seg) {
        if (event_ends(each, END_AT_CUT))
            find_at_return(&(violation_search){seg, each, NULL, &found});
        else if (each->kind == EVENT_END && each->code != END_WAIVED && each->code != END_INFEASIBLE)
            violation_add(&(violation_search){seg, each, NULL, &found}, each->path, NULL, NULL);
    }
    goal claim = {0};
    goal_discharge(&claim, found, seg->pool);
    return !seg->error && claim.status == GOAL_PROVED &&
           segment_decide(seg, segment_noted(seg, NOTE_AT_LOAD, NULL)) == ANSWER_SATISFIABLE;
}

interruption recovery_of_load(const check_target *target, check_worker *worker, uint64_t load)
{
    static const char *const LOST[] = {
        "its fix-up is given the user's GS base, and was not shown to return with the kernel's, and with its "
        "caller's registers",
        "its fix-up is given the kernel's GS base, and was not shown to return with that, and with its "
        "caller's registers"};
    interruption found = {.gs = GS_USERS, .faulting = load, .is_of_load = true};
    const image_fixup *listed = image_fixup_at(target->kernel, load);
    if (!returns(target, worker, (load_fault){.load = load}))
        found.unrecovered = "its function was not shown to load GS between two SWAPGS, and to return";
    else if (!listed || listed->kind != FIXUP_PLAIN)
        found.unrecovered = "the exception table has no plain fix-up for it";
    else
        found.fixup = listed->target;
    for (unsigned swaps = 0; swaps < 2 && found.fixup; swaps++)
        found.lost[swaps] =
            returns(target, worker, (load_fault){load, found.fixup, swaps}) ? NULL : LOST[swaps];
    return found;
}
