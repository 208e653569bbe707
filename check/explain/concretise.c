#include "check/explain/concretise.h"

#include "check/explain/trace_suffix.h"
#include "exec/memory/memory.h"
#include "harness/guest/layout.h"
#include "smt/search/prefer.h"

/* Canonical at either width. Kernel pointers are 4 GiB apart, since displacements have 32 bits. */
enum { HOME_BITS = 32 };
static const uint64_t FIRST_HOME = 0xffff888040000000, USER_GS_HOME = 0x7f0000000000;
/* For a user who has written a base that looks like the kernel's. */
static const uint64_t FORGED_GS_HOME = 0xffffa00000000000;

typedef struct {
    segment *seg;
    model *values;
    term_list soft_constraints; /* the most pressing first */
    term_list pointers;
    unsigned first_home;
} concretisation;

static void prefer(concretisation *work, term condition)
{
    if (!term_is_true(condition) && !term_is_false(condition))
        term_list_add(&work->soft_constraints, condition);
}

static void keep(concretisation *work, term a)
{
    const uint64_t value = model_value(work->values, a);
    prefer(work, a->width ? term_is(a, value) : value ? a : term_not(a));
}

/* What a merged value is on this path. */
static term chosen(concretisation *work, term a)
{
    while (a->op == OP_ITE)
        a = a->operand[model_value(work->values, a->operand[0]) ? 1 : 2];
    return a;
}

static void keep_machine(concretisation *work)
{
    const machine *cpu = &work->seg->cpu;
    keep(work, cpu->amd);
    keep(work, cpu->la57);
    keep(work, cpu->cached_ss_usable);
    EACH(each, work->seg->features)
        keep(work, each->value);
}

/* A register that has no slot in the frame may hold a pointer of the kernel's. */
static void keep_frame(concretisation *work, const frame *reference, bool of_kernel)
{
    for (field each = 0; each < FIELD_COUNT; each++) {
        term word = chosen(work, reference->word[each]);
        if (of_kernel == !!(taint_of(work->seg->space->sources, word) & TAINT_KERNEL))
            keep(work, word);
    }
}

/* The word of the kernel's that an address counts from, or NULL. An index has its top bit clear, and an
 * unaligned word is read in two pieces. */
static term pointer_in(concretisation *work, term address)
{
    address = chosen(work, address);
    if (address->width < 64 || address->zeros >> 63)
        return NULL;
    if (address->op == OP_VARIABLE || address->op == OP_CONCAT)
        return address->tags & TAINT_KERNEL || address == work->seg->user_gs ? address : NULL;
    const bool commutes = address->op == OP_ADD || address->op == OP_AND || address->op == OP_OR;
    term left = commutes || address->op == OP_SUB ? pointer_in(work, address->operand[0]) : NULL;
    return left || !commutes ? left : pointer_in(work, address->operand[1]);
}

static void add_pointer(concretisation *work, term address)
{
    term pointer = pointer_in(work, address);
    if (pointer && !list_has(work->pointers, pointer))
        term_list_add(&work->pointers, pointer);
}

/* A kernel's value that stays in a register is given an address too, so that a leak looks like one. */
static void find_pointers(concretisation *work, const trace_suffix *last, const return_pair *leaving)
{
    add_pointer(work, last->start[CPU_GS_BASE]);
    add_pointer(work, last->start[CPU_OTHER_GS_BASE]);
    for (unsigned i = 0; i < last->transactions.count; i++) {
        term address = last->transactions.at[i].address;
        if (!place_of(work->seg->space, chosen(work, address)).where->in_image)
            add_pointer(work, address);
    }
    for (field each = 0; leaving && each < FIELD_RIP; each++) {
        if (leaving->live.word[each] != leaving->reference.word[each])
            add_pointer(work, leaving->live.word[each]);
    }
}

static void house_pointers(concretisation *work, unsigned lowest_bit)
{
    for (unsigned i = 0; i < work->pointers.count; i++) {
        term pointer = work->pointers.at[i];
        const uint64_t site = pointer == work->seg->user_gs
                                  ? USER_GS_HOME
                                  : FIRST_HOME + ((uint64_t)(work->first_home + i) << HOME_BITS);
        prefer(work, term_is(term_extract(pointer, lowest_bit, 64 - lowest_bit), site >> lowest_bit));
        if (pointer == work->seg->user_gs && model_value(work->values, pointer) >> 63)
            prefer(work,
                   term_is(term_extract(pointer, lowest_bit, 64 - lowest_bit), FORGED_GS_HOME >> lowest_bit));
    }
}

static void fill_table_entry(concretisation *work, term entry)
{
    term address = g_hash_table_lookup(work->seg->space->tables, entry);
    if (!address)
        return;
    keep(work, address);
    state nothing = {.path = term_truth(entry->store, true)};
    term where = term_like(address, model_value(work->values, address));
    prefer(work, term_equal(entry, memory_load(work->seg->space, &nothing, where, entry->width / 8)));
}

/* The guest has one mapping of each page, and no interrupts to change it. */
static void still_memory(concretisation *work, const trace_suffix *last)
{
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < last->transactions.count; i++) {
        const transaction *each = &last->transactions.at[i];
        term named = chosen(work, each->address), address = place_address(place_of(work->seg->space, named));
        prefer(work, term_equal(named, address));
        term value = chosen(work, each->value), before = g_hash_table_lookup(held, address);
        if (before && !each->is_store) {
            const unsigned width = MIN(value->width, before->width);
            prefer(work, term_equal(term_resize(value, width), term_resize(before, width)));
        }
        fill_table_entry(work, value);
        g_hash_table_insert(held, (void *)address, (void *)value);
    }
}

static void use_guest_tables(concretisation *work, term cr3)
{
    prefer(work, term_is(term_with(OP_AND, chosen(work, cr3), -(uint64_t)RUN_TABLES_SIZE), RUN_TABLES));
}

/* A frame word that a merge gave up is still what the earlier steps of this path saw. */
static void undo_renamings(const segment *seg, model *values)
{
    for (unsigned i = seg->space->renamings.count; i-- > 0;) {
        const renaming *each = &seg->space->renamings.at[i];
        if (model_value(values, each->path))
            model_set(values, each->dropped, model_value(values, each->kept));
    }
}

static void settle(const concretisation *work, term goal, model **values)
{
    const segment *seg = work->seg;
    solver_improve(seg->worker->prover, goal, work->soft_constraints, values);

    g_autoptr(model) renamed = model_copy(*values);
    undo_renamings(seg, renamed);
    if (model_value(renamed, goal)) {
        model_free(*values);
        *values = g_steal_pointer(&renamed);
    }
}

void concretise(segment *seg, const exit_state *end, term condition, model **values)
{
    g_autoptr(arena) pool = arena_new();
    const trace_suffix *last = trace_suffix_under(pool, seg, end, *values);
    if (!last)
        return;
    concretisation work = {seg, .values = *values};
    keep_machine(&work);
    keep_frame(&work, &end->leaving.reference, false);
    still_memory(&work, last);
    use_guest_tables(&work, last->start[CPU_CR3]);
    use_guest_tables(&work, end->at->snapshot->word[CPU_CR3]);
    find_pointers(&work, last, &end->leaving);
    house_pointers(&work, HOME_BITS);
    house_pointers(&work, 0);
    keep_frame(&work, &end->leaving.reference, true);
    settle(&work, term_and(condition, last->path), values);
}

void concretise_walk(segment *seg, const walk *taken, term condition, term_list wanted, unsigned first_home,
                     model **values)
{
    concretisation work = {seg, *values, .first_home = first_home};
    keep_machine(&work);
    EACH(each, wanted)
        prefer(&work, *each);
    still_memory(&work, &taken->whole);
    const state *seen = NULL;
    EACH(each, taken->strides) {
        if (!seen || each->latest->word[CPU_CR3] != seen->word[CPU_CR3])
            use_guest_tables(&work, each->latest->word[CPU_CR3]);
        seen = each->latest;
    }
    find_pointers(&work, &taken->whole, NULL);
    add_pointer(&work, taken->start->word[FIELD_RSP]);
    add_pointer(&work, seg->kernel_gs);
    house_pointers(&work, HOME_BITS);
    house_pointers(&work, 0);
    settle(&work, term_and(condition, taken->whole.path), values);
}
