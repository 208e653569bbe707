/* A state as an element of the result, and back. A word that the exit finds as in the frame is not repeated.
 */
#include "check/explain/counterexample.h"

#include "check/explain/difference.h"

static bool is_live(field which)
{
    return which < (field)REGISTER_COUNT || which == FIELD_RFLAGS;
}

static void put(node *element, const char *kind, const char *name, uint64_t value)
{
    node_set(node_add_text(element, kind, "0x%" PRIx64, value), "name", name);
}

static void put_unless(node *element, const char *name, uint64_t value, uint64_t usual)
{
    if (value != usual)
        put(element, "live", name, value);
}

static const char *vendors(const machine *cpu, term formula, model *example)
{
    const uint64_t amd = model_value(example, cpu->amd);
    bool both = false;
    if (!term_is_true(cpu->amd) && !term_is_false(cpu->amd)) {
        model_set(example, cpu->amd, !amd);
        both = model_value(example, formula);
        model_set(example, cpu->amd, amd);
    }
    if (both)
        return "both";
    return amd ? "amd" : "intel";
}

static void record_words(node *element, const return_pair *leaving, model *example)
{
    uint64_t saved[FIELD_COUNT];
    for (field each = 0; each < FIELD_COUNT; each++) {
        saved[each] = model_value(example, leaving->reference.word[each]);
        put(element, "value", field_name(each), saved[each]);
    }
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (is_live(each))
            put_unless(element, field_name(each), model_value(example, leaving->live.word[each]),
                       saved[each]);
    }
    for (size_t i = 0; leaving->instruction == EXIT_IRETQ && i < IRET_WORD_COUNT; i++) {
        g_autofree char *name = g_strconcat("popped-", field_name(IRET_WORDS[i]), NULL);
        put_unless(element, name, model_value(example, leaving->popped.word[IRET_WORDS[i]]),
                   saved[IRET_WORDS[i]]);
    }
}

static void record_machine(node *element, const machine *cpu, const return_pair *leaving, model *example)
{
    const return_input reference = return_pair_reference_input(cpu, leaving);
    const uint64_t code = model_value(example, reference.code), stack = model_value(example, reference.stack);
    put(element, "live", "cs-descriptor", code);
    put(element, "live", "ss-descriptor", stack);
    if (leaving->instruction == EXIT_IRETQ) {
        const return_input actual = return_pair_exit_input(cpu, leaving);
        put_unless(element, "popped-cs-descriptor", model_value(example, actual.code), code);
        put_unless(element, "popped-ss-descriptor", model_value(example, actual.stack), stack);
    }
    put_unless(element, "sysenter-cs", model_value(example, cpu->sysenter_cs),
               machine_defaults().sysenter_cs);
    put_unless(element, "rex-w", leaving->instruction == EXIT_SYSEXITQ, 0);
    put_unless(element, "cached-ss-usable", model_value(example, cpu->cached_ss_usable), 1);
    put_unless(element, "clobbers", leaving->clobbers, 0);
}

node *counterexample_record(node *parent, const char *element, const machine *cpu, const return_pair *leaving,
                            term formula, model *example)
{
    node *state = node_add(parent, element);
    const bool intel_only = exit_is_sysexit(leaving->instruction) && !model_value(example, cpu->amd);
    node_set(state, "vendor", intel_only ? "intel" : vendors(cpu, formula, example));
    node_set_count(state, "va-bits", model_value(example, cpu->la57) ? 57 : 48);
    node_set_hex(state, "star", model_value(example, cpu->star));
    node_set(state, "instruction", exit_name(leaving->instruction));
    difference_record(state, cpu, leaving, example);
    record_words(state, leaving, example);
    record_machine(state, cpu, leaving, example);
    return state;
}

node *counterexample_record_entry(node *parent, const machine *cpu, const frame *interrupted,
                                  bool from_kernel, term formula, model *example)
{
    node *state = node_add(parent, "counterexample");
    node_set(state, "vendor", vendors(cpu, formula, example));
    node_set_count(state, "va-bits", model_value(example, cpu->la57) ? 57 : 48);
    node_set(state, "from", from_kernel ? "kernel" : "user");
    difference_record_entry(state, interrupted, from_kernel, example);
    for (field each = 0; each < FIELD_COUNT; each++)
        put(state, "value", field_name(each), model_value(example, interrupted->word[each]));
    return state;
}

typedef struct {
    term_store *store;
    const node *element;
    char *bad; /* the first item that is missing or malformed */
} loading;

static term number(loading *input, const char *name, const char *text)
{
    guint64 value = 0;
    const bool valid = text && g_str_has_prefix(text, "0x") &&
                       g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, &value, NULL);
    if (!valid && !input->bad)
        input->bad = g_strdup(name);
    return term_constant(input->store, 64, value);
}

/* Without `usual` the item is required. */
static term take(loading *input, const char *tag, const char *key, term usual)
{
    const node *item = node_find(input->element, tag, "name", key);
    return !item && usual ? usual : number(input, key, item ? item->text : NULL);
}

static void load_machine(loading *input, machine *cpu)
{
    machine_facts facts = machine_defaults();
    const term star = number(input, "star", node_get(input->element, "star"));
    facts.star = star->value;
    facts.sysenter_cs = take(input, "live", "sysenter-cs", term_like(star, facts.sysenter_cs))->value;
    facts.widths = node_has(input->element, "va-bits", "57") ? VA_BITS_57 : VA_BITS_48;
    facts.any_gdt = true;
    *cpu = machine_new(input->store, &facts, NULL);
    cpu->amd = term_truth(input->store, node_has(input->element, "vendor", "amd"));
    cpu->cached_ss_usable = term_bit(take(input, "live", "cached-ss-usable", term_like(star, 1)), 0);
    cpu->other_code = take(input, "live", "cs-descriptor", NULL);
    cpu->other_stack = take(input, "live", "ss-descriptor", NULL);
    cpu->stray_code = take(input, "live", "popped-cs-descriptor", cpu->other_code);
    cpu->stray_stack = take(input, "live", "popped-ss-descriptor", cpu->other_stack);
}

static void load_return_pair(loading *input, return_pair *leaving)
{
    const term zero = term_constant(input->store, 64, 0);
    for (field each = 0; each < FIELD_COUNT; each++) {
        g_autofree char *popped = g_strconcat("popped-", field_name(each), NULL);
        const term saved = take(input, "value", field_name(each), NULL);
        leaving->reference.word[each] = saved;
        leaving->live.word[each] = take(input, "live", field_name(each), saved);
        leaving->popped.word[each] = take(input, "live", popped, saved);
    }
    leaving->clobbers = (field_set)take(input, "live", "clobbers", zero)->value;
    if (leaving->instruction == EXIT_SYSEXITQ && take(input, "live", "rex-w", zero) == zero)
        leaving->instruction = EXIT_SYSEXITL;
}

bool counterexample_load(term_store *store, const node *element, machine *cpu, return_pair *leaving,
                         GError **error)
{
    *leaving = (return_pair){0};
    while (!node_has(element, "instruction", exit_name(leaving->instruction))) {
        if (leaving->instruction++ == EXIT_IRETQ)
            return fail(error, "a <%s> names no exit instruction", element->name);
    }
    loading input = {store, element, NULL};
    load_machine(&input, cpu);
    load_return_pair(&input, leaving);
    g_autofree char *bad = input.bad;
    return !bad || fail(error, "a <%s> lacks a hexadecimal value for %s", element->name, bad);
}
