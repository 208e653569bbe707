#include "check/explain/concretise.h"

#include "check/explain/trace_suffix.h"
#include "exec/memory/memory.h"
#include "harness/guest/layout.h"

/* Canonical at either width. Kernel pointers are 4 GiB apart, since displacements have 32 bits. */
enum { HOME_BITS = 32 };
static const uint64_t FIRST_HOME = 0xffff888040000000, USER_GS_HOME = 0x7f0000000000;

typedef struct {
    trial *run;
    model *values;
    GPtrArray *wishes; /* the most pressing first */
    GPtrArray *pointers;
} lodging;

static void wish(const lodging *work, term condition)
{
    if (!term_is_true(condition) && !term_is_false(condition))
        g_ptr_array_add(work->wishes, (void *)condition);
}

static void keep(const lodging *work, term a)
{
    const uint64_t value = model_value(work->values, a);
    wish(work, a->width ? term_is(a, value) : value ? a : term_not(a));
}

/* What a merged value is on this path. */
static term chosen(const lodging *work, term a)
{
    while (a->op == OP_ITE)
        a = a->operand[model_value(work->values, a->operand[0]) ? 1 : 2];
    return a;
}

static void keep_machine(const lodging *work)
{
    const machine *cpu = &work->run->cpu;
    keep(work, cpu->amd);
    keep(work, cpu->la57);
    keep(work, cpu->cached_ss_usable);
    for (guint i = 0; i < work->run->features->len; i++)
        keep(work, ((const feature *)work->run->features->pdata[i])->value);
}

/* A register that has no slot in the frame may hold a pointer of the kernel's. */
static void keep_frame(const lodging *work, const frame *reference, bool of_kernel)
{
    for (field each = 0; each < FIELD_COUNT; each++) {
        term word = chosen(work, reference->word[each]);
        if (of_kernel == !!(origin_of(work->run->space->sources, word) & ORIGIN_KERNEL))
            keep(work, word);
    }
}

/* The word of the kernel's that an address counts from, or NULL. An index has its top bit clear, and an
 * unaligned word is read in two pieces. */
static term pointer_in(const lodging *work, term address)
{
    address = chosen(work, address);
    if (address->width < 64 || address->zeros >> 63)
        return NULL;
    if (address->op == OP_VARIABLE || address->op == OP_CONCAT)
        return address->tags & ORIGIN_KERNEL || address == work->run->user_gs ? address : NULL;
    const bool commutes = address->op == OP_ADD || address->op == OP_AND || address->op == OP_OR;
    term left = commutes || address->op == OP_SUB ? pointer_in(work, address->operand[0]) : NULL;
    return left || !commutes ? left : pointer_in(work, address->operand[1]);
}

static void add_pointer(const lodging *work, term address)
{
    term pointer = pointer_in(work, address);
    if (pointer && !g_ptr_array_find(work->pointers, pointer, NULL))
        g_ptr_array_add(work->pointers, (void *)pointer);
}

/* A kernel's value that stays in a register is given an address too, so that a leak looks like one. */
static void find_pointers(const lodging *work, const leg *last, const departure *leaving)
{
    add_pointer(work, last->start[CPU_GS_BASE]);
    add_pointer(work, last->start[CPU_OTHER_GS_BASE]);
    for (guint i = 0; i < last->transactions->len; i++) {
        term address = g_array_index(last->transactions, transaction, i).address;
        if (!place_of(work->run->space, chosen(work, address)).where->in_image)
            add_pointer(work, address);
    }
    for (field each = 0; each < FIELD_RIP; each++) {
        if (leaving->live.word[each] != leaving->reference.word[each])
            add_pointer(work, leaving->live.word[each]);
    }
}

static void house_pointers(const lodging *work, unsigned lowest_bit)
{
    for (guint i = 0; i < work->pointers->len; i++) {
        term pointer = work->pointers->pdata[i];
        const uint64_t home =
            pointer == work->run->user_gs ? USER_GS_HOME : FIRST_HOME + ((uint64_t)i << HOME_BITS);
        wish(work, term_is(term_extract(pointer, lowest_bit, 64 - lowest_bit), home >> lowest_bit));
    }
}

static void fill_table_entry(const lodging *work, term entry)
{
    term address = g_hash_table_lookup(work->run->space->tables, entry);
    if (!address)
        return;
    keep(work, address);
    state nothing = {.path = term_truth(entry->store, true)};
    term where = term_like(address, model_value(work->values, address));
    wish(work, term_equal(entry, memory_load(work->run->space, &nothing, where, entry->width / 8)));
}

/* The guest has one mapping of each page, and no interrupts to change it. */
static void still_memory(const lodging *work, const leg *last)
{
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < last->transactions->len; i++) {
        const transaction *each = &g_array_index(last->transactions, transaction, i);
        term named = chosen(work, each->address), address = place_address(place_of(work->run->space, named));
        wish(work, term_equal(named, address));
        term value = chosen(work, each->value), before = g_hash_table_lookup(held, address);
        if (before && !each->is_store) {
            const unsigned width = MIN(value->width, before->width);
            wish(work, term_equal(term_resize(value, width), term_resize(before, width)));
        }
        fill_table_entry(work, value);
        g_hash_table_insert(held, (void *)address, (void *)value);
    }
}

static void use_guest_tables(const lodging *work, term cr3)
{
    wish(work, term_is(term_with(OP_AND, chosen(work, cr3), -(uint64_t)RUN_TABLES_SIZE), RUN_TABLES));
}

/* A frame word that a merge gave up is still what the earlier steps of this path saw. */
static void undo_renamings(const trial *run, model *values)
{
    for (guint i = run->space->renamings->len; i-- > 0;) {
        const renaming *each = &g_array_index(run->space->renamings, renaming, i);
        if (model_value(values, each->path))
            model_set(values, each->dropped, model_value(values, each->kept));
    }
}

void lodge(trial *run, const ending *end, term condition, model **values)
{
    g_autoptr(arena) pool = arena_new();
    const leg *last = leg_under(pool, run, end, *values);
    if (!last)
        return;
    const lodging work = {run, *values, arena_pointers(pool), arena_pointers(pool)};
    keep_machine(&work);
    keep_frame(&work, &end->leaving.reference, false);
    still_memory(&work, last);
    use_guest_tables(&work, last->start[CPU_CR3]);
    use_guest_tables(&work, end->at->snapshot->word[CPU_CR3]);
    find_pointers(&work, last, &end->leaving);
    house_pointers(&work, HOME_BITS);
    house_pointers(&work, 0);
    keep_frame(&work, &end->leaving.reference, true);
    term goal = term_and(condition, last->path);
    solver_improve(run->shop->prover, goal, (const term *)work.wishes->pdata, work.wishes->len, values);

    g_autoptr(model) renamed = model_copy(*values);
    undo_renamings(run, renamed);
    if (model_value(renamed, goal)) {
        model_free(*values);
        *values = g_steal_pointer(&renamed);
    }
}
