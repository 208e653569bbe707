#include "check/infer/call_plan.h"
#include "check/infer/entry_hints.h"
#include "check/infer/handler_result.h"
#include "check/proof/run.h"
#include "check/proof/stub_family.h"
#include "cli/init_round.h"
#include "result/address_text.h"
#include "spec/x86/obligation.h"

static const char RING_TEST[] = "IOPL tells the ring";

static void draft_machine(drafting *work)
{
    if (reason_with(work->checked, "`flat-gs"))
        draft(work, "If nothing gives the user a GS base other than 0:", "[machine]\nflat-gs = yes");
    if (reason_with(work->checked, "`smap`"))
        draft(work, "CR4 is not constant. If SMAP is never on (or else say yes):", "[machine]\nsmap = no");
}

static void draft_calls(drafting *work)
{
    NODE_EACH(call, work->checked, "call") {
        const image_symbol *callee = node_get(call, "doubted")
                                         ? image_symbol_named(work->target->kernel, node_get(call, "name"))
                                         : NULL;
        if (callee)
            draft_interrupts_off(work, callee->address);
    }
}

/* A window that only an indirect call inside a handler could open. */
static void draft_unread_handlers(drafting *work, const entry_point *entry)
{
    const cfg *graph = code_cfg(work->worker->text, entry->address, false);
    for (unsigned i = 0; i < graph->count; i++) {
        const instruction *call = graph->order[i]->decoded;
        const interrupts_contract *read =
            call && call->flow == FLOW_CALL && call->is_direct
                ? interrupts_contract_of(work->target->contracts, call->target, work->worker->returning)
                : NULL;
        if (read && read->is_read && !read->enables_at && read->unread.count)
            draft_interrupts_off(work, call->target);
    }
}

static bool has_window(const drafting *work, const entry_point *entry)
{
    NODE_EACH(exit, work->checked, "exit") {
        NODE_EACH(route, exit, "route") {
            const node *share = node_find(route, "outcome", "id", obligation_id(OBLIGATION_NO_IRQ_WINDOW));
            if (share && node_verdict(share) == VERDICT_REFUTED && node_has(route, "entry", entry->name))
                return true;
        }
    }
    return false;
}

static void draft_returned_frames(drafting *work, const entry_point *entry)
{
    const cfg *graph = code_cfg(work->worker->text, entry->address, false);
    for (unsigned i = 0; i < graph->count; i++) {
        const instruction *call = graph->order[i]->decoded;
        if (call && call->flow == FLOW_CALL && call->is_direct && result_becomes_stack(graph->order[i]) &&
            handler_result_evidence(work->target, work->worker, call->target) != FRAME_BELIED)
            draft(work,
                  "If this handler always returns the frame that it is given, or another thread's of the "
                  "same layout:",
                  FORMAT(work, "[call %s]\nresult = any_frame\nreason = Say why.",
                         address_name(work->target, call->target)));
    }
}

static void draft_for_entry(drafting *work, const entry_point *entry)
{
    const check_target *target = work->target;
    g_autoptr(segment) seg = segment_run(target, work->worker, entry, SEGMENT_TO_HANDLER, call_planner(NULL));
    const entry_hints hints = entry_hints_from(seg);
    const uint64_t common = stub_target(target->kernel, entry->address);
    if (reason_with(work->checked, "`result = any_frame`"))
        draft_returned_frames(work, entry);
    if (entry->rule.via == VIA_INTERRUPT && has_window(work, entry))
        draft_unread_handlers(work, entry);
    if (entry->rule.via == VIA_SYSENTER && !seg->layouts.count && !entry->rule.start[FIELD_RDX])
        draft(work, "SYSENTER saves nothing. If the caller leaves RIP and RSP where SYSEXIT takes them from:",
              FORMAT(work, "[entry %s]\nvia = sysenter\nstart.rdx = rip\nstart.rcx = rsp\nreason = Say why.",
                     address_name(target, entry->address)));
    if (hints.stack_top)
        draft(work, "This entry reads five words through GS. If that is where the TSS has the CPU push them:",
              FORMAT(work, "[entry %s]\nstart.rsp = gs + 0x%" PRIx64 "\nreason = Say why.",
                     address_name(target, common ? common : entry->address), hints.stack_top));
    if (hints.scratch.is_found && reason_with(work->checked, "holds the user's RSP"))
        draft(work, "The user's RSP stays in this word across the handler. If no task switch changes it:",
              hints.scratch.is_per_cpu
                  ? FORMAT(work, "[stable]\nuser-rsp = %s + 0x%" PRIx64, target->swaps_gs ? "gs" : "user_gs",
                           hints.scratch.address)
                  : FORMAT(work, "[stable]\nuser-rsp = %s", address_formula(target, hints.scratch.address)));
}

/* An assumption holds from kernel mode only of an entry that says where it is taken from. */
static void draft_ring_test(drafting *work)
{
    const char *reason = reason_with(work->checked, RING_TEST);
    if (!reason)
        return;
    g_auto(GStrv) parts = g_strsplit(reason, "`", 3);
    address_list gates = {0}, told = {0};
    bool is_all = true;
    EACH(entry, work->target->entries) {
        const uint64_t common =
            entry->alias ? stub_target(work->target->kernel, entry->address) : entry->address;
        const bool is_told = !entry_is_fast(entry) ||
                             reason_with(node_find(work->checked, "entry", "name", entry->name), RING_TEST);
        if (entry->from_kernel && entry->gate && !entry->rule.from)
            list_include(work->target->pool, &gates, common);
        if (is_told)
            list_include(work->target->pool, &told, common);
        is_all = is_all && is_told;
    }
    const char *modes = gates.count ? FORMAT(work, "\n[entry told-by-iopl]\nsymbols = %s\nfrom = both",
                                             draft_words(work->target, gates))
                                    : "";
    if (g_hash_table_add(work->drafted, g_strdup(parts[1])))
        draft(work, "SWAPGS is chosen by IOPL. If user code always has it so, and kernel code never:",
              FORMAT(work, "[assume iopl]\nholds = %s\nentries = %s\nreason = Say why.%s", parts[1],
                     is_all ? "*" : draft_words(work->target, told), modes));
}

void draft_claims(drafting *work)
{
    draft_machine(work);
    draft_ring_test(work);
    draft_calls(work);
    address_list seen = {0};
    EACH(entry, work->target->entries) {
        const uint64_t common = stub_target(work->target->kernel, entry->address);
        if (entry->from_kernel || entry->rule.via == VIA_RESUME || (common && list_has(seen, common)))
            continue;
        list_add(work->target->pool, &seen, common);
        draft_for_entry(work, entry);
    }
}
