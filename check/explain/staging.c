#include "check/explain/staging.h"

#include "check/explain/concretise.h"
#include "check/proof/situation.h"
#include "smt/search/prefer.h"
#include "spec/x86/ordinary.h"

/* For the stacks whose addresses the image does not show. */
static const uint64_t FIRST_STACK = 0xffffc90000010000, STACK_DISTANCE = 0x10000;

void staging_want(term_list *wanted, term a, uint64_t value)
{
    term_list_add(wanted, a->width ? term_is(a, value) : value ? a : term_not(a));
}

static uint64_t top_of_slot(const segment *seg, uint64_t slot)
{
    const uint64_t found = seg->target->tables.stacks[slot];
    return found ? found : FIRST_STACK + slot * STACK_DISTANCE;
}

unsigned staging_pushed_bytes(const entry_point *entry)
{
    return 8 * (IRET_WORD_COUNT + (entry->rule.error_code == CHOICE_YES));
}

/* A class does not say how deep its stack is. The least that a stack in use holds is the five words. */
static void want_interrupted_stack(term_list *wanted, const segment *seg, stack_top top, uint64_t users)
{
    term rsp = seg->user.word[FIELD_RSP];
    const uint64_t depth = UINT64_C(8) * IRET_WORD_COUNT;
    if (top.kind == STACK_OF_USER)
        staging_want(wanted, rsp, users);
    else if (top.kind == STACK_OF_TSS)
        staging_want(wanted, rsp, top_of_slot(seg, top.number) - depth);
    else if (top.kind == STACK_AT)
        staging_want(wanted, top.is_per_cpu ? term_binary(OP_SUB, rsp, seg->kernel_gs) : rsp,
                     top.number - depth);
    else
        staging_want(wanted, rsp, FIRST_STACK - STACK_DISTANCE - depth);
}

void staging_want_entry(term_list *wanted, const segment *seg)
{
    const entry_point *entry = seg->entry;
    const frame ordinary =
        ordinary_example(&seg->cpu, entry->rule.via == VIA_SYSCALL ? EXIT_SYSRETQ : EXIT_IRETQ);
    const term *user = seg->user.word;
    EACH(base, seg->target->gs_bases) {
        if (*base >> 63)
            staging_want(wanted, seg->swaps_gs ? seg->kernel_gs : seg->user_gs, *base);
    }
    if (entry->rule.via == VIA_INTERRUPT && (entry_ist(entry) || !entry->from_kernel))
        staging_want(wanted, seg->initial->word[FIELD_RSP],
                     (top_of_slot(seg, entry_ist(entry)) & ~UINT64_C(15)) - staging_pushed_bytes(entry));
    if (entry->from_kernel) {
        want_interrupted_stack(wanted, seg, entry->interrupts ? entry->interrupts->stack : (stack_top){0},
                               ordinary.word[FIELD_RSP]->value);
        term_list_add(wanted, term_equal(user[FIELD_SS], term_with(OP_ADD, user[FIELD_CS], 8)));
    }
    staging_want(wanted, term_with(OP_AND, user[FIELD_RFLAGS], ~(FLAG_MASK(FLAG_IF) | FLAG_MASK(FLAG_RF))),
                 FLAGS_FIXED);
    for (field each = FIELD_COUNT; each-- > 0;) {
        if (!entry->from_kernel || (each < FIELD_RIP && each != FIELD_RSP))
            term_list_add(wanted, term_equal(user[each], ordinary.word[each]));
    }
}

void staging_want_machine(term_list *wanted, const segment *seg, const segment *other, model *its_values)
{
    staging_want(wanted, seg->cpu.la57, model_value(its_values, other->cpu.la57));
    staging_want(wanted, seg->cpu.amd, model_value(its_values, other->cpu.amd));
    EACH(own, seg->features) {
        bool is_on = false;
        EACH(its, other->features)
            is_on |= g_str_equal(own->name, its->name) && model_value(its_values, its->value);
        staging_want(wanted, own->value, is_on);
    }
}

/* The TSS is data, so the executor takes nothing for granted of it. */
static void want_tss(term_list *wanted, const segment *seg, const walk *taken)
{
    const uint64_t tss = seg->target->tables.tss;
    EACH(each, taken->whole.transactions) {
        for (unsigned slot = 0; tss && slot <= IST_COUNT && !each->is_store; slot++) {
            if (each->value->width == 64 &&
                each->address == term_like(each->address, tss + tss_stack_offset(slot)))
                staging_want(wanted, each->value, top_of_slot(seg, slot));
        }
    }
}

/* A base that the code reads from the kernel's memory, as from a table by CPU, is this CPU's. */
static void want_one_cpu(term_list *wanted, const segment *seg, const walk *taken, model *values)
{
    EACH(each, taken->strides) {
        term base = each->latest->word[CPU_GS_BASE];
        while (base->op == OP_ITE)
            base = base->operand[model_value(values, base->operand[0]) ? 1 : 2];
        term is_own = term_equal(base, seg->kernel_gs);
        if (!(base->tags & (TAINT_USER | TAINT_USER_GS)) && !term_is_constant(base) &&
            !list_has(*wanted, is_own))
            term_list_add(wanted, is_own);
    }
}

/* The words that a walk starts with should hold still too, and the work flags need a page. */
static void add_unlogged_words(arena *pool, const segment *seg, walk *taken)
{
    const typeof(taken->whole.transactions) logged = taken->whole.transactions;
    taken->whole.transactions = (typeof(logged)){0};
    for (unsigned i = 0; i < seg->initial->cell_count && taken->start == seg->initial; i++)
        list_add(pool, &taken->whole.transactions,
                 {place_address(seg->initial->cells[i].at), seg->initial->cells[i].value, true});
    EACH(each, logged)
        list_add(pool, &taken->whole.transactions, *each);
    if (seg->work_flags)
        list_add(pool, &taken->whole.transactions, {seg->work_flags, segment_word(seg, 0), true});
}

walk *staging_walk(arena *pool, segment *seg, const event *from, const event *until, term condition,
                   term_list wanted, unsigned first_home, model **values)
{
    solver_improve(seg->worker->prover, condition, wanted, values);
    walk *first = walk_under(pool, seg, from, until, *values);
    if (!first)
        return NULL;
    term_list met = {0};
    EACH(each, wanted) {
        if (model_value(*values, *each))
            term_list_add(&met, *each);
    }
    want_tss(&met, seg, first);
    want_one_cpu(&met, seg, first, *values);
    add_unlogged_words(pool, seg, first);
    concretise_walk(seg, first, condition, met, first_home, values);
    return walk_under(pool, seg, from, until, *values);
}
