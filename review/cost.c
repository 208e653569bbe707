#include "review/cost.h"

#include "exec/text/instruction_text.h"
#include "review/pages.h"

typedef struct {
    unsigned instructions, cr3_writes, serialising, indirect, retpolines, patched_jumps;
} counts;

static bool read_instruction(const image *kernel, uint64_t address, instruction *found)
{
    size_t available = 0;
    const uint8_t *bytes = image_bytes(kernel, address, &available);
    return bytes && instruction_decode(found, bytes, available, address);
}

static bool is_branch_out(const instruction *decoded)
{
    return decoded->flow == FLOW_CALL || decoded->flow == FLOW_JUMP;
}

/* A retpoline calls code that at once overwrites the return address with a register. */
static bool begins_retpoline(const image *kernel, const instruction *call)
{
    instruction next;
    if (call->flow != FLOW_CALL || !call->is_direct || !read_instruction(kernel, call->target, &next))
        return false;
    const instruction_operand *to = &next.operands[0];
    return next.mnemonic == ZYDIS_MNEMONIC_MOV && to->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           to->mem.base == ZYDIS_REGISTER_RSP && to->mem.index == ZYDIS_REGISTER_NONE &&
           !to->mem.displacement && next.operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
}

/* Linux's are checked as the indirect branches that they stand for, so the file's own bytes are asked. A
 * thunk that the path enters is counted there. */
static bool is_retpoline(const image *kernel, const vertex *at, const vertex *next)
{
    instruction built = *at->decoded, thunk;
    if (at->site && is_branch_out(&built) && !built.is_direct &&
        !read_instruction(kernel, at->site->address, &built))
        return false;
    if (begins_retpoline(kernel, &built))
        return true;
    return built.is_direct && !(next && next->address == built.target) && built.flow != FLOW_BRANCH &&
           read_instruction(kernel, built.target, &thunk) && begins_retpoline(kernel, &thunk);
}

static bool is_alternative(const patch_site *site)
{
    return site && site->variants[0].condition_count && site->variants[0].conditions[0].selector.is_feature;
}

static void count_step(counts *total, const image *kernel, const vertex *at, const vertex *next)
{
    const instruction *decoded = at->decoded;
    const bool retpoline = is_retpoline(kernel, at, next);
    total->instructions++;
    total->cr3_writes += pages_switched_by(decoded);
    total->serialising += instruction_serialises(decoded);
    total->retpolines += retpoline;
    total->indirect += !retpoline && is_branch_out(decoded) && !decoded->is_direct;
    total->patched_jumps += decoded->flow == FLOW_JUMP && decoded->is_direct && is_alternative(at->site);
}

/* NOPs are left out: how many pad a gap is a matter of encoding. */
static counts count_path(const ordinary_path *path)
{
    counts total = {0};
    const vertex *next = NULL;
    for (guint i = path->events->len; i-- > 0;) {
        const event *each = path->events->pdata[i];
        if (each->kind != EVENT_STEP)
            continue;
        if (each->at->decoded->mnemonic != ZYDIS_MNEMONIC_NOP)
            count_step(&total, path->seg->target->kernel, each->at, next);
        next = each->at;
    }
    return total;
}

node *cost_of(const entry_result *checked, isolation setting)
{
    ordinary_path path;
    const answer found = ordinary_find(checked, setting, &path);
    if (found == ANSWER_UNSATISFIABLE)
        return NULL;
    const bool is_stated = path.seg->target->rules->machine.isolation;
    node *element = node_new("cost");
    node_set(element, "entry", path.seg->entry->name);
    if (is_stated)
        node_set(element, "isolation", setting == ISOLATION_ON ? "on" : "off");
    if (found == ANSWER_UNKNOWN) {
        node_add_text(element, "reason", "%s", solver_reason(path.seg->worker->prover));
        return element;
    }
    const counts total = count_path(&path);
    node_set(element, "exit", exit_name(path.exit));
    node_set_count(element, "instructions", total.instructions);
    node_set_count(element, "cr3-writes", total.cr3_writes);
    node_set_count(element, "serialising", total.serialising);
    node_set_count(element, "indirect-branches", total.indirect);
    node_set_count(element, "retpolines", total.retpolines);
    node_set_count(element, "patched-jumps", total.patched_jumps);
    if (setting == ISOLATION_ON || (!is_stated && total.cr3_writes))
        pages_record(element, &path);
    return element;
}
