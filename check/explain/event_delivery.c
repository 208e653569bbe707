#include "check/explain/event_delivery.h"

#include "check/explain/run_record.h"
#include "check/explain/staging.h"
#include "check/proof/event_runs.h"
#include "exec/memory/memory.h"
#include "harness/guest/trial.h"
#include "spec/x86/ordinary.h"

static const cpu_register MACHINE[] = {CPU_GS_BASE, CPU_OTHER_GS_BASE, CPU_CR3};
enum { LOADED_SELECTOR = 0x2f };

/* Of those that the gate serves, the first that an emulator raises as itself. */
static unsigned vector_of(const segment *seg)
{
    static const unsigned UNMASKED[] = {VECTOR_NMI, VECTOR_DB, VECTOR_MC, VECTOR_MC};
    static const unsigned FAULTS[] = {VECTOR_GP, VECTOR_NP, VECTOR_SS, VECTOR_DF};
    const unsigned *vector = seg->entry->interrupts->faulting ? FAULTS : UNMASKED;
    const uint32_t served = event_vectors(seg->target, seg->entry);
    for (unsigned i = 1; i < G_N_ELEMENTS(FAULTS) && !(served >> *vector & 1); i++)
        vector++;
    return *vector;
}

static term initial_word(segment *seg, term address, uint64_t offset)
{
    return memory_load(seg->space, state_copy(seg->space, seg->initial), term_with(OP_ADD, address, offset),
                       8);
}

void event_adopt_frame(script *out, const interrupted_walk *inside)
{
    segment *seg = inside->seg;
    term rsp = seg->initial->word[FIELD_RSP];
    for (unsigned at = 0; seg->entry->rule.via == VIA_INTERRUPT && at < staging_pushed_bytes(seg->entry);
         at += 8)
        script_adopt(out, model_value(inside->values, rsp) + at,
                     model_value(inside->values, initial_word(seg, rsp, at)));
}

/* Gives each equation in which the event's state is the one that the interrupted code has there. */
static term_list same_state(const segment *seg, const interrupted_walk *inside)
{
    const term *there = inside->moment->snapshot->word;
    term_list same = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(MACHINE); i++)
        staging_want(&same, seg->initial->word[MACHINE[i]], model_value(inside->values, there[MACHINE[i]]));
    for (field each = 0; each < (field)REGISTER_COUNT; each++)
        staging_want(&same, seg->user.word[each], model_value(inside->values, there[each]));
    staging_want(&same, term_with(OP_AND, seg->user.word[FIELD_RFLAGS], ~FLAG_MASK(FLAG_RF)),
                 model_value(inside->values, step_rflags(there)) & ~FLAG_MASK(FLAG_RF));
    return same;
}

/* The selector whose descriptor the guest spoils. */
static uint64_t error_code(unsigned vector, const uint64_t popped[FIELD_COUNT])
{
    return vector == VECTOR_DF ? 0 : popped[vector == VECTOR_SS ? FIELD_SS : FIELD_CS] & 0xfffc;
}

static const instruction *faulting_instruction(const segment *seg)
{
    return code_cfg(seg->worker->text, seg->entry->interrupts->faulting, true)->order[0]->decoded;
}

/* What a load of GS loads; NULL unless that is in a register. */
static term loaded_selector(const segment *seg)
{
    const instruction *load = faulting_instruction(seg);
    if (!load || load->mnemonic != ZYDIS_MNEMONIC_MOV ||
        load->operands[1].type != ZYDIS_OPERAND_TYPE_REGISTER)
        return NULL;
    return term_resize(seg->user.word[instruction_register(load->operands[1].reg)], 16);
}

static void want_faulting_load(term_list *wanted, segment *seg)
{
    if (loaded_selector(seg))
        staging_want(wanted, loaded_selector(seg), LOADED_SELECTOR);
    staging_want(wanted, initial_word(seg, seg->initial->word[FIELD_RSP], 0), LOADED_SELECTOR & ~3);
}

static void want_fault(term_list *wanted, segment *seg, const interrupted_walk *inside, const script *out)
{
    const frame ordinary = ordinary_example(&seg->cpu, EXIT_IRETQ);
    uint64_t popped[FIELD_COUNT];
    for (size_t i = 0; i < IRET_WORD_COUNT; i++) {
        uint64_t *word = &popped[IRET_WORDS[i]];
        *word = ordinary.word[IRET_WORDS[i]]->value;
        if (inside)
            script_peek(out, model_value(inside->values, inside->moment->snapshot->word[FIELD_RSP]) + 8 * i,
                        8, word);
        staging_want(wanted, initial_word(seg, seg->user.word[FIELD_RSP], 8 * i), *word);
    }
    staging_want(wanted, initial_word(seg, seg->initial->word[FIELD_RSP], 0),
                 error_code(vector_of(seg), popped));
}

void event_want_state(term_list *wanted, segment *seg, const interrupted_walk *inside, const script *out)
{
    if (inside) {
        const term_list same = same_state(seg, inside);
        staging_want_machine(wanted, seg, inside->seg, inside->values);
        EACH(each, same)
            term_list_add(wanted, *each);
    }
    staging_want(wanted, term_bit(seg->user.word[FIELD_RFLAGS], FLAG_RF),
                 seg->entry->interrupts->faulting != 0);
    if (seg->entry->interrupts->is_of_load)
        want_faulting_load(wanted, seg);
    else if (seg->entry->interrupts->faulting)
        want_fault(wanted, seg, inside, out);
    staging_want_entry(wanted, seg);
}

script *event_script_new(arena *pool, const char *shows, const segment *seg, model *values)
{
    term found[CPU_COUNT];
    memcpy(found, seg->initial->word, sizeof found);
    found[FIELD_RSP] = seg->user.word[FIELD_RSP];
    step_set_rflags(found, seg->user.word[FIELD_RFLAGS]);
    return script_new(pool, shows, model_value(values, seg->user.word[FIELD_RIP]), found, values);
}

/* Lays out the instruction and what it reads, and gives the error code. */
static uint64_t prepare_fault(script *out, segment *seg, model *values)
{
    const uint64_t rsp = model_value(values, seg->user.word[FIELD_RSP]);
    uint64_t popped[FIELD_COUNT];
    const instruction *faulting = faulting_instruction(seg);
    const bool is_laid_out = script_peek(out, seg->entry->interrupts->faulting, 1, &(uint64_t){0});
    for (unsigned i = 0; faulting && !is_laid_out && i < faulting->length; i++)
        script_load(out, faulting->address + i, faulting->bytes[i], 1);
    if (seg->entry->interrupts->is_of_load && !loaded_selector(seg))
        script_refuse(out, "the guest cannot make this load of GS fault");
    if (seg->entry->interrupts->is_of_load)
        return LOADED_SELECTOR & ~3;
    for (size_t i = 0; i < IRET_WORD_COUNT; i++) {
        popped[IRET_WORDS[i]] = model_value(values, initial_word(seg, seg->user.word[FIELD_RSP], 8 * i));
        script_load(out, rsp + 8 * i, popped[IRET_WORDS[i]], 8);
    }
    return error_code(vector_of(seg), popped);
}

/* What the processor will push, whatever the model has. Gives the top of the stack. */
static uint64_t push_frame(script *out, segment *seg, model *values)
{
    const entry_point *entry = seg->entry;
    const uint64_t bottom = model_value(values, seg->initial->word[FIELD_RSP]);
    const uint64_t top = bottom + staging_pushed_bytes(entry);
    const uint64_t selector = entry->interrupts->faulting ? prepare_fault(out, seg, values) : 0;
    script_interrupt(out);
    if (entry->rule.error_code == CHOICE_YES)
        script_store(out, bottom, selector, 8);
    for (size_t i = 0; i < IRET_WORD_COUNT; i++) {
        const field which = IRET_WORDS[i];
        const uint64_t bits = which == FIELD_RFLAGS ? TRIAL_LIVE_FLAGS | FLAGS_FIXED | FLAG_MASK(FLAG_RF)
                              : which == FIELD_CS || which == FIELD_SS ? 0xffff
                                                                       : UINT64_MAX;
        script_store(out, top - 8 * (IRET_WORD_COUNT - i), model_value(values, seg->user.word[which]) & bits,
                     8);
    }
    bool is_plain = !entry->rule.push && top % 16 == 0;
    for (field each = 0; each < FIELD_RIP; each++)
        is_plain &= each == FIELD_RSP || !entry->rule.start[each];
    if (!is_plain)
        script_refuse(out, "the entry starts with more than a gate loads and pushes");
    return top;
}

void event_record_delivery(script *out, segment *seg, const interrupted_walk *inside, model *values)
{
    const gate *through = &seg->entry->gate->through;
    const term *user = seg->user.word;
    const uint64_t top = push_frame(out, seg, values);
    node *cue = script_cue(out, "deliver", model_value(values, user[FIELD_RIP]));
    node_set_hex(cue, "to", seg->entry->address);
    node_set_count(cue, "vector", vector_of(seg));
    node_set_hex(cue, "selector", through->selector);
    if (seg->entry->interrupts->is_of_load)
        node_set_hex(cue, "loads", LOADED_SELECTOR);
    if (through->type == GATE_TRAP)
        node_set_flag(cue, "trap", true);
    if (through->ist) {
        node_set_count(cue, "ist", through->ist);
        node_set_hex(cue, "stack", top);
    }
    node_set_hex(cue, "cs", model_value(values, user[FIELD_CS]) & 0xffff);
    node_set_hex(cue, "ss", model_value(values, user[FIELD_SS]) & 0xffff);
    run_record_word(cue, "register", "rflags", model_value(values, user[FIELD_RFLAGS]));
    if (!inside)
        return;
    script_expect(out, cue, inside->moment->snapshot, inside->values);
    const term_list same = same_state(seg, inside);
    EACH(each, same) {
        if (!model_value(values, *each))
            script_refuse(out, "the fault needs another state than the interrupted code was found to have");
    }
}
