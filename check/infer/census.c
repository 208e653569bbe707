#include "check/infer/census.h"

typedef struct {
    arena *pool;
    census seen;
    GHashTable *visited;
    address_list pending;
} reading;

static void visit_later(reading *read, uint64_t address)
{
    if (g_hash_table_add(read->visited, GSIZE_TO_POINTER(address)))
        list_add(read->pool, &read->pending, address);
}

static void note_operand(census *seen, const instruction_operand *operand)
{
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        seen->stores |= operand->mem.base != ZYDIS_REGISTER_RSP && operand->mem.base != ZYDIS_REGISTER_RBP;
    else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        seen->is_privileged |= operand->reg == ZYDIS_REGISTER_CR3 ||
                               ZydisRegisterGetClass(operand->reg) == ZYDIS_REGCLASS_SEGMENT;
}

static void note_instruction(census *seen, const instruction *decoded)
{
    const ZydisMnemonic name = decoded->mnemonic;
    seen->disables_interrupts |= name == ZYDIS_MNEMONIC_CLI || name == ZYDIS_MNEMONIC_POPFQ;
    seen->sets_flags |= seen->disables_interrupts || name == ZYDIS_MNEMONIC_STI;
    seen->swaps_gs |= name == ZYDIS_MNEMONIC_SWAPGS;
    seen->writes_msr |= name == ZYDIS_MNEMONIC_WRMSR;
    seen->is_privileged |=
        seen->swaps_gs || seen->writes_msr || name == ZYDIS_MNEMONIC_VERW || name == ZYDIS_MNEMONIC_WRGSBASE;
    seen->written |= instruction_writes(decoded);
    seen->returns |= decoded->flow == FLOW_RETURN;
    if (decoded->flow == FLOW_EXIT)
        *(decoded->exit == EXIT_IRETQ ? &seen->slow_exit : &seen->fast_exit) = decoded->address;
    for (unsigned i = 0; i < decoded->operand_count; i++)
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

/* A large graph is seldom needed again, and is not kept. */
static void read_function(reading *read, code *text, uint64_t start)
{
    enum { KEPT_VERTICES = 200 };
    const cfg *graph = code_small_cfg(text, start, true, KEPT_VERTICES);
    g_autoptr(code) scratch = graph ? NULL : code_new(code_image(text));
    graph = graph ? graph : code_cfg(scratch, start, true);
    for (unsigned i = 0; i < graph->count; i++)
        read_vertex(read, graph->order[i]);
}

const census *census_of(check_worker *worker, uint64_t start, unsigned budget)
{
    void *key = GSIZE_TO_POINTER(start ^ (uint64_t)budget << 40);
    census *known = g_hash_table_lookup(worker->censuses, key);
    if (known)
        return known;
    g_autoptr(arena) pool = arena_new();
    reading read = {pool, {.complete = true}, arena_table(pool, NULL, NULL), {0}};
    visit_later(&read, start);
    unsigned next = 0;
    while (next < read.pending.count && read.seen.size < budget)
        read_function(&read, worker->text, read.pending.at[next++]);
    known = ARENA_NEW(worker->pool, census, 1);
    *known = read.seen;
    known->complete &= next == read.pending.count;
    g_hash_table_insert(worker->censuses, key, known);
    return known;
}

bool census_graph_exits(check_worker *worker, uint64_t start)
{
    const cfg *graph = code_cfg(worker->text, start, false);
    for (unsigned i = 0; i < graph->count; i++) {
        if (graph->order[i]->decoded && graph->order[i]->decoded->flow == FLOW_EXIT)
            return true;
    }
    return false;
}
