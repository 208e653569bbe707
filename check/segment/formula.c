#include "check/segment/formula.h"

#include "exec/memory/memory.h"
#include "image/patch/patch.h"
#include "smt/term/rewrite.h"

#include <string.h>

enum { DEFINITION_DEPTH = 16 };

const heading FORMULA_MAY_WAIT = {.optional = CHOICE_YES};

typedef struct {
    const check_target *target;
    term_store *store;
    segment *seg; /* NULL where only the image is known */
    state *now;
    expression_scope scope;
    unsigned depth;
    bool loaded_blindly;
} meaning;

static term evaluate(meaning *context, const formula *given, GError **error)
{
    for (unsigned i = 0; i < given->choices.count; i++) {
        const bool is_last = i + 1 == given->choices.count;
        term value = expression_value(given->choices.at[i], &context->scope, is_last ? error : NULL);
        if (value)
            return value;
    }
    return NULL;
}

static term of_state(const meaning *context, const char *name)
{
    const segment *seg = context->seg;
    const state *now = context->now;
    const struct {
        const char *name;
        term value;
    } known[] = {
        {"gs", seg->kernel_gs},
        {"user_gs", seg->user_gs},
        {"stack", seg->stack},
        {"trap_gate", segment_word(seg, seg->entry->gate && seg->entry->gate->through.type == GATE_TRAP)},
        {"frame", now ? now->frame_base : NULL},
        {"cr3", now ? now->word[CPU_CR3] : NULL},
        {"kernel_cr3", now ? now->word[GHOST_KERNEL_CR3] : NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_ascii_strcasecmp(name, known[i].name) == 0)
            return known[i].value;
    }
    field which;
    return now && field_parse(name, &which) && which < FIELD_RIP ? now->word[which] : NULL;
}

static bool of_image(const image *kernel, const char *name, uint64_t *value)
{
    const char *version = image_version(kernel);
    if (version && strcmp(name, "VERSION") == 0) {
        char *rest;
        *value = g_ascii_strtoull(version, &rest, 10) * 100;
        *value += *rest == '.' ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
        return true;
    }
    if (g_str_has_prefix(name, "has.")) {
        *value = image_symbol_named(kernel, name + strlen("has.")) != NULL;
        return true;
    }
    if (g_str_has_prefix(name, "feature."))
        return patch_feature_named(kernel, name + strlen("feature."), value);
    if (g_str_has_prefix(name, "offset."))
        return image_member_offset(kernel, name + strlen("offset."), value);
    const image_symbol *symbol = image_symbol_named(kernel, name);
    *value = symbol ? symbol->address : 0;
    return symbol;
}

static term of_definition(meaning *context, const named_value *line, GError **error)
{
    if (context->depth == DEFINITION_DEPTH) {
        fail(error, "%s is defined in terms of itself", line->head.id);
        return NULL;
    }
    context->depth++;
    term value = evaluate(context, line->value, error);
    context->depth--;
    return value;
}

static term of_feature(meaning *context, const named_value *line)
{
    const patch_switch selector = {.is_feature = true,
                                   .number = target_feature_number(context->target, line)};
    return term_from_truth(segment_switch(context->seg, &selector, false), 64);
}

static term lookup(void *opaque, const char *name, GError **error)
{
    meaning *context = opaque;
    const profile *rules = context->target->rules;
    term value = context->seg ? of_state(context, name) : NULL;
    if (value && context->seg->entry->cut_layout && g_ascii_strcasecmp(name, "stack") == 0 &&
        !context->seg->error)
        fail(&context->seg->error, "a cut point does not know the stack that the entry began on");
    if (value)
        return value;
    const named_value *line = profile_find(rules->defines, name);
    if (line)
        return of_definition(context, line, error);
    if (context->seg && (line = profile_find(rules->features, name)))
        return of_feature(context, line);
    uint64_t number;
    if (of_image(context->target->kernel, name, &number))
        return term_constant(context->store, 64, number);
    fail(error,
         "`%s` means nothing here, and %s has no such symbol or member; --map supplies symbols that an image "
         "lacks",
         name, image_path(context->target->kernel));
    return NULL;
}

static term load(void *opaque, term address)
{
    meaning *context = opaque;
    context->loaded_blindly |= !context->now;
    return context->now ? memory_load(context->seg->space, context->now, address, 8) : address;
}

static term evaluate_line(meaning *context, const machine *cpu, const frame *fields, const formula *given,
                          GError **error)
{
    g_autoptr(GError) cause = NULL;
    context->scope = (expression_scope){cpu, fields, lookup, load, context};
    term value = evaluate(context, given, &cause);
    if (value && !context->loaded_blindly)
        return value;
    ini_fail(given->setting, error, "%s", cause ? cause->message : "memory cannot be read here");
    return NULL;
}

bool formula_number(const check_target *target, const formula *given, uint64_t *number, GError **error)
{
    g_autoptr(term_store) store = term_store_new();
    const machine cpu = machine_new(store, &target->facts, NULL);
    term value = evaluate_line(&(meaning){.target = target, .store = store}, &cpu, NULL, given, error);
    if (!value)
        return false;
    *number = value->value;
    return term_is_constant(value) ||
           ini_fail(given->setting, error, "%s must be a constant", given->setting->key);
}

term formula_value(segment *seg, const heading *head, const formula *given, state *now, const frame *fields)
{
    const bool is_quiet = seg->error || (head && head->optional == CHOICE_YES);
    meaning context = {.target = seg->target, .store = seg->store, .seg = seg, .now = now};
    return evaluate_line(&context, &seg->cpu, fields, given, is_quiet ? NULL : &seg->error);
}

term formula_holds(segment *seg, const heading *head, const formula *given, state *now, const frame *fields)
{
    term value = formula_value(seg, head, given, now, fields);
    return value ? term_not(term_is(value, 0)) : NULL;
}

void formula_assume(segment *seg, term path, const frame *fields)
{
    EACH(stated, seg->target->rules->assumptions) {
        if (stated->at_entry == CHOICE_YES && seg->initial)
            continue;
        if (stated->from || (seg->entry->from_kernel && (!stated->entries || !seg->entry->rule.from)) ||
            !segment_applies(seg, stated->entries))
            continue;
        term holds = formula_holds(seg, &stated->head, stated->value, NULL, fields);
        if (holds && !term_is_true(holds)) {
            seg->facts = term_and(seg->facts, term_implies(path, holds));
            segment_rely_on(seg, &stated->head);
        }
    }
}

void formula_assume_of_load(segment *seg, state *now, term loaded)
{
    if (seg->entry->interrupts && !now->frame_base) /* They speak of where C code runs. */
        return;
    if (entry_is_fragment(seg->entry))
        return;
    EACH(stated, seg->target->rules->assumptions) {
        if (!(stated->from & (seg->entry->from_kernel ? FROM_KERNEL : FROM_USER)) ||
            !segment_applies(seg, stated->entries))
            continue;
        term word = term_only_variable(loaded);
        term holds = word && g_str_equal(word->name, "memory")
                         ? formula_holds(seg, &stated->head, stated->value, state_copy(seg->space, now), NULL)
                         : NULL;
        if (holds && term_only_variable(holds) == word) {
            segment_assume(seg, holds);
            segment_rely_on(seg, &stated->head);
        }
    }
}
