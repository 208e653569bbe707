/* A root is where a chain of calls begins that leads to LIDT, LGDT or LTR, or to a reference to a table. Each
 * pass runs the roots, and learns of tables, of roots that are none and of data that is not to be trusted.
 * The pass that learns nothing gives the result. */
#include "check/infer/tables_search.h"

#include "check/infer/boot_run.h"
#include "check/infer/boot_trust.h"

#include <elf.h>
#include <string.h>

enum { PASS_LIMIT = 16, ORDER_LIMIT = 8 };

typedef struct {
    uint64_t start;
    bool is_optional; /* its address is taken, as a handler's is: it may run at any time, or never */
    bool is_unused;   /* nothing at all refers to it */
    boot_log log;
} root;

typedef struct {
    found_tables *found;
    boot_data *data;
    const references *index;
    boot_options options;
    LIST(root) roots;
    address_list entered;   /* roots that another was seen to run */
    address_list left_over; /* those that never run */
    address_list restored;  /* those that a later pass did not enter after all */
    address_list lost;      /* functions with a jump that was not followed */
    address_list pointers;  /* variables that point into an IDT */
    address_list loaders;   /* roots that load a table, and so run after those that may prepare it */
    uint64_t tss;
} search;

static void add_all(const search *all, address_list *to, address_list added)
{
    EACH(each, added)
        list_add(all->data->pool, to, *each);
}

static void add_referrers(const search *all, address_list *to, extent bytes, unsigned kinds)
{
    const reference_list found = references_to(all->index, bytes, kinds);
    EACH(each, found)
        list_add(all->data->pool, to, each->from);
}

/* Code reaches a member through the address of the whole. */
static void add_users(const search *all, address_list *to, extent bytes, unsigned kinds)
{
    const extent object = extent_of_object(all->data->kernel, bytes.start);
    add_referrers(all, to, bytes, kinds);
    add_referrers(all, to, (extent){object.start, bytes.start - object.start},
                  kinds & (REFERENCE_ADDRESS | REFERENCE_INDEXED_LOAD | REFERENCE_INDEXED_STORE));
}

static address_list find_seeds(const search *all)
{
    static const ZydisMnemonic NAMES[] = {ZYDIS_MNEMONIC_LIDT, ZYDIS_MNEMONIC_SIDT, ZYDIS_MNEMONIC_LGDT,
                                          ZYDIS_MNEMONIC_LTR};
    address_list seeds = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        add_all(all, &seeds, references_with_mnemonic(all->index, NAMES[i]));
    EACH(table, all->data->watched)
        add_users(all, &seeds, table->bytes, REFERENCE_STORE | REFERENCE_INDEXED_STORE | REFERENCE_ADDRESS);
    EACH(pointer, all->pointers)
        add_users(all, &seeds, (extent){*pointer, sizeof(uint64_t)},
                  REFERENCE_BY_CODE & ~(unsigned)REFERENCE_JUMP);
    return seeds;
}

/* The function that holds the address, if that is past its start; or 0. */
static uint64_t function_around(const search *all, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(all->data->kernel, address);
    return symbol && symbol->address != address && address - symbol->address < symbol->size ? symbol->address
                                                                                            : 0;
}

/* The code that may get to `top` by an indirect jump or call. */
static void add_indirect_callers(const search *all, address_list *to, uint64_t top)
{
    if (function_around(all, top))
        list_add(all->data->pool, to, function_around(all, top));
    add_referrers(all, to, (extent){top, 1}, REFERENCE_ADDRESS);
    const reference_list words = references_to(all->index, (extent){top, 1}, REFERENCE_DATA);
    EACH(word, words)
        add_users(all, to, (extent){word->from, sizeof(uint64_t)},
                  REFERENCE_LOAD | REFERENCE_INDEXED_LOAD | REFERENCE_ADDRESS);
}

static uint64_t elf_entry(const image *kernel)
{
    size_t size;
    Elf64_Ehdr header;
    memcpy(&header, image_elf(kernel, &size), sizeof header);
    return header.e_entry;
}

static bool is_dropped(const search *all, uint64_t start)
{
    return list_has(all->left_over, start) ||
           (list_has(all->entered, start) && !list_has(all->restored, start));
}

static void add_root(search *all, uint64_t start)
{
    const uint64_t function = function_around(all, start);
    if (is_dropped(all, start) || (function && !list_has(all->lost, function)))
        return;
    const bool is_entry = start == elf_entry(all->data->kernel);
    const bool is_taken =
        function || references_to(all->index, (extent){start, 1}, REFERENCE_ADDRESS | REFERENCE_DATA).count;
    list_add(all->data->pool, &all->roots,
             {.start = start, .is_optional = is_taken && !is_entry, .is_unused = !is_taken && !is_entry});
}

static void choose_roots(search *all)
{
    all->roots.count = 0;
    all->options.needed = arena_table(all->data->pool, NULL, NULL);
    for (address_list seeds = find_seeds(all); seeds.count;) {
        const address_list tops = references_climb(all->index, seeds, all->options.needed);
        seeds = (address_list){0};
        EACH(top, tops) {
            add_root(all, *top);
            add_indirect_callers(all, &seeds, *top);
        }
    }
}

static boot_state *run_root(search *all, boot_state *state, root *each)
{
    boot_state *before = boot_state_copy(state);
    each->log = (boot_log){.written = all->roots.count > 1 ? arena_table(all->data->pool, NULL, NULL) : NULL};
    boot_state *after = boot_run(state, each->start, &all->options, &each->log);
    if (!after || !each->log.changes)
        return before;
    return each->is_optional ? boot_state_either(before, after) : after;
}

/* Runs every root once: `last`, if there is one, after the others that are not optional. */
static boot_state *run_roots(search *all, const root *last)
{
    enum { PREPARING, LOADING, LAST, OPTIONAL_LOADING, OPTIONAL, TURN_COUNT };
    boot_state *state = boot_state_new(all->data);
    for (unsigned turn = 0; turn < TURN_COUNT; turn++) {
        EACH(each, all->roots) {
            const bool loads = list_has(all->loaders, each->start);
            const unsigned own = each->is_optional ? (loads ? OPTIONAL_LOADING : OPTIONAL)
                                 : each == last    ? LAST
                                                   : (loads ? LOADING : PREPARING);
            state = own == turn ? run_root(all, state, each) : state;
        }
    }
    return state;
}

static bool learn(const search *all, address_list *known, uint64_t address)
{
    const unsigned before = known->count;
    list_include(all->data->pool, known, address);
    return known->count > before;
}

static bool learn_from_root(search *all, const root *each)
{
    bool learnt = false;
    EACH(table, each->log.tables) {
        learnt |= boot_data_watch(all->data, table->bytes, table->is_idt);
        const reference_list words =
            table->is_idt ? references_to(all->index, table->bytes, REFERENCE_DATA) : (reference_list){0};
        EACH(word, words)
            learnt |= learn(all, &all->pointers, word->from);
    }
    EACH(pointer, each->log.pointers)
        learnt |= learn(all, &all->pointers, *pointer);
    if (each->log.tables.count)
        learnt |= learn(all, &all->loaders, each->start) && all->roots.count > 1;
    all->tss = all->tss ? all->tss : each->log.tss;
    return learnt;
}

static bool learn_tables(search *all, const boot_state *end)
{
    bool learnt = false;
    all->tss = 0;
    EACH(each, all->roots)
        learnt |= learn_from_root(all, each);
    all->tss = all->tss ? all->tss : boot_tss_base(end);
    return (all->tss && boot_data_watch(all->data, (extent){all->tss, TSS_SIZE}, false)) || learnt;
}

static bool learn_lost_jumps(search *all)
{
    bool learnt = false;
    EACH(each, all->roots) {
        EACH(jump, each->log.lost) {
            const uint64_t function = function_around(all, *jump);
            if (g_hash_table_contains(all->options.needed, GSIZE_TO_POINTER(function)))
                learnt |= learn(all, &all->lost, function);
        }
    }
    return learnt;
}

static bool is_subset(GHashTable *part, GHashTable *whole)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, part);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        if (!g_hash_table_contains(whole, key))
            return false;
    }
    return true;
}

static bool loads_idt(const root *each, uint64_t base)
{
    EACH(table, each->log.tables) {
        if (table->is_idt && table->bytes.start == base)
            return true;
    }
    return false;
}

static bool acts_only_on_arguments(const boot_log *log)
{
    const unsigned own = log->own_effects & ~(unsigned)EFFECT_CR4;
    return !own || (own == EFFECT_WRITES_IDT && !log->is_vague &&
                    memcmp(log->gate_written, log->gate_by_argument, sizeof log->gate_written) == 0);
}

/* A compiler that inlines a function may leave a copy that nothing calls. Such a copy acts only on arguments
 * that nobody passes, or does a part of what the function that took it in does. */
static bool is_left_over(const root *each, const root *other)
{
    const boot_log *own = &each->log, *theirs = &other->log;
    const unsigned effects = own->effects & ~(unsigned)EFFECT_CR4;
    if (!each->is_unused || !effects || effects & ~theirs->own_effects)
        return false;
    if (acts_only_on_arguments(own))
        return true;
    EACH(table, own->tables) {
        if (table->is_idt && !loads_idt(other, table->bytes.start))
            return false;
    }
    const bool does_less = g_hash_table_size(own->written) < g_hash_table_size(theirs->written) ||
                           own->tables.count < theirs->tables.count;
    return does_less && !own->is_vague && is_subset(own->written, theirs->written);
}

static bool drop_roots(search *all)
{
    bool dropped = false;
    EACH(each, all->roots) {
        EACH(other, all->roots) {
            if (other == each || is_dropped(all, other->start))
                continue;
            if (g_hash_table_contains(other->log.ran, GSIZE_TO_POINTER(each->start)))
                dropped |= learn(all, &all->entered, each->start);
            else if (!all->options.is_quick && is_left_over(each, other))
                dropped |= learn(all, &all->left_over, each->start);
        }
    }
    return dropped;
}

static bool has_run(const search *all, uint64_t address)
{
    EACH(each, all->roots) {
        if (g_hash_table_contains(each->log.ran, GSIZE_TO_POINTER(address)))
            return true;
    }
    return false;
}

static bool restore_roots(search *all)
{
    bool restored = false;
    EACH(start, all->entered) {
        if (!has_run(all, *start))
            restored |= learn(all, &all->restored, *start);
    }
    return restored;
}

/* True if a branch went only one way, and the other leads to the tables. */
static bool passed_code_by(const search *all)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, all->options.needed);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        if (has_run(all, GPOINTER_TO_SIZE(key)))
            continue;
        const address_list before = references_before(all->index, GPOINTER_TO_SIZE(key));
        EACH(address, before) {
            if (has_run(all, *address))
                return true;
        }
    }
    return false;
}

static bool distrust_reads(search *all)
{
    const bool flags_too = passed_code_by(all);
    bool found = false;
    EACH(each, all->roots)
        found |=
            boot_distrust_reads(all->data, all->index, &each->log, (boot_trust){flags_too, all->left_over});
    return found;
}

/* The state in which the roots end, or NULL if each pass has learnt more. */
static boot_state *settle(search *all)
{
    for (unsigned pass = 0; pass < PASS_LIMIT; pass++) {
        all->options.is_quick = pass == 0;
        EACH(table, all->data->watched)
            table->doubt = NULL;
        if (pass == 1)
            boot_data_trust_again(all->data);
        const unsigned unknown = all->data->unknown.count;
        choose_roots(all);
        boot_state *end = run_roots(all, NULL);
        const bool learnt = learn_tables(all, end);
        if (drop_roots(all)) {
            boot_data_trust_again(all->data);
            continue;
        }
        if (pass > 0 && !learnt && !distrust_reads(all) && !learn_lost_jumps(all) &&
            unknown == all->data->unknown.count && !restore_roots(all))
            return end;
    }
    return NULL;
}

static bool order_matters(const search *all, const root *each)
{
    bool matters = each->log.asks_for_idt || each->log.effects & (EFFECT_LOADS_IDT | EFFECT_WRITES_IDT);
    EACH(read, each->log.reads)
        matters = matters || list_has(all->pointers, read->start);
    return matters && !each->is_optional;
}

static void read_end(search *all, const boot_state *end)
{
    EACH(each, all->roots) {
        if (each->log.doubt)
            found_doubt(all->found, "%s", each->log.doubt);
    }
    found_loaded_gates(all->found, end);
}

/* Nothing tells in which order the roots run, so each that touches the IDT has the last word once. */
static void read_other_orders(search *all)
{
    LIST(const root *) rivals = {0};
    EACH(each, all->roots) {
        if (order_matters(all, each))
            list_add(all->data->pool, &rivals, each);
    }
    if (rivals.count > ORDER_LIMIT)
        found_doubt(all->found, "%u functions that nothing calls set up the IDT, such as %s", rivals.count,
                    boot_locate(all->data, rivals.at[0]->start));
    for (unsigned i = 0; rivals.count > 1 && i < MIN(rivals.count, ORDER_LIMIT); i++)
        read_end(all, run_roots(all, rivals.at[i]));
}

/* Without this, a LIDT that the runs passed by would leave no gates and no doubt. */
static void doubt_unrun_loads(const search *all, address_list loads)
{
    EACH(load, loads) {
        if (!all->found->idts.count && !has_run(all, *load))
            found_doubt(all->found, "no run of the set-up code gets to the LIDT at %s",
                        boot_locate(all->data, *load));
    }
}

static void describe_left_over(const search *all)
{
    check_target *target = all->found->target;
    g_autoptr(GString) text = g_string_new(NULL);
    EACH(start, all->left_over)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", boot_locate(all->data, *start));
    if (text->len)
        list_add(target->pool, &target->inferred,
                 {"uncalled", arena_printf(target->pool, "%s: taken not to change the tables", text->str)});
}

void tables_search(found_tables *found, arena *pool, const references *index, code *text)
{
    static const ZydisMnemonic EXITS[] = {ZYDIS_MNEMONIC_IRETQ, ZYDIS_MNEMONIC_SYSRET,
                                          ZYDIS_MNEMONIC_SYSEXIT};
    search all = {.found = found,
                  .data = boot_data_new(pool, found->target->kernel),
                  .index = index,
                  .options = {.text = text, .leaving = arena_table(pool, NULL, NULL)}};
    for (size_t i = 0; i < G_N_ELEMENTS(EXITS); i++)
        references_climb(index, references_with_mnemonic(index, EXITS[i]), all.options.leaving);
    const address_list loads = references_with_mnemonic(index, ZYDIS_MNEMONIC_LIDT);
    const boot_state *end = settle(&all);
    describe_left_over(&all);
    if (end && all.tss)
        found_stacks(found, end, all.tss);
    if (!loads.count)
        return;
    if (!end) {
        found_doubt(found, "the code that sets up the IDT for the LIDT at %s is too involved",
                    boot_locate(all.data, loads.at[0]));
        return;
    }
    read_end(&all, end);
    read_other_orders(&all);
    doubt_unrun_loads(&all, loads);
}
