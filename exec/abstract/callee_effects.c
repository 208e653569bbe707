#include "exec/abstract/callee_effects.h"

typedef struct {
    callee_effects seen;
    GHashTable *visited;
    GArray *pending;
} reading;

static void visit_later(reading *read, uint64_t address)
{
    if (g_hash_table_add(read->visited, GSIZE_TO_POINTER(address)))
        g_array_append_val(read->pending, address);
}

static void note_operand(callee_effects *seen, const ZydisDecodedOperand *operand)
{
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        seen->stores |= operand->mem.base != ZYDIS_REGISTER_RSP && operand->mem.base != ZYDIS_REGISTER_RBP;
    else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        seen->is_privileged |= operand->reg.value == ZYDIS_REGISTER_CR3;
}

static void note_instruction(callee_effects *seen, const instruction *decoded)
{
    const ZydisMnemonic name = decoded->decoded.mnemonic;
    seen->disables_interrupts |= name == ZYDIS_MNEMONIC_CLI || name == ZYDIS_MNEMONIC_POPFQ;
    seen->enables_interrupts |=
        name == ZYDIS_MNEMONIC_STI || name == ZYDIS_MNEMONIC_POPFQ || name == ZYDIS_MNEMONIC_POPF;
    seen->swaps_gs += name == ZYDIS_MNEMONIC_SWAPGS;
    seen->writes_msr |= name == ZYDIS_MNEMONIC_WRMSR;
    seen->is_privileged |= seen->disables_interrupts || seen->swaps_gs || seen->writes_msr ||
                           name == ZYDIS_MNEMONIC_STI || name == ZYDIS_MNEMONIC_VERW ||
                           name == ZYDIS_MNEMONIC_WRGSBASE;
    seen->written |= instruction_writes(decoded);
    seen->returns |= decoded->flow == FLOW_RETURN;
    if (decoded->flow == FLOW_EXIT)
        *(decoded->exit == EXIT_IRETQ ? &seen->slow_exit : &seen->fast_exit) = decoded->address;
    for (unsigned i = 0; i < decoded->decoded.operand_count; i++)
        note_operand(seen, &decoded->operands[i]);
}

static void read_vertex(reading *read, const vertex *at)
{
    const instruction *decoded = at->decoded;
    if (at->is_tail_call)
        visit_later(read, at->address);
    if (at->unsupported || at->is_retpoline)
        read->seen.complete = false;
    if (!decoded)
        return;
    read->seen.size++;
    note_instruction(&read->seen, decoded);
    const bool goes_elsewhere = decoded->flow == FLOW_CALL || decoded->flow == FLOW_JUMP;
    if ((goes_elsewhere && !decoded->is_direct) || decoded->flow == FLOW_EXIT ||
        decoded->flow == FLOW_FOREIGN)
        read->seen.complete = false;
    else if (decoded->flow == FLOW_CALL && !at->is_local_call)
        visit_later(read, decoded->target);
}

/* False if it is not known. */
static bool stack_change(const instruction *decoded, int64_t *bytes)
{
    const ZydisDecodedOperand *to = &decoded->operands[0], *by = &decoded->operands[1];
    const ZydisMnemonic name = decoded->decoded.mnemonic;
    const bool names_rsp = to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->reg.value == ZYDIS_REGISTER_RSP;
    *bytes = 0;
    if (name == ZYDIS_MNEMONIC_PUSH || name == ZYDIS_MNEMONIC_PUSHFQ)
        *bytes = -8;
    else if ((name == ZYDIS_MNEMONIC_POP && !names_rsp) || name == ZYDIS_MNEMONIC_POPFQ)
        *bytes = 8;
    else if ((name == ZYDIS_MNEMONIC_ADD || name == ZYDIS_MNEMONIC_SUB) && names_rsp &&
             by->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        *bytes = name == ZYDIS_MNEMONIC_ADD ? by->imm.value.s : -by->imm.value.s;
    return *bytes || !(instruction_writes(decoded) & FIELD_BIT(FIELD_RSP));
}

/* Routines that save or restore registers for their caller run straight through. */
static bool is_unbalanced(const cfg *graph)
{
    int64_t height = 0, change;
    for (const vertex *at = graph->order[0]; at->decoded; at = at->successors[0]) {
        if (at->decoded->flow == FLOW_RETURN || height > 0)
            return height != 0;
        if (at->decoded->flow != FLOW_NEXT || !stack_change(at->decoded, &change))
            break;
        height += change;
    }
    return false;
}

callee_effects callee_effects_of(code *text, uint64_t start, unsigned budget)
{
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    reading read = {{.complete = true}, visited, pending};
    visit_later(&read, start);
    guint next = 0;
    for (; next < pending->len && read.seen.size < budget; next++) {
        const cfg *graph = code_cfg(text, g_array_index(pending, uint64_t, next), true);
        for (unsigned i = 0; i < graph->count; i++)
            read_vertex(&read, graph->order[i]);
    }
    read.seen.complete &= next == pending->len;
    read.seen.is_unbalanced = is_unbalanced(code_cfg(text, start, true));
    return read.seen;
}
