#include "check/explain/frame_guess.h"

#include "spec/x86/ordinary.h"

typedef struct {
    const machine *cpu;
    const return_pair *leaving;
    frame ordinary;
    term goal;
    model *example;
} guessing;

static const field VARIED[] = {FIELD_RFLAGS, FIELD_RIP, FIELD_CS,  FIELD_SS,
                               FIELD_RSP,    FIELD_RCX, FIELD_R11, FIELD_RDX};

bool guess_is_possible(const return_pair *leaving)
{
    for (size_t i = 0; i < G_N_ELEMENTS(VARIED); i++) {
        if (leaving->reference.word[VARIED[i]]->op != OP_VARIABLE)
            return false;
    }
    return true;
}

static void set_switch(model *example, term truth, bool value)
{
    if (truth->op == OP_DECISION && truth->operand[0]->op == OP_VARIABLE && term_is_true(truth->operand[1]) &&
        term_is_false(truth->operand[2]))
        model_set(example, truth, value);
}

/* The ordinary frame with `value` in one word and in the register that mirrors it, on each machine. */
static bool try_word(const guessing *work, field changed, uint64_t value)
{
    for (field each = 0; each < FIELD_COUNT; each++) {
        const term word = work->leaving->reference.word[each];
        const bool follows = each == changed || ordinary_carries(work->leaving->instruction, each) == changed;
        if (word->op == OP_VARIABLE)
            model_set(work->example, word, follows ? value : work->ordinary.word[each]->value);
    }
    for (unsigned setting = 0; setting < 8; setting++) {
        set_switch(work->example, work->cpu->amd, setting & 1);
        set_switch(work->example, work->cpu->la57, setting & 2);
        set_switch(work->example, work->cpu->cached_ss_usable, !(setting & 4));
        if (model_value(work->example, work->goal))
            return true;
    }
    return false;
}

static bool try_values(const guessing *work, field changed)
{
    static const uint64_t EDGES[] = {0x100000000,        0x400000000000,     0x7fffffffefff,
                                     0x7ffffffff000,     0x800000000000,     0x100000000000000,
                                     0xffff800000000000, 0x8000000000000000, 0};
    const uint64_t usual = work->ordinary.word[changed]->value;
    if (changed == FIELD_CS || changed == FIELD_SS)
        return try_word(work, changed, usual - 16) || try_word(work, changed, usual + 16) ||
               try_word(work, changed, 3);
    if (changed == FIELD_RFLAGS || ordinary_carries(work->leaving->instruction, changed) == FIELD_RFLAGS) {
        for (unsigned bit = 0; bit <= FLAG_ID; bit++) {
            if (try_word(work, changed, usual ^ FLAG_MASK(bit)))
                return true;
        }
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(EDGES); i++) {
        if (try_word(work, changed, EDGES[i]))
            return true;
    }
    return false;
}

bool guess_frame(const machine *cpu, const return_pair *leaving, term goal, model *example)
{
    const guessing work = {cpu, leaving, ordinary_example(cpu, leaving->instruction), goal, example};
    bool found = try_word(&work, FIELD_RIP, work.ordinary.word[FIELD_RIP]->value);
    for (size_t i = 0; !found && i < G_N_ELEMENTS(VARIED); i++)
        found = try_values(&work, VARIED[i]);
    return found;
}
