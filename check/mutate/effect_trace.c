#include "check/mutate/effect_trace.h"

#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

/* A function's locals lie this close below what it has pushed. */
enum { LOCALS_SIZE = 128 };

/* One value that goes to something outside the model. `when` is its path. */
typedef struct {
    effect what;
    side by;
    term sent;
    term ordinal; /* how many this side has sent there before */
} output;
typedef LIST(output) output_list;

static bool describe_output(segment *seg, const event *each, output *found)
{
    const instruction *decoded = each->at->decoded;
    *found = (output){{.when = each->path}, each->side, each->value[0], NULL};
    if (each->kind == EVENT_MSR) {
        term index = found->what.value = each->value[0];
        found->what.kind = EFFECT_MSR;
        found->what.name = term_is_constant(index) ? arena_printf(seg->pool, "msr 0x%" PRIx64, index->value)
                                                   : arena_printf(seg->pool, "msr #%u", index->id);
        found->sent = each->value[1];
    } else if (each->kind == EVENT_STEP && decoded->flow == FLOW_TRAP) {
        found->what = (effect){EFFECT_TRAP, "trap", each->path, NULL, 0};
        found->sent = segment_word(seg, each->at->address);
    } else if (each->kind == EVENT_UNSEEN || (each->kind == EVENT_LOAD && step_acts_unseen(decoded))) {
        const bool loads_cr3 = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                               decoded->operands[0].reg.value == ZYDIS_REGISTER_CR3;
        found->what.kind = loads_cr3 ? EFFECT_TLB : EFFECT_INSTRUCTION;
        found->what.name = loads_cr3 ? "tlb" : ZydisMnemonicGetString(decoded->decoded.mnemonic);
        found->sent = term_resize(each->value[each->kind == EVENT_LOAD], 64);
    }
    return found->what.name;
}

static term count_outputs(const segment *seg, output_list outputs, const char *name, side by)
{
    term count = term_constant(seg->store, 16, 0);
    for (unsigned i = 0; i < outputs.count; i++) {
        const output *each = &outputs.at[i];
        if (each->by == by && g_str_equal(each->what.name, name))
            count = term_ite(each->what.when, term_with(OP_ADD, count, 1), count);
    }
    return count;
}

/* Each destination must get the same values in the same order. */
static term outputs_differ(const segment *seg, output_list outputs, const char *name)
{
    term differs = term_not(term_equal(count_outputs(seg, outputs, name, SIDE_ORIGINAL),
                                       count_outputs(seg, outputs, name, SIDE_MUTANT)));
    EACH(a, outputs) {
        EACH(b, outputs) {
            if (a->by != SIDE_ORIGINAL || b->by != SIDE_MUTANT || a->sent == b->sent ||
                !g_str_equal(a->what.name, name) || !g_str_equal(b->what.name, name))
                continue;
            term paired = term_and(term_and(a->what.when, b->what.when), term_equal(a->ordinal, b->ordinal));
            differs = term_or(differs, term_and(paired, term_not(term_equal(a->sent, b->sent))));
        }
    }
    return differs;
}

static void compare_outputs(effect_list *effects, segment *seg, term both)
{
    output_list outputs = {0};
    SEGMENT_EACH(each, seg) {
        output found;
        if (each->side == SIDE_BOTH || !describe_output(seg, each, &found))
            continue;
        found.ordinal = count_outputs(seg, outputs, found.what.name, found.by);
        list_add(seg->pool, &outputs, found);
        if (each->in_loop)
            effect_add(seg, effects, found.what);
    }
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < outputs.count; i++) {
        effect found = outputs.at[i].what;
        if (!g_hash_table_add(done, (void *)found.name))
            continue;
        found.when = term_and(both, outputs_differ(seg, outputs, found.name));
        if (found.kind == EFFECT_MSR && !term_is_constant(found.value))
            found.name = "a computed msr";
        effect_add(seg, effects, found);
    }
}

static bool is_push(const event *each)
{
    return each->kind == EVENT_STORE && (each->at->decoded->decoded.meta.category == ZYDIS_CATEGORY_PUSH ||
                                         each->at->decoded->flow == FLOW_CALL);
}

/* A push, or a store to a local. */
static bool is_on_stack(segment *seg, const event *store)
{
    if (is_push(store))
        return true;
    const place at = place_of(seg->space, store->value[0]);
    bool near_push = false;
    SEGMENT_EACH(each, seg) {
        int64_t offset;
        if (event_ends(each, END_EXIT) && layout_holds(seg, each->snapshot, store->value[0], &offset))
            return false;
        const place pushed = is_push(each) ? place_of(seg->space, each->value[0]) : (place){0};
        near_push |= pushed.where == at.where && (uint64_t)pushed.offset - (uint64_t)at.offset <= LOCALS_SIZE;
    }
    return near_push;
}

static const char *memory_name(segment *seg, term address)
{
    const place at = place_of(seg->space, address);
    const image *kernel = seg->target->kernel;
    if (term_is_constant(address))
        return arena_printf(seg->pool, "memory at %s", target_locate(seg->target, seg->pool, address->value));
    if (!list_has(at.where->roots, seg->kernel_gs))
        return "memory";
    g_autofree char *location = image_locate_per_cpu(kernel, (uint64_t)at.offset);
    return arena_printf(seg->pool, "per-CPU memory %s %s",
                        at.where->base == seg->kernel_gs ? "at" : "indexed from", location);
}

/* The stores are made again, on two memories that start alike: a state's own forgets what interrupts may
 * have overwritten. */
static void compare_memory(effect_list *effects, segment *seg, term both)
{
    const state blank = {.path = term_truth(seg->store, true), .epoch = ++seg->space->epochs};
    state memories[] = {[SIDE_ORIGINAL] = blank, [SIDE_MUTANT] = blank};
    LIST(const event *) stores = {0};
    SEGMENT_EACH(each, seg) {
        if (each->kind != EVENT_STORE || each->side == SIDE_BOTH)
            continue;
        state *own = &memories[each->side];
        term old = memory_load(seg->space, own, each->value[0], each->value[1]->width / 8);
        memory_store(seg->space, own, each->value[0], term_ite(each->path, each->value[1], old));
        list_add(seg->pool, &stores, each);
    }
    for (unsigned i = 0; i < stores.count; i++) {
        const event *each = stores.at[i];
        term address = each->value[0];
        const unsigned size = each->value[1]->width / 8;
        term same = term_equal(memory_load(seg->space, &memories[SIDE_ORIGINAL], address, size),
                               memory_load(seg->space, &memories[SIDE_MUTANT], address, size));
        /* A pass of a loop stands for many, and need not lie on the path of an exit. */
        term when = each->in_loop ? each->path : term_and(term_not(same), term_and(both, each->path));
        if (term_is_false(when))
            continue;
        if (is_on_stack(seg, each))
            effect_add(seg, effects, (effect){EFFECT_STACK, "stack", when, address, size});
        else
            effect_add(seg, effects, (effect){EFFECT_MEMORY, memory_name(seg, address), when, address, size});
    }
}

void effect_trace_compare(effect_list *effects, segment *seg, term both)
{
    compare_outputs(effects, seg, both);
    compare_memory(effects, seg, both);
}
