#include "cli/init_drafts.h"

#include "check/infer/call_plan.h"
#include "check/infer/census.h"
#include "check/infer/code_start.h"
#include "check/infer/entry_hints.h"
#include "check/infer/resumed_frame.h"
#include "check/infer/setup_guess.h"
#include "check/proof/run.h"
#include "check/proof/stub_family.h"
#include "result/address_text.h"

#include <string.h>

typedef struct {
    GString *text;
    const check_target *target;
    check_worker *worker;
    const node *checked;
    GHashTable *drafted; /* the sections, so that each is drafted once */
    unsigned waivers;
} drafting;

/* A comment, and then lines that are comments too until the user finds them true. */
static void draft(drafting *work, const char *comment, const char *lines)
{
    if (!g_hash_table_add(work->drafted, (void *)lines))
        return;
    g_auto(GStrv) each = g_strsplit(lines, "\n", 0);
    g_string_append_printf(work->text, "\n# %s\n", comment);
    for (char **line = each; *line; line++)
        g_string_append_printf(work->text, "# %s\n", *line);
}

#define FORMAT(work, ...) arena_printf((work)->target->pool, __VA_ARGS__)

static bool is_asked_for(const drafting *work, const char *key)
{
    g_autoptr(GPtrArray) reasons = node_collect(work->checked, "reason");
    bool is_named = false;
    for (guint i = 0; i < reasons->len && !is_named; i++)
        is_named = strstr(((const node *)reasons->pdata[i])->text, key);
    return is_named;
}

static void draft_machine(drafting *work)
{
    if (is_asked_for(work, "`flat-gs"))
        draft(work, "If nothing gives the user a GS base other than 0:", "[machine]\nflat-gs = yes");
    if (is_asked_for(work, "`smap`"))
        draft(work, "CR4 is not constant. If SMAP is never on (or else say yes):", "[machine]\nsmap = no");
}

static void draft_interrupts_off(drafting *work, uint64_t callee)
{
    const char *name = address_name(work->target, callee);
    if (!g_str_has_prefix(name, "0x"))
        draft(work, "Not all that this callee calls could be read. If it never leaves interrupts on:",
              FORMAT(work, "[call %s]\ninterrupts = off\nreason = Say why.", name));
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

static void draft_returned_frames(drafting *work, const entry_point *entry)
{
    const cfg *graph = code_cfg(work->worker->text, entry->address, false);
    for (unsigned i = 0; i < graph->count; i++) {
        const instruction *call = graph->order[i]->decoded;
        if (call && call->flow == FLOW_CALL && call->is_direct && result_becomes_stack(graph->order[i]))
            draft(
                work,
                "If this handler returns the frame that it is given, or another thread's of the same layout:",
                FORMAT(work, "[call %s]\nresult = rdi\nreason = Say why.",
                       address_name(work->target, call->target)));
    }
}

static void draft_for_entry(drafting *work, const entry_point *entry)
{
    const check_target *target = work->target;
    g_autoptr(segment) seg = segment_run(target, work->worker, entry, SEGMENT_TO_HANDLER, call_planner(NULL));
    const entry_hints hints = entry_hints_from(seg);
    const uint64_t common = stub_target(target->kernel, entry->address);
    if (is_asked_for(work, "`result = rdi`"))
        draft_returned_frames(work, entry);
    if (hints.stack_top)
        draft(work, "This entry reads five words through GS. If that is where the TSS has the CPU push them:",
              FORMAT(work, "[entry %s]\nstart.rsp = gs + 0x%" PRIx64 "\nreason = Say why.",
                     address_name(target, common ? common : entry->address), hints.stack_top));
    if (hints.scratch.is_found && is_asked_for(work, "holds the user's RSP"))
        draft(work, "The user's RSP stays in this word across the handler. If no task switch changes it:",
              hints.scratch.is_per_cpu
                  ? FORMAT(work, "[stable]\nuser-rsp = %s + 0x%" PRIx64, target->swaps_gs ? "gs" : "user_gs",
                           hints.scratch.address)
                  : FORMAT(work, "[stable]\nuser-rsp = %s", address_formula(target, hints.scratch.address)));
}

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

static void draft_resumer(drafting *work, uint64_t function, const restored_frame *restored)
{
    const check_target *target = work->target;
    const char *name = address_name(target, function);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_string_printf(
        lines, "[entry %s]\nvia = resume\nresult = %s\ninterrupts = off\nframe = %s\n[frame %s]\nat = %s",
        name, restored->instruction == EXIT_IRETQ ? "no" : "yes", name, name,
        resumption_formula(target, &restored->taken));
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (restored->taken.layout.saved & FIELD_BIT(each))
            g_string_append_printf(lines, "\n%s = %" PRId64, field_name(each),
                                   restored->taken.layout.offset[each]);
    }
    for (resumption way = restored->taken; way.loads-- > 0;)
        g_string_append_printf(lines, "\n[stable %s-pointer-%u]\naddress = %s", name, way.loads + 1,
                               resumption_formula(target, &way));
    if (restored->fixed)
        g_string_append_printf(lines, "\n[edit %s-abi]\nentries = %s\nreason = Say why.", name, name);
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (restored->fixed & FIELD_BIT(each))
            g_string_append_printf(lines, "\n%s = 0x%" PRIx64, field_name(each), restored->constants[each]);
    }
    if (!target->swaps_gs)
        draft(work, "No entry runs SWAPGS, so the functions below start on the user's GS base:",
              "[machine]\nswaps-gs = no");
    draft(work,
          FORMAT(work,
                 "This function leaves for user mode. If it is called with interrupts off, and its %s loads "
                 "the frame:",
                 exit_name(restored->instruction)),
          FORMAT(work, "%s", lines->str));
    draft_callees_before(work, function);
}

static bool is_guessed_resumer(const check_target *target, uint64_t function)
{
    EACH(entry, target->entries) {
        if (entry->address == function && entry->resumes && entry->resumes->is_guess)
            return true;
    }
    return false;
}

static bool leads_to(const drafting *work, address_list starts, uint64_t exit)
{
    EACH(start, starts) {
        if (cfg_holds(code_cfg(work->worker->text, *start, true), exit))
            return true;
    }
    return false;
}

/* The exits in the entries' own code need those entries to be followed, and no section of their own. */
static void draft_for_exit(drafting *work, const node *exit, address_list ways_in)
{
    const check_target *target = work->target;
    const uint64_t address = g_ascii_strtoull(node_get(exit, "address"), NULL, 16);
    const uint64_t function = code_function_entry(target->kernel, address);
    const bool is_unreached = !node_child(exit, "route") && !leads_to(work, ways_in, address);
    restored_frame restored;
    if (!is_unreached && !is_guessed_resumer(target, function))
        return;
    const image_symbol *label = image_symbol_before(target->kernel, address);
    if (restored_frame_guess(target, work->worker, function, &restored))
        draft_resumer(work, function, &restored);
    else if (is_unreached && label && address_name(target, label->address) == label->name &&
             g_hash_table_add(work->drafted, (void *)label->name))
        draft(work,
              FORMAT(work, "No entry was followed to this %s. If it only boots, or starts a program:",
                     node_get(exit, "instruction")),
              FORMAT(work, "[waive exit-%u]\nexits = %s\nreason = Say why.", ++work->waivers, label->name));
}

static address_list ways_in_of(const drafting *work)
{
    const check_target *target = work->target;
    const guessed_stubs guess = target->tables.gates.count
                                    ? (guessed_stubs){0}
                                    : setup_guess_stubs(target, work->worker, (msr_write_list){0});
    address_list starts = guess.plain;
    EACH(stub, guess.with_error_code)
        list_add(target->pool, &starts, *stub);
    EACH(entry, target->entries)
        list_add(target->pool, &starts, entry->address);
    return starts;
}

void init_draft_sections(GString *text, const image *kernel, const check_options *options)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(node) checked = NULL;
    const check_target *target = check_prepare(pool, kernel, options, &checked, NULL);
    if (!target || !check_run(target, NULL, checked, NULL))
        return;
    g_autoptr(check_worker) worker = worker_new(target);
    drafting work = {text, target, worker, checked, arena_table(pool, g_str_hash, g_str_equal), 0};
    draft_machine(&work);
    draft_calls(&work);
    EACH(entry, target->entries) {
        if (!entry->from_kernel && entry->rule.via != VIA_RESUME)
            draft_for_entry(&work, entry);
    }
    const address_list ways_in = ways_in_of(&work);
    NODE_EACH(exit, checked, "exit") {
        if (node_verdict(exit) == VERDICT_UNKNOWN)
            draft_for_exit(&work, exit, ways_in);
    }
}
