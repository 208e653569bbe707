/* Runs a test case through step() twice. The run on constants shows which bits the model defines; the run on
 * variables, evaluated afterwards, takes the paths that folding would have cut short. */
#include "tests/support/test_case.h"

#include "exec/isa/step.h"
#include "smt/term/model.h"

typedef struct {
    const test_case *subject;
    GRand *random; /* NULL in the run on constants */
    term_store *store;
    model *values;
    term word[WORD_COUNT];
    term window[TEST_CASE_WINDOW_SIZE]; /* NULL where untouched */
    term lanes[VECTOR_WORDS];           /* likewise */
    bool runnable;
    bool reads_hidden_state; /* something other than an undefined flag is free */
} prediction;

static void prediction_clear(prediction *run)
{
    model_free(run->values);
    term_store_free(run->store);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(prediction, prediction_clear)

static term input(prediction *run, unsigned width, uint64_t value)
{
    if (!run->random)
        return term_constant(run->store, width, value);
    term variable = term_variable(run->store, width, "input", 0);
    model_set(run->values, variable, value);
    return variable;
}

static uint64_t window_offset(prediction *run, term address, unsigned size)
{
    const uint64_t offset = model_value(run->values, address) - TEST_CASE_WINDOW;
    if (offset <= TEST_CASE_WINDOW_SIZE - size)
        return offset;
    run->runnable = run->runnable && offset == TEST_CASE_BUSY_TOKEN - TEST_CASE_WINDOW;
    return 0;
}

static term load(void *context, term address, unsigned size, bool by_gs)
{
    (void)by_gs;
    prediction *run = context;
    const uint64_t offset = window_offset(run, address, size);
    term value = NULL;
    for (uint64_t at = offset; at < offset + size; at++) {
        if (!run->window[at])
            run->window[at] = input(run, 8, run->subject->before.window[at]);
        value = value ? term_concat(run->window[at], value) : run->window[at];
    }
    return value;
}

static void store(void *context, term address, term value, bool by_gs)
{
    (void)by_gs;
    prediction *run = context;
    const uint64_t offset = window_offset(run, address, value->width / 8);
    for (unsigned i = 0; i < value->width / 8; i++)
        run->window[offset + i] = term_extract(value, 8 * i, 8);
}

static term arbitrary(void *context, unsigned width, const char *name)
{
    prediction *run = context;
    run->reads_hidden_state |= !g_str_has_prefix(name, "undefined_");
    return run->random ? input(run, width, test_case_value(run->random))
                       : term_variable(run->store, width, name, 0);
}

static term read_vector(void *context, unsigned word)
{
    prediction *run = context;
    return run->lanes[word] ? run->lanes[word] : input(run, 64, run->subject->before.lanes[word]);
}

static void write_vector(void *context, unsigned word, term value)
{
    ((prediction *)context)->lanes[word] = value ? value : arbitrary(context, 64, "vector");
}

static void store_if(void *context, term condition, term address, term value, bool by_gs)
{
    store(context, address, term_ite(condition, value, load(context, address, value->width / 8, by_gs)),
          by_gs);
}

/* Elements that lie past the count are offered too. A copy onto its own source is no range of values. */
static uint64_t bound(void *context, term count, term address)
{
    (void)address;
    prediction *run = context;
    const uint64_t *word = run->subject->before.word, most = model_value(run->values, count);
    const bool may_overlap = word[FIELD_RDI] - word[FIELD_RSI] + most * 8 < most * 16;
    const bool has_segment = run->subject->decoded.attributes & ZYDIS_ATTRIB_HAS_SEGMENT;
    return may_overlap || has_segment || g_rand_boolean(run->random) ? most + 2 : UINT64_MAX;
}

static bool store_range(void *context, const string_range *range)
{
    for (uint64_t i = 0; i < model_value(((prediction *)context)->values, range->bytes); i++)
        store(context, term_with(OP_ADD, range->start, i),
              range->fill ? term_extract(range->fill, i % 8 * 8, 8)
                          : load(context, term_with(OP_ADD, range->source, i), 1, false),
              false);
    return true;
}

static void ignore_msr(void *context, term index, term value)
{
    (void)context, (void)index, (void)value;
}

static void ignore_control(void *context, unsigned number, term value)
{
    (void)context, (void)number, (void)value;
}

static const struct {
    test_case_word word;
    cpu_register kept_in;
} system_words[] = {{WORD_FS_BASE, CPU_FS_BASE},
                    {WORD_GS_BASE, CPU_GS_BASE},
                    {WORD_OTHER_GS_BASE, CPU_OTHER_GS_BASE},
                    {WORD_CR3, CPU_CR3}};

static void load_state(prediction *run, term *cpu)
{
    const uint64_t *word = run->subject->before.word;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        cpu[i] = input(run, 64, word[i]);
    const ZydisInstructionCategory category = run->subject->decoded.category;
    if (category == ZYDIS_CATEGORY_STRINGOP && run->random && g_rand_boolean(run->random))
        cpu[FIELD_RCX] = term_constant(run->store, 64, word[FIELD_RCX]);
    /* With any mask, the area would not fit in the window. */
    if (category == ZYDIS_CATEGORY_XSAVE || category == ZYDIS_CATEGORY_XSAVEOPT) {
        cpu[FIELD_RAX] = term_constant(run->store, 64, word[FIELD_RAX]);
        cpu[FIELD_RDX] = term_constant(run->store, 64, word[FIELD_RDX]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(system_words); i++)
        cpu[system_words[i].kept_in] = input(run, 64, word[system_words[i].word]);
    step_set_rflags(cpu, input(run, 64, word[WORD_RFLAGS]));
    cpu[CPU_STI_SHADOW] = input(run, 1, 1);
    cpu[CPU_CS] = input(run, 64, GUEST_CODE);
    cpu[CPU_SS] = input(run, 64, GUEST_DATA);
}

static term next_address(const prediction *run, const step_result *result)
{
    const instruction *decoded = &run->subject->decoded;
    term next = term_constant(run->store, 64, instruction_end(decoded));
    if (decoded->flow == FLOW_BRANCH)
        return term_ite(result->taken, term_like(next, decoded->target), next);
    return decoded->flow == FLOW_NEXT ? next : result->target;
}

static void predict(prediction *run, const test_case *subject, GRand *random)
{
    *run = (prediction){subject, random, term_store_new(), model_new(), .runnable = true};
    term cpu[CPU_COUNT];
    load_state(run, cpu);
    term was_masked = term_not(term_bit(cpu[CPU_IF], 0));
    const bus outside = {load,        store,        arbitrary, ignore_msr, run,         ignore_control,
                         read_vector, write_vector, store_if,  bound,      store_range, false};
    const step_result result = step(&subject->decoded, cpu, &outside);
    if (!result.modelled) {
        run->runnable = false;
        return;
    }
    memcpy(run->word, cpu, REGISTER_COUNT * sizeof(term));
    for (size_t i = 0; i < G_N_ELEMENTS(system_words); i++)
        run->word[system_words[i].word] = cpu[system_words[i].kept_in];
    run->word[WORD_RFLAGS] = step_rflags(cpu);
    run->word[WORD_RIP] = next_address(run, &result);
    term is_open = term_and(term_bit(cpu[CPU_IF], 0), term_is(cpu[CPU_STI_SHADOW], 0));
    run->word[WORD_INTERRUPTED] = term_from_truth(term_and(was_masked, is_open), 64);
}

bool test_case_is_runnable(const test_case *planned)
{
    g_auto(prediction) run;
    predict(&run, planned, NULL);
    return run.runnable && term_is_constant(run.word[WORD_RIP]) &&
           run.word[WORD_RIP]->value - TEST_CASE_CODE_PAGE < 4096;
}

static char *difference(const char *what, unsigned index, term fixed, uint64_t evaluated, uint64_t actual)
{
    const uint64_t defined = fixed->zeros | fixed->ones;
    if ((actual & defined) == fixed->ones && (evaluated & defined) == fixed->ones)
        return NULL;
    return g_strdup_printf("%s %u is %#lx; on constants %#lx, on variables %#lx, of which %#lx is defined",
                           what, index, actual, fixed->ones, evaluated, defined);
}

/* Zydis 4.0 lists these as undefined, and both vendors' manuals define them. */
static uint64_t wrongly_listed(ZydisMnemonic mnemonic)
{
    if (mnemonic == ZYDIS_MNEMONIC_BEXTR)
        return FLAG_MASK(FLAG_CF) | FLAG_MASK(FLAG_OF);
    return mnemonic == ZYDIS_MNEMONIC_SBB ? FLAG_MASK(FLAG_AF) : 0;
}

/* One processor cannot show what another may do, so the undefined flags are held against Zydis's tables.
 * Those know nothing of the count of a shift. */
static char *misjudged_flags(const prediction *fixed)
{
    const instruction *decoded = &fixed->subject->decoded;
    const uint64_t free = ~(fixed->word[WORD_RFLAGS]->zeros | fixed->word[WORD_RFLAGS]->ones);
    const uint64_t undefined = decoded->cpu_flags->undefined & ~wrongly_listed(decoded->mnemonic);
    const bool has_count =
        decoded->category == ZYDIS_CATEGORY_SHIFT || decoded->category == ZYDIS_CATEGORY_ROTATE;
    if (((free & ~undefined) && !fixed->reads_hidden_state) || ((undefined & ~free) && !has_count))
        return g_strdup_printf("the flags %#lx are free, but %#lx are undefined", free, undefined);
    return NULL;
}

char *test_case_disagreement(const test_case *done, GRand *random)
{
    if (done->after.vector != VECTOR_INT3)
        return g_strdup_printf("it raised exception %lu", done->after.vector);
    g_auto(prediction) fixed;
    g_auto(prediction) general;
    predict(&fixed, done, NULL);
    predict(&general, done, random);
    if (!general.runnable)
        return g_strdup("on variables it is not modelled, or leaves the window");
    char *found = NULL;
    for (unsigned i = 0; i < WORD_COUNT && !found; i++)
        found = difference("word", i, fixed.word[i], model_value(general.values, general.word[i]),
                           done->after.word[i]);
    for (unsigned i = 0; i < VECTOR_WORDS && !found; i++)
        found = difference("vector word", i, read_vector(&fixed, i),
                           general.lanes[i] ? model_value(general.values, general.lanes[i])
                                            : done->before.lanes[i],
                           done->after.lanes[i]);
    for (unsigned i = 0; i < TEST_CASE_WINDOW_SIZE && !found; i++) {
        const uint8_t before = done->before.window[i];
        if (fixed.window[i] || general.window[i] || done->after.window[i] != before)
            found = difference("byte", i, fixed.window[i] ? fixed.window[i] : input(&fixed, 8, before),
                               general.window[i] ? model_value(general.values, general.window[i]) : before,
                               done->after.window[i]);
    }
    return found ? found : misjudged_flags(&fixed);
}
