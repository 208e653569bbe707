#include "check/mutate/effect_trace.h"

#include "check/mutate/effect_store.h"
#include "check/proof/callee.h"
#include "exec/memory/memory.h"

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
    } else if (event_is_note(each, NOTE_SUMMARISED) && each->detail && seg->mode == SEGMENT_TO_HANDLER) {
        found->what.kind = EFFECT_CALL;
        found->what.name = ((const callee *)each->detail)->name;
        found->sent = segment_word(seg, 0);
    } else if (each->kind == EVENT_UNSEEN || (each->kind == EVENT_LOAD && step_acts_unseen(decoded))) {
        const bool loads_cr3 = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                               decoded->operands[0].reg == ZYDIS_REGISTER_CR3;
        found->what.kind = loads_cr3 ? EFFECT_TLB : EFFECT_INSTRUCTION;
        found->what.name = loads_cr3 ? "tlb" : ZydisMnemonicGetString(decoded->mnemonic);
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
        if (!term_is_false(when))
            effect_store_add(effects, seg, each, when);
    }
}

void effect_trace_compare(effect_list *effects, segment *seg, term both)
{
    if (term_is_false(both) && seg->mode == SEGMENT_TO_HANDLER)
        return;
    compare_outputs(effects, seg, both);
    compare_memory(effects, seg, both);
}

static bool is_fence(const instruction *decoded)
{
    const ZydisMnemonic name = decoded->mnemonic;
    return name == ZYDIS_MNEMONIC_LFENCE || name == ZYDIS_MNEMONIC_MFENCE || name == ZYDIS_MNEMONIC_SFENCE;
}

static bool is_landing_pad(const instruction *decoded)
{
    return decoded->mnemonic == ZYDIS_MNEMONIC_ENDBR64;
}

static bool is_branch(const instruction *decoded)
{
    return decoded->flow != FLOW_NEXT;
}

/* Steps that the sides take on the same paths cancel, which spares the solver nearly all of them. */
static term counts_differ(const segment *seg, bool (*is_counted)(const instruction *))
{
    g_autoptr(GHashTable) surplus = g_hash_table_new(NULL, NULL);
    term_list paths = {0};
    SEGMENT_EACH(each, seg) {
        if (each->kind != EVENT_STEP || each->side == SIDE_BOTH || !is_counted(each->at->decoded))
            continue;
        const int count = GPOINTER_TO_INT(g_hash_table_lookup(surplus, each->path));
        if (g_hash_table_insert(surplus, (void *)each->path,
                                GINT_TO_POINTER(count + (each->side == SIDE_MUTANT ? 1 : -1))))
            list_add(seg->pool, &paths, each->path);
    }
    term total = term_constant(seg->store, 16, 0);
    EACH(path, paths) {
        const int count = GPOINTER_TO_INT(g_hash_table_lookup(surplus, *path));
        total = count ? term_ite(*path, term_with(OP_ADD, total, (uint16_t)count), total) : total;
    }
    return term_not(term_is(total, 0));
}

void effect_trace_compare_speculation(effect_list *effects, segment *seg, term both)
{
    static const struct {
        const char *name;
        bool (*is_counted)(const instruction *);
    } kinds[] = {{"fences", is_fence}, {"endbr64", is_landing_pad}, {"branches", is_branch}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        term when = term_and(both, counts_differ(seg, kinds[i].is_counted));
        effect_add(seg, effects, (effect){EFFECT_SPECULATION, kinds[i].name, when, NULL, 0});
    }
}
