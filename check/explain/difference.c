#include "check/explain/difference.h"

#include "base/arena.h"
#include "spec/x86/ordinary.h"

typedef struct {
    arena *pool;
    node *element;
    model *example;
} writer;

static const char *word_text(const writer *out, term word, bool is_flags)
{
    const uint64_t value = model_value(out->example, word);
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned bit = FLAG_ID + 1; is_flags && bit-- > 0;) {
        if (flag_name(bit) && (value & FLAG_MASK(bit)))
            g_string_append_printf(names, " %s", flag_name(bit));
    }
    return names->len ? arena_printf(out->pool, "0x%" PRIx64 " (%s)", value, names->str + 1)
                      : arena_printf(out->pool, "0x%" PRIx64, value);
}

/* Names each unusual word once: a register that still mirrors RIP or RFLAGS goes with it. */
static void list_unusual_words(const writer *out, const machine *cpu, const return_pair *leaving,
                               GString *text)
{
    const frame ordinary = ordinary_example(cpu, leaving->instruction);
    const term *word = leaving->reference.word;
    field_set named = 0;
    for (field step = 0; step < FIELD_COUNT; step++) {
        const field each = (step + FIELD_RIP) % FIELD_COUNT;
        const uint64_t value = model_value(out->example, word[each]);
        if ((named & FIELD_BIT(each)) || value == model_value(out->example, ordinary.word[each]))
            continue;
        g_string_append_printf(text, ", %s", field_name(each));
        for (field mirror = 0; mirror < (field)REGISTER_COUNT; mirror++) {
            if (ordinary_carries(leaving->instruction, mirror) == each &&
                model_value(out->example, word[mirror]) == value) {
                g_string_append_printf(text, " = %s", field_name(mirror));
                named |= FIELD_BIT(mirror);
            }
        }
        g_string_append_printf(text, " = %s", word_text(out, word[each], each == FIELD_RFLAGS));
    }
}

static void summarise(const writer *out, const machine *cpu, const return_pair *leaving)
{
    g_autoptr(GString) text = g_string_new(NULL);
    list_unusual_words(out, cpu, leaving, text);
    if (leaving->instruction == EXIT_IRETQ &&
        (model_value(out->example, leaving->live.word[FIELD_RFLAGS]) & FLAG_MASK(FLAG_NT)))
        g_string_append(text, ", NT is set in the kernel's live flags");
    if (!model_value(out->example, cpu->cached_ss_usable))
        g_string_append(text, ", the cached SS is unusable");
    node_add_text(out->element, "summary", "ordinary%s%s", text->len ? ", but" : "",
                  text->str + (text->len > 0));
}

static void add_row(const writer *out, const char *what, const char *actual, const char *reference)
{
    if (g_str_equal(actual, reference))
        return;
    node *row = node_add(out->element, "difference");
    node_set(row, "what", what);
    node_set(row, "actual", actual);
    node_set(row, "reference", reference);
}

static const char *fault_text(const writer *out, const outcome *result, exit_instruction instruction)
{
    static const char *const NAMES[] = {[VECTOR_NP] = "#NP", [VECTOR_SS] = "#SS", [VECTOR_GP] = "#GP"};
    if (!model_value(out->example, result->faults))
        return model_value(out->example, result->fetch_faults) ? "#GP(0) in ring 3" : "none";
    const uint64_t vector = model_value(out->example, result->vector);
    if (vector == VECTOR_UD)
        return "#UD in ring 0";
    const char *stack = instruction == EXIT_IRETQ ? ", kernel RSP" : ", user RSP";
    return arena_printf(out->pool, "%s(%#" PRIx64 ") in ring 0%s", NAMES[vector],
                        model_value(out->example, result->error_code),
                        exit_is_sysexit(instruction) ? "" : stack);
}

static const char *mode_text(const writer *out, const outcome *result)
{
    if (model_value(out->example, result->long_mode))
        return "64-bit";
    return arena_printf(out->pool, "%s-bit%s", model_value(out->example, result->default_32) ? "32" : "16",
                        model_value(out->example, result->flat) ? "" : ", not flat");
}

static const char *trap_text(const writer *out, const outcome *result)
{
    if (model_value(out->example, result->traps_first))
        return "before the first instruction";
    const bool stepping = model_value(out->example, result->state.word[FIELD_RFLAGS]) & FLAG_MASK(FLAG_TF);
    return stepping ? "after one instruction" : "none";
}

static void compare(const writer *out, const machine *cpu, const return_pair *leaving)
{
    const outcome actual = return_pair_exit_outcome(cpu, leaving);
    const outcome reference = return_pair_reference_outcome(cpu, leaving);
    const bool ours = model_value(out->example, actual.faults),
               theirs = model_value(out->example, reference.faults);
    add_row(out, "fault", fault_text(out, &actual, leaving->instruction),
            fault_text(out, &reference, EXIT_IRETQ));
    if (ours != theirs || (ours && leaving->instruction != EXIT_IRETQ))
        return;
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (!model_value(out->example, return_pair_field_agrees(leaving, &actual, &reference, each)))
            add_row(out, field_name(each), word_text(out, actual.state.word[each], each == FIELD_RFLAGS),
                    word_text(out, reference.state.word[each], each == FIELD_RFLAGS));
    }
    if (ours)
        return;
    add_row(out, "mode", mode_text(out, &actual), mode_text(out, &reference));
    add_row(out, "cached ss", model_value(out->example, actual.stack_usable) ? "usable" : "unusable",
            "usable");
    add_row(out, "debug trap", trap_text(out, &actual), trap_text(out, &reference));
}

void difference_record(node *element, const machine *cpu, const return_pair *leaving, model *example)
{
    g_autoptr(arena) pool = arena_new();
    const writer out = {pool, element, example};
    summarise(&out, cpu, leaving);
    compare(&out, cpu, leaving);
}

void difference_record_entry(node *element, const frame *interrupted, bool from_kernel, model *example)
{
    g_autoptr(arena) pool = arena_new();
    const writer out = {pool, element, example};
    node_add_text(element, "summary", "of %s code, with rflags = %s", from_kernel ? "kernel" : "user",
                  word_text(&out, interrupted->word[FIELD_RFLAGS], true));
}
