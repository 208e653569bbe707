#include "check/proof/thunk_choice.h"

#include "exec/abstract/effects.h"
#include "exec/flow/scan.h"

#include <string.h>

typedef struct {
    const check_target *target;
    code *text;
    address_list *found;
} choice_search;

/* A search back through one function, for what a register holds. */
typedef struct {
    const choice_search *all;
    const cfg *graph;
    field_set *asked; /* for each vertex */
    bool is_caller;   /* of the function that stores; its own arguments are not followed further */
} backward_walk;

static bool find_in_function(const choice_search *all, uint64_t address, field held, bool is_caller);
static bool find_before(const backward_walk *walk, const vertex *at, field held);

static bool find_arguments(const choice_search *all, uint64_t function, field held)
{
    const image *kernel = all->target->kernel;
    const jump_list callers = scan_jumps_to_address(all->target->pool, kernel, function);
    bool is_known = callers.count;
    EACH(caller, callers) {
        is_known &= scan_instruction_over(kernel, caller->from, &(instruction){0}) != SWEEP_DOUBTFUL &&
                    find_in_function(all, caller->from, held, true);
    }
    return is_known;
}

static bool find_moved(const backward_walk *walk, const vertex *at)
{
    const instruction *move = at->decoded;
    const instruction_operand *from = &move->operands[1];
    if (move->mnemonic != ZYDIS_MNEMONIC_MOV || move->operands[0].size != 64)
        return false;
    if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        list_include(walk->all->target->pool, walk->all->found, from->immediate);
        return true;
    }
    return from->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           ZydisRegisterGetClass(from->reg) == ZYDIS_REGCLASS_GPR64 &&
           find_before(walk, at, instruction_register(from->reg));
}

static bool find_after(const backward_walk *walk, const vertex *at, field held)
{
    if (at->decoded && at->decoded->flow == FLOW_CALL && CALLER_SAVED & FIELD_BIT(held))
        return false;
    return at->decoded && instruction_writes(at->decoded) & FIELD_BIT(held) ? find_moved(walk, at)
                                                                            : find_before(walk, at, held);
}

static bool find_before(const backward_walk *walk, const vertex *at, field held)
{
    if (walk->asked[at->position] & FIELD_BIT(held))
        return true;
    walk->asked[at->position] |= FIELD_BIT(held);
    bool is_known = at->position || (!walk->is_caller && find_arguments(walk->all, at->address, held));
    for (unsigned i = 0; i < walk->graph->count; i++) {
        const vertex *earlier = walk->graph->order[i];
        for (unsigned edge = 0; edge < earlier->successor_count; edge++)
            is_known = (earlier->successors[edge] != at || find_after(walk, earlier, held)) && is_known;
    }
    return is_known;
}

/* What the register holds at a call, or else what the instruction stores. A cold part has ways in that its
 * own graph lacks. */
static bool find_in_function(const choice_search *all, uint64_t address, field held, bool is_caller)
{
    const image_symbol *function = image_symbol_before(all->target->kernel, address);
    if (!function || strstr(function->name, ".cold"))
        return false;
    const cfg *graph = code_cfg(all->text, function->address, true);
    g_autofree field_set *asked = g_new0(field_set, graph->count);
    const backward_walk walk = {all, graph, asked, is_caller};
    bool is_known = cfg_holds(graph, address);
    for (unsigned i = 0; i < graph->count; i++) {
        const vertex *at = graph->order[i];
        if (at->unsupported || (at->address == address && at->decoded))
            is_known =
                at->decoded && (is_caller ? find_before(&walk, at, held) : find_moved(&walk, at)) && is_known;
    }
    return is_known;
}

/* A store of a constant needs no graph. */
static bool find_stored(const choice_search *all, uint64_t address)
{
    instruction store;
    scan_instruction_over(all->target->kernel, address, &store);
    return store.operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE
               ? find_moved(&(backward_walk){.all = all}, &(vertex){.decoded = &store})
               : find_in_function(all, address, FIELD_COUNT, false);
}

bool thunk_choices_find(const check_target *target, code *text, uint64_t variable, address_list *found)
{
    const choice_search all = {target, text, found};
    const address_list stores = store_index_list(target->pool, target->stores, variable, sizeof(uint64_t));
    bool is_known = true;
    EACH(store, stores)
        is_known = find_stored(&all, *store) && is_known;
    return is_known;
}
