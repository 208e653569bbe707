/* A root is where a chain of calls begins that leads to LIDT, LGDT or LTR, or to a reference to a table. Each
 * pass runs the roots, and learns of tables, of roots that are none and of data that is not to be trusted.
 * The pass that learns nothing gives the result.
 *
 * In most real kernels those chains hold nearly all of the code. The IDT is then sought from below: the roots
 * are the functions that touch it, and each gives way to its callers only if they have a say. */
#include "check/infer/tables_search.h"

#include "check/infer/boot_run.h"
#include "check/infer/boot_trust.h"
#include "check/infer/tables_root.h"

#include <elf.h>
#include <string.h>

enum { PASS_LIMIT = 16, ORDER_LIMIT = 8, CLIMB_LIMIT = 24, GLANCE_LIMIT = 100 };
/* In instructions: those that are run in all passes, and those that lead to the tables in a small kernel. */
enum {
    FIRST_BUDGET = 150000,
    WHOLE_BUDGET = 1500000,
    BELOW_BUDGET = 2000000,
    LUCK_BUDGET = 600000,
    ROOT_BUDGET = 250000,
    SMALL_KERNEL = 4000,
    MOST_NEEDED = 30000
};

typedef struct {
    found_tables *found;
    boot_data *data;
    const references *index;
    boot_options options;
    root_list roots;
    address_list entered;   /* roots that another was seen to run */
    address_list left_over; /* those that never run */
    address_list restored;  /* those that a later pass did not enter after all */
    address_list lost;      /* functions with a jump that was not followed */
    address_list pointers;  /* variables that point into an IDT */
    address_list loaders;   /* roots that load a table, and so run after those that may prepare it */
    uint64_t tss;
    GHashTable *opened;   /* in the search from below, the functions whose callers are run; else NULL */
    GHashTable *harmless; /* the answers of taking_is_harmless */
    unsigned budget;      /* what is left */
} search;

static void add_all(const search *all, address_list *to, address_list added)
{
    EACH(each, added)
        list_add(all->data->pool, to, *each);
}

static void add_users(const search *all, address_list *to, extent bytes, unsigned kinds)
{
    add_all(all, to, references_users(all->index, bytes, kinds));
}

static void add_takers(const search *all, address_list *seeds, extent table)
{
    const address_list takers = references_users(all->index, table, REFERENCE_ADDRESS);
    EACH(each, takers) {
        void *key = GSIZE_TO_POINTER(*each);
        if (all->options.ends_early && takers.count <= GLANCE_LIMIT &&
            !g_hash_table_contains(all->harmless, key))
            g_hash_table_insert(all->harmless, key,
                                GINT_TO_POINTER(taking_is_harmless(all->data, all->options.text, *each)));
        if (!g_hash_table_lookup(all->harmless, key))
            list_add(all->data->pool, seeds, *each);
    }
}

static address_list find_seeds(const search *all)
{
    static const ZydisMnemonic NAMES[] = {ZYDIS_MNEMONIC_LIDT, ZYDIS_MNEMONIC_SIDT, ZYDIS_MNEMONIC_LGDT,
                                          ZYDIS_MNEMONIC_LTR};
    address_list seeds = {0};
    for (size_t i = 0; i < (all->data->only_idt ? 2 : G_N_ELEMENTS(NAMES)); i++)
        add_all(all, &seeds, references_with_mnemonic(all->index, NAMES[i]));
    EACH(table, all->data->watched) {
        add_users(all, &seeds, table->bytes, REFERENCE_STORE | REFERENCE_INDEXED_STORE);
        add_takers(all, &seeds, table->bytes);
    }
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

static void add_function_takers(const search *all, address_list *to, uint64_t function)
{
    const address_list takers = references_takers(all->index, function);
    add_all(all, to, takers);
    EACH(each, takers)
        g_hash_table_add(all->options.takers, GSIZE_TO_POINTER(*each));
}

/* The code that may get to `top` by an indirect jump or call. */
static void add_indirect_callers(const search *all, address_list *to, uint64_t top)
{
    if (function_around(all, top))
        list_add(all->data->pool, to, function_around(all, top));
    add_function_takers(all, to, top);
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

static bool is_cut(const search *all, uint64_t start)
{
    return all->opened && !g_hash_table_contains(all->opened, GSIZE_TO_POINTER(start)) &&
           !function_around(all, start) &&
           (references_before(all->index, start).count || references_takers(all->index, start).count);
}

static void add_root(search *all, uint64_t start)
{
    const uint64_t function = function_around(all, start);
    if (is_dropped(all, start) || (function && !list_has(all->lost, function)))
        return;
    const bool is_entry = start == elf_entry(all->data->kernel), has_callers = is_cut(all, start);
    const bool is_taken =
        function || references_to(all->index, (extent){start, 1}, REFERENCE_ADDRESS | REFERENCE_DATA).count;
    list_add(all->data->pool, &all->roots,
             {.start = start,
              .is_optional = is_taken && !is_entry && !has_callers,
              .is_unused = !is_taken && !is_entry && !has_callers,
              .has_callers = has_callers});
}

/* A function that is called may be called through a pointer too. */
static void add_opened_takers(const search *all, address_list *seeds)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, all->opened);
    for (void *function; g_hash_table_iter_next(&each, &function, NULL);)
        add_function_takers(all, seeds, GPOINTER_TO_SIZE(function));
}

static void choose_roots(search *all)
{
    all->roots.count = 0;
    all->options.needed = arena_table(all->data->pool, NULL, NULL);
    all->options.takers = arena_table(all->data->pool, NULL, NULL);
    address_list seeds = find_seeds(all);
    if (all->opened)
        add_opened_takers(all, &seeds);
    while (seeds.count) {
        const address_list tops = references_climb(all->index, seeds, all->options.needed, all->opened);
        seeds = (address_list){0};
        EACH(top, tops) {
            add_root(all, *top);
            if (!is_cut(all, *top))
                add_indirect_callers(all, &seeds, *top);
        }
    }
}

static boot_state *run_root(search *all, boot_state *state, root *each)
{
    boot_state *before = boot_state_copy(state);
    each->log = (boot_log){.written = all->roots.count > 1 ? arena_table(all->data->pool, NULL, NULL) : NULL};
    const bool is_brief = all->options.is_lean || !all->opened;
    all->options.budget = CLAMP(all->budget, 1, is_brief ? ROOT_BUDGET : G_MAXUINT);
    boot_state *after = boot_run(state, each->start, &all->options, &each->log);
    all->budget -= each->log.doubt && !all->opened ? all->budget : MIN(all->budget, each->log.cost);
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
        if (table->is_idt && !root_loads_idt(other, table->bytes.start))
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
            if (other == each || each->has_callers || is_dropped(all, other->start))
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
        found |= boot_distrust_reads(all->data, all->index, &each->log,
                                     (boot_trust){flags_too, all->left_over, each->has_callers});
    return found;
}

/* What was concluded without knowing of the table no longer holds. */
static void begin_with_new_table(search *all)
{
    boot_data_trust_again(all->data);
    g_hash_table_remove_all(all->harmless);
    if (all->options.is_patient)
        all->budget = BELOW_BUDGET;
    all->options.is_patient = false;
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
        boot_data_drop_terms(all->data);
        if (!all->budget ||
            g_hash_table_size(all->options.needed) > (all->opened ? MOST_NEEDED : SMALL_KERNEL))
            return NULL;
        if (!pass && !all->opened)
            all->budget = FIRST_BUDGET;
        boot_state *end = run_roots(all, NULL);
        if (!pass && !all->opened && all->budget)
            all->budget = WHOLE_BUDGET;
        const unsigned watched = all->data->watched.count;
        const bool learnt = learn_tables(all, end);
        if (watched != all->data->watched.count)
            begin_with_new_table(all);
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
    return (matters || log_reads_idt(all->data, &each->log)) && !each->is_optional;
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
    EACH(each, all->roots) {
        if (!all->found->idts.count && !all->found->allocated_at && each->log.loads_null)
            found_doubt(all->found, "the LIDT at %s loads a table whose address is not known",
                        boot_locate(all->data, each->log.loads_null));
    }
    EACH(load, loads) {
        if (!all->found->idts.count && !has_run(all, *load))
            found_doubt(all->found, "no run of the set-up code gets to the LIDT at %s",
                        boot_locate(all->data, *load));
    }
}

static void describe_left_over(check_target *target, address_list left_over)
{
    g_autoptr(GString) text = g_string_new(NULL);
    EACH(start, left_over)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                               target_locate(target, target->pool, *start));
    if (text->len)
        list_add(target->pool, &target->inferred,
                 {"uncalled", arena_printf(target->pool, "%s: taken not to change the tables", text->str)});
}

static search search_new(found_tables *found, arena *pool, const references *index, boot_options options)
{
    return (search){.found = found,
                    .data = boot_data_new(pool, found->target->kernel),
                    .index = index,
                    .harmless = arena_table(pool, NULL, NULL),
                    .options = options};
}

/* Reads the gates anew. */
static void read_gates(search *all, const boot_state *end, address_list loads)
{
    found_forget_gates(all->found);
    if (!end) {
        found_doubt(all->found, "the code that sets up the IDT for the LIDT at %s is too involved",
                    boot_locate(all->data, loads.at[0]));
        return;
    }
    read_end(all, end);
    read_other_orders(all);
    doubt_unrun_loads(all, loads);
}

static need greatest_need(const search *all)
{
    need most = NEED_NONE;
    EACH(each, all->roots)
        most = MAX(most, root_need(all->data, all->roots, each));
    return most;
}

static void open_roots(search *all, need most)
{
    EACH(each, all->roots) {
        if (root_need(all->data, all->roots, each) == most)
            g_hash_table_add(all->opened, GSIZE_TO_POINTER(each->start));
    }
    all->entered.count = all->restored.count = all->left_over.count = 0;
    boot_data_trust_again(all->data);
}

static bool ran_to_end(const search *all)
{
    EACH(each, all->roots) {
        if (each->log.doubt)
            return false;
    }
    return true;
}

/* The gates that one search has read. */
typedef struct {
    found_tables found;
    machine_tables tables;
    address_list left_over;
    bool is_complete; /* its runs came to an end */
} reading;

static reading reading_of(const search *all)
{
    return (reading){*all->found, all->found->target->tables, all->left_over, false};
}

/* Climbs only as far as the IDT needs. Gates that callers may yet overwrite do not count, so `best` takes
 * only the readings that callers have no say in. */
static void search_from_below(search *all, address_list loads, reading *best)
{
    all->data->only_idt = true;
    all->opened = arena_table(all->data->pool, NULL, NULL);
    all->budget = BELOW_BUDGET;
    all->options.is_lean = true;
    all->options.ends_early = !references_are_relative(all->index);
    for (unsigned round = 0; round < CLIMB_LIMIT && best->tables.doubt; round++) {
        const boot_state *end = settle(all);
        const need most = greatest_need(all);
        if (!end)
            return;
        if (most <= NEED_LUCK) {
            read_gates(all, end, loads);
            const machine_tables *read = &all->found->target->tables;
            if (!read->doubt || !best->is_complete || read->gates.count > best->tables.gates.count) {
                *best = reading_of(all);
                best->is_complete = true;
            }
            all->budget = MIN(all->budget, ran_to_end(all) ? LUCK_BUDGET : G_MAXUINT);
        }
        all->options.is_patient = most <= NEED_LUCK && !all->found->idts.count;
        if (most <= NEED_LUCK && all->options.is_lean)
            all->options.is_lean = false;
        else if (most == NEED_NONE)
            return;
        else
            open_roots(all, most);
    }
}

static GHashTable *ways_to_user_mode(arena *pool, const references *index)
{
    static const ZydisMnemonic EXITS[] = {ZYDIS_MNEMONIC_IRETQ, ZYDIS_MNEMONIC_SYSRET,
                                          ZYDIS_MNEMONIC_SYSEXIT};
    GHashTable *leaving = arena_table(pool, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(EXITS); i++)
        references_climb(index, references_with_mnemonic(index, EXITS[i]), leaving, NULL);
    return leaving;
}

void tables_search(found_tables *found, arena *pool, const references *index, code *text)
{
    const boot_options options = {.text = text, .leaving = ways_to_user_mode(pool, index)};
    const address_list loads = references_with_mnemonic(index, ZYDIS_MNEMONIC_LIDT);
    search whole = search_new(found, pool, index, options), below = search_new(found, pool, index, options);
    whole.budget = WHOLE_BUDGET;
    const boot_state *end = settle(&whole);
    if (end && whole.tss && ran_to_end(&whole))
        found_stacks(found, end, whole.tss);
    if (loads.count)
        read_gates(&whole, end, loads);
    reading best = reading_of(&whole);
    best.is_complete = end && ran_to_end(&whole);
    search_from_below(&below, loads, &best);
    *found = best.found;
    found->target->tables = best.tables;
    describe_left_over(found->target, best.left_over);
}
