#include "check/infer/code_start.h"
#include "check/segment/segment.h"
#include "cli/init_round.h"
#include "result/address_text.h"

static bool is_guessed_resumer(const check_target *target, uint64_t function)
{
    EACH(entry, target->entries) {
        if (entry->address == function && entry->resumes && entry->resumes->is_guess)
            return true;
    }
    return false;
}

static bool is_in_entry_code(const drafting *work, uint64_t exit)
{
    EACH(entry, work->target->entries) {
        if (cfg_holds(code_cfg(work->worker->text, entry->address, true), exit))
            return true;
    }
    return false;
}

void draft_exit_waiver(drafting *work, const node *exit, const char *condition)
{
    const check_target *target = work->target;
    const uint64_t address = node_number(exit, "address");
    const image_symbol *label = image_symbol_before(target->kernel, address);
    const bool has_name = label && address_name(target, label->address) == label->name;
    const char *name = has_name ? label->name : FORMAT(work, "0x%" PRIx64, address);
    draft_waiver(
        work,
        FORMAT(work, "No entry was followed to this %s. If %s:", node_get(exit, "instruction"), condition),
        FORMAT(work, "[waive exit-%s]\nexits = %s\nreason = Say why.", name, name));
}

/* The exits in the entries' own code need those entries to be followed, and no section of their own. */
static void draft_for_exit(drafting *work, const node *exit)
{
    const check_target *target = work->target;
    const uint64_t address = node_number(exit, "address");
    const bool is_unreached = !node_child(exit, "route") && !is_in_entry_code(work, address);
    const char *mark = FORMAT(work, "reached %s", node_get(exit, "address"));
    if (node_child(exit, "route"))
        g_hash_table_add(work->drafted, g_strdup(mark));
    if (!is_unreached && !is_guessed_resumer(target, code_function_entry(target->kernel, address)))
        return;
    if (!image_section_at(target->kernel, address)->is_text)
        draft_exit_waiver(work, exit, "it is data that is never run");
    else if (is_unreached && g_hash_table_contains(work->drafted, mark))
        draft_exit_waiver(work, exit, "only the paths that are left out above get there");
    else if (!draft_resumed_entry(work, address) && is_unreached)
        draft_exit_waiver(work, exit, "it only boots, or starts a program");
}

void draft_exits(drafting *work)
{
    NODE_EACH(exit, work->checked, "exit") {
        if (node_verdict(exit) == VERDICT_UNKNOWN)
            draft_for_exit(work, exit);
    }
}
