#include "check/infer/outline.h"

#include "check/infer/irq_helper.h"
#include "exec/abstract/no_return.h"

enum { LARGEST_IRQ_HELPER = 256 };

uint64_t callee_of(const vertex *at)
{
    if (at->is_tail_call)
        return at->address;
    const bool is_call =
        at->decoded && at->decoded->flow == FLOW_CALL && at->decoded->is_direct && !at->is_local_call;
    return is_call && !(at->site && at->site->retargeted) ? at->decoded->target : 0;
}

/* Kallsyms gives no sizes, but a long function has no other symbol soon after its start. */
static bool is_sti_helper(check_worker *worker, uint64_t address)
{
    const image *kernel = code_image(worker->text);
    return address &&
           image_symbol_before(kernel, address) !=
               image_symbol_before(kernel, address + LARGEST_IRQ_HELPER) &&
           irq_helper_is(worker->text, address, ZYDIS_MNEMONIC_STI);
}

static bool moves_machine(const instruction *decoded)
{
    const ZydisMnemonic name = decoded->mnemonic;
    const instruction_operand *to = &decoded->operands[0];
    return name == ZYDIS_MNEMONIC_SWAPGS || name == ZYDIS_MNEMONIC_WRGSBASE ||
           (name == ZYDIS_MNEMONIC_MOV && to->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            to->reg == ZYDIS_REGISTER_CR3);
}

static void read_vertex(check_worker *worker, outline *made, const vertex *at, bool is_in_loop)
{
    outline_vertex *own = &made->at[at->position];
    own->address = at->address;
    own->callee = callee_of(at);
    own->leaves = at->is_tail_call || (at->decoded && at->decoded->flow == FLOW_RETURN);
    own->is_live = own->is_live &&
                   !(own->callee && never_returns(code_image(worker->text), own->callee, worker->returning));
    own->successor_count = at->successor_count;
    own->successors = ARENA_NEW(worker->pool, unsigned, at->successor_count);
    for (unsigned i = 0; i < at->successor_count; i++) {
        own->successors[i] = at->successors[i]->position;
        made->at[own->successors[i]].is_live |= own->is_live && own->successors[i] > at->position;
    }
    made->largest_loop = MAX(made->largest_loop, at->loop_end ? at->loop_end - at->position : 0);
    made->moves_machine |= own->is_live && at->decoded && moves_machine(at->decoded);
    if (is_in_loop && !made->has_loop_with_sti)
        made->has_loop_with_sti = (at->decoded && at->decoded->mnemonic == ZYDIS_MNEMONIC_STI) ||
                                  is_sti_helper(worker, own->callee);
}

const outline *outline_of(check_worker *worker, GHashTable *known, uint64_t function)
{
    outline *made = g_hash_table_lookup(known, GSIZE_TO_POINTER(function));
    if (made)
        return made;
    g_autoptr(code) text = code_new(code_image(worker->text));
    const cfg *graph = code_cfg(text, function, true);
    made = ARENA_NEW(worker->pool, outline, 1);
    *made = (outline){ARENA_NEW(worker->pool, outline_vertex, graph->count), .count = graph->count};
    made->at[0].is_live = true;
    for (unsigned i = 0, loop_end = 0; i < graph->count; i++) {
        loop_end = MAX(loop_end, graph->order[i]->loop_end);
        read_vertex(worker, made, graph->order[i], i < loop_end);
    }
    g_hash_table_insert(known, GSIZE_TO_POINTER(function), made);
    return made;
}
