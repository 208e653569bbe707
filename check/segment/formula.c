#include "check/segment/formula.h"

#include "exec/memory/memory.h"

#include <string.h>

enum { DEFINITION_DEPTH = 16 };

typedef struct {
    const plan *course;
    term_store *store;
    trial *run; /* NULL where only the image is known */
    state *now;
    expression_scope scope;
    unsigned depth;
    bool loaded_blindly;
} meaning;

static term evaluate(meaning *context, const formula *given, GError **error)
{
    for (guint i = 0; i < given->choices->len; i++) {
        const bool is_last = i + 1 == given->choices->len;
        term value = expression_value(given->choices->pdata[i], &context->scope, is_last ? error : NULL);
        if (value)
            return value;
    }
    return NULL;
}

static term of_state(const meaning *context, const char *name)
{
    const trial *run = context->run;
    const state *now = context->now;
    const struct {
        const char *name;
        term value;
    } known[] = {
        {"gs", run->kernel_gs},
        {"user_gs", run->user_gs},
        {"stack", run->stack},
        {"frame", now ? now->anchor : NULL},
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

static term of_feature(meaning *context, const named_value *line, GError **error)
{
    patch_switch selector = {.is_feature = true};
    if (!names_number(context->course, line->value, &selector.number, error))
        return NULL;
    return term_from_truth(trial_switch(context->run, &selector, false), 64);
}

static term lookup(void *opaque, const char *name, GError **error)
{
    meaning *context = opaque;
    const profile *rules = context->course->rules;
    term value = context->run ? of_state(context, name) : NULL;
    if (value)
        return value;
    const named_value *line = profile_find(rules->defines, name);
    if (line)
        return of_definition(context, line, error);
    if (context->run && (line = profile_find(rules->features, name)))
        return of_feature(context, line, error);
    uint64_t number;
    if (of_image(context->course->kernel, name, &number))
        return term_constant(context->store, 64, number);
    fail(error,
         "`%s` means nothing here, and %s has no such symbol or member; --map supplies symbols that an image "
         "lacks",
         name, image_path(context->course->kernel));
    return NULL;
}

static term load(void *opaque, term address)
{
    meaning *context = opaque;
    context->loaded_blindly |= !context->now;
    return context->now ? memory_load(context->run->space, context->now, address, 8) : address;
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

bool names_number(const plan *course, const formula *given, uint64_t *number, GError **error)
{
    g_autoptr(term_store) store = term_store_new();
    const machine cpu = machine_new(store, &course->facts, NULL);
    term value = evaluate_line(&(meaning){.course = course, .store = store}, &cpu, NULL, given, error);
    if (!value)
        return false;
    *number = value->value;
    return term_is_constant(value) ||
           ini_fail(given->setting, error, "%s must be a constant", given->setting->key);
}

term names_value(trial *run, const heading *head, const formula *given, state *now, const frame *fields)
{
    const bool is_quiet = run->error || (head && head->optional == CHOICE_YES);
    meaning context = {.course = run->course, .store = run->store, .run = run, .now = now};
    return evaluate_line(&context, &run->cpu, fields, given, is_quiet ? NULL : &run->error);
}

term names_truth(trial *run, const heading *head, const formula *given, state *now, const frame *fields)
{
    term value = names_value(run, head, given, now, fields);
    return value ? term_not(term_is(value, 0)) : NULL;
}

const char *names_of_switch(const plan *course, arena *pool, const patch_switch *selector)
{
    const char *name = selector->is_feature
                           ? g_hash_table_lookup(course->feature_names, GSIZE_TO_POINTER(selector->number))
                           : NULL;
    if (name)
        return name;
    if (!selector->is_feature)
        return selector->name ? selector->name : arena_printf(pool, "branch_%" PRIx64, selector->number);
    if (selector->name)
        return arena_adopt(pool, g_ascii_strup(selector->name, -1), g_free);
    return arena_printf(pool, "FEATURE_%" PRIu64 "_%" PRIu64, selector->number / 32, selector->number % 32);
}
