#include "check/infer/census.h"
#include "check/infer/code_start.h"
#include "check/infer/restored_frame.h"
#include "check/infer/stated_resumers.h"
#include "cli/init_round.h"
#include "result/address_text.h"

static void draft_callees(drafting *work, const cfg *graph)
{
    for (unsigned i = 0; i < graph->count; i++) {
        const instruction *call = graph->order[i]->decoded;
        if (call && call->flow == FLOW_CALL && call->is_direct &&
            !census_of(work->worker, call->target, CENSUS_BUDGET)->complete)
            draft_interrupts_off(work, call->target);
    }
}

/* Its own callees, and those of the entries that jump to it. */
static void draft_callees_before(drafting *work, uint64_t function)
{
    draft_callees(work, code_cfg(work->worker->text, function, true));
    EACH(entry, work->target->entries) {
        const cfg *graph = code_cfg(work->worker->text, entry->address, false);
        if (cfg_holds(graph, function))
            draft_callees(work, graph);
    }
}

static void append_frame(GString *lines, const check_target *target, const char *name,
                         const resumption *taken)
{
    g_string_append_printf(lines, "\nframe = %s\n[frame %s]\nat = %s", name, name,
                           resumption_formula(target, taken));
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (taken->layout.saved & FIELD_BIT(each))
            g_string_append_printf(lines, "\n%s = %" PRId64, field_name(each), taken->layout.offset[each]);
    }
    for (resumption way = *taken; way.loads-- > 0;)
        g_string_append_printf(lines, "\n[stable %s-pointer-%u]\naddress = %s", name, way.loads + 1,
                               resumption_formula(target, &way));
}

static void append_edit(GString *lines, const char *name, const restored_frame *restored)
{
    if (!restored->fixed && !restored->copied)
        return;
    g_string_append_printf(lines, "\n[edit %s-abi]\nentries = %s\nexits = %s\nreason = Say why.", name, name,
                           exit_name(restored->edited));
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (restored->fixed & FIELD_BIT(each))
            g_string_append_printf(lines, "\n%s = 0x%" PRIx64, field_name(each), restored->constants[each]);
        else if (restored->copied & FIELD_BIT(each))
            g_string_append_printf(lines, "\n%s = %s", field_name(each),
                                   field_name(restored->originals[each]));
    }
}

bool draft_resumed_entry(drafting *work, uint64_t exit)
{
    const check_target *target = work->target;
    const uint64_t function = code_function_entry(target->kernel, exit),
                   block = code_block_start(target->kernel, exit);
    restored_frame restored;
    const bool is_whole = restored_frame_guess(target, work->worker, function, exit, &restored);
    /* A frame on top of the stack there is one that the function has pushed itself. */
    if (!is_whole &&
        (block <= function || !restored_frame_guess(target, work->worker, block, exit, &restored) ||
         (restored.taken.root == FIELD_RSP && !restored.taken.loads)))
        return false;
    const char *name = address_name(target, is_whole ? function : block);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_string_printf(lines, "[entry %s]\nvia = resume\nresult = %s\ninterrupts = off", name,
                    restored.instruction == EXIT_IRETQ && restored.taken.layout.saved & FIELD_BIT(FIELD_RAX)
                        ? "no"
                        : "yes");
    for (field each = 0; each < FIELD_RIP; each++) {
        if (restored.handed_on & FIELD_BIT(each))
            g_string_append_printf(lines, "\nstart.%s = %s    ; a value for the user", field_name(each),
                                   field_name(each));
    }
    append_frame(lines, target, name, &restored.taken);
    append_edit(lines, name, &restored);
    const uint64_t meddler = is_whole ? 0 : resumer_meddler(target, work->worker, function, false);
    if (restored.loads_gs || meddler)
        g_string_append_printf(
            lines, "\n[waive %s-gs]\nobligations = user-gs\nentries = %s\nreason = %s", name, name,
            meddler ? FORMAT(work, "%s sees to the GS base first.", address_name(target, meddler))
                    : "It loads the thread's own GS base.");
    if (!target->swaps_gs)
        draft(work, "No entry runs SWAPGS, so the functions below start on the user's GS base:",
              "[machine]\nswaps-gs = no");
    draft(work,
          is_whole ? FORMAT(work,
                            "This function leaves for user mode. If it is called with interrupts off, and "
                            "its %s loads the frame:",
                            exit_name(restored.instruction))
                   : FORMAT(work,
                            "Only the end of %s can be followed. If interrupts are off there, and no test "
                            "before it matters:",
                            address_name(target, function)),
          lines->str);
    if (is_whole)
        draft_callees_before(work, function);
    return true;
}
