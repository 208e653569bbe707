#include "exec/symbolic/disguise.h"

#include <string.h>

typedef struct {
    transcript slid;
    unsigned next;
} replay;

term transcript_give(transcript *run, term value)
{
    if (run->given_count < TRANSCRIPT_LIMIT)
        run->given[run->given_count] = value;
    run->given_count++;
    return value;
}

static term replay_load(void *context, term address G_GNUC_UNUSED, unsigned size G_GNUC_UNUSED,
                        bool by_gs G_GNUC_UNUSED)
{
    replay *again = context;
    return again->slid.given[again->next++];
}

static term replay_arbitrary(void *context, unsigned width, const char *name G_GNUC_UNUSED)
{
    /* Which flags a shift leaves undefined may depend on its operands. */
    replay *again = context;
    term value = again->next < again->slid.given_count ? again->slid.given[again->next++] : NULL;
    return value && value->width == width ? value : term_constant(again->slid.address->store, width, 0);
}

static void replay_store(void *context, term address G_GNUC_UNUSED, term value, bool by_gs G_GNUC_UNUSED)
{
    ((replay *)context)->slid.stored = value;
}

static bool slide(taints *known, term *value)
{
    term original = *value;
    if (taint_of(known, original) & TAINT_KERNEL & ~original->tags)
        *value = taint_slide(known, original);
    return *value != original;
}

static bool slide_number(taints *known, term like, uint64_t *number)
{
    term value = term_like(like, *number);
    const bool moved = slide(known, &value);
    *number = value->value;
    return moved;
}

/* False if no input is an address. */
static bool slide_inputs(taints *known, instruction *moved, term *cpu, transcript *run)
{
    const field_set read = instruction_reads(moved);
    bool any = false;
    for (field each = 0; each < (field)REGISTER_COUNT; each++)
        any |= read & FIELD_BIT(each) && slide(known, &cpu[each]);
    for (unsigned i = 0; i < run->given_count; i++)
        any |= slide(known, &run->given[i]);
    for (unsigned i = 0; i < moved->operand_count_visible; i++) {
        if (moved->operands[i].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            any |= slide_number(known, cpu[FIELD_RSP], &moved->operands[i].immediate);
    }
    return any;
}

/* An address that masks an unknown value is only a number that looks like one. */
static bool may_hide(taints *known, const instruction *decoded, term value)
{
    return value && !(taint_of(known, value) & TAINT_KERNEL) &&
           (decoded->mnemonic != ZYDIS_MNEMONIC_AND || term_is_constant(value));
}

term disguise_reveal(address_space *space, const instruction *decoded, const term *before,
                     const transcript *run, term *after)
{
    taints *known = space->sources;
    field_set suspect = 0;
    for (field each = 0; each < (field)REGISTER_COUNT; each++)
        suspect |= after[each] != before[each] && may_hide(known, decoded, after[each]) ? FIELD_BIT(each) : 0;
    const bool stores = run->store_count == 1 && may_hide(known, decoded, run->stored);
    if ((!suspect && !stores) || run->given_count > TRANSCRIPT_LIMIT ||
        decoded->category == ZYDIS_CATEGORY_STRINGOP)
        return NULL;

    instruction moved = *decoded;
    replay again = {*run, 0};
    again.slid.address = before[FIELD_RSP];
    term cpu[CPU_COUNT];
    memcpy(cpu, before, sizeof cpu);
    const bus outside = {
        .load = replay_load, .store = replay_store, .arbitrary = replay_arbitrary, .context = &again};
    if (!slide_inputs(known, &moved, cpu, &again.slid) || !step(&moved, cpu, &outside).modelled)
        return NULL;
    for (field each = 0; each < (field)REGISTER_COUNT; each++)
        after[each] = suspect & FIELD_BIT(each) ? taint_pair(after[each], cpu[each]) : after[each];
    return stores && again.slid.stored != run->stored ? taint_pair(run->stored, again.slid.stored) : NULL;
}
