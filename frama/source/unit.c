#include "frama/source/unit.h"

#include "base/data.h"
#include "frama/source/acsl.h"
#include "frama/source/pattern.h"

#include <string.h>

void unit_stop(unit *part, const item *where, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *stop = where ? arena_printf(part->pool, "%s:%u: %s", where->file,
                                      where->line + (at ? source_count_lines(where->text, at) : 0), cause)
                       : arena_printf(part->pool, "%s", cause);
    if (!g_ptr_array_find_with_equal_func(part->stops, stop, g_str_equal, NULL))
        g_ptr_array_add(part->stops, stop);
}

bool unit_proves(const unit *part, const char *name)
{
    for (const proved_function *each = part->goal->functions; each->name; each++)
        if (g_str_equal(each->name, name))
            return true;
    return false;
}

const item *unit_function(const unit *part, const char *name)
{
    for (unsigned i = 0; i < part->expanded->len; i++) {
        const item *each = part->expanded->pdata[i];
        if (each->kind == ITEM_FUNCTION && g_str_equal(each->name, name))
            return each;
    }
    return NULL;
}

bool unit_needs(const unit *part, const item *declaration)
{
    const GPtrArray *names = source_identifiers(part->pool, declaration->text);
    for (unsigned i = 0; i < names->len; i++) {
        const item *ours = g_hash_table_lookup(part->model, names->pdata[i]);
        if (unit_function(part, names->pdata[i]) || (ours && ours->kind == ITEM_DECLARATION))
            return true;
    }
    return false;
}

static const char *model_file(const unit *part, const char *name, GError **error)
{
    g_autofree char *path =
        data_path(arena_printf(part->pool, "frama/model/%s/%s", part->code->plan->name, name), error);
    return path ? source_load(part->pool, path, error) : NULL;
}

static bool add_model(unit *part, const char **text, const char *name, GError **error)
{
    const char *more = name ? model_file(part, name, error) : "";
    if (!more)
        return false;
    const GPtrArray *items = source_parse(part->pool, name, more);
    for (unsigned i = 0; i < items->len; i++) {
        item *each = items->pdata[i];
        if (!unit_proves(part, each->name))
            g_hash_table_insert(part->model, (char *)each->name, each);
    }
    *text = arena_printf(part->pool, "%s%s", *text, more);
    return true;
}

static bool read_model(unit *part, GError **error)
{
    const proof *goal = part->goal;
    if (goal->policy) {
        part->rules = policy_read_shipped(part->pool, goal->policy, error);
        part->contracts = part->rules ? acsl_policy(part->pool, part->rules, error) : NULL;
        if (!part->contracts)
            return false;
    }
    for (const char *const *name = goal->contracts; *name; name++)
        if (!add_model(part, &part->contracts, *name, error))
            return false;
    const char *constants = goal->constants ? model_file(part, goal->constants, error) : "";
    if (!constants)
        return false;
    part->constants = source_parse(part->pool, goal->constants, constants);
    return add_model(part, &part->macros, "macros.h", error) &&
           add_model(part, &part->prelude, "../common.h", error) &&
           add_model(part, &part->prelude, part->code->plan->types, error);
}

/* The contracts declare every function without `static`, and supply each loop's annotation. */
static const char *function_text(const unit *part, const item *function)
{
    const char *text = pattern_replace(part->pool, "^([^{]*?)\\bstatic\\b", function->text, "\\1");
    return pattern_replace(part->pool, UNIT_LOOP, text, "/*@ EXITPROOF_LOOP */ \\0");
}

/* WP gives all unnamed bit-fields one name, and Why3 then fails on every goal. They are only padding. */
static const char *type_text(const unit *part, const item *type)
{
    return pattern_replace(part->pool, ",\\s*:\\s*\\d+|\\s+", type->text, " ");
}

static void assemble(unit *part)
{
    g_autoptr(GString) types = g_string_new(NULL);
    g_autoptr(GString) functions = g_string_new(NULL);
    g_autoptr(GString) inlined = g_string_new(NULL);
    for (unsigned i = 0; i < part->expanded->len; i++) {
        const item *each = part->expanded->pdata[i];
        if (each->kind == ITEM_TYPE) {
            g_string_append_printf(types, "%s\n", type_text(part, each));
            continue;
        }
        if (each->kind == ITEM_DECLARATION && !unit_needs(part, each))
            continue;
        g_string_append_printf(functions, "#line 1 \"%s\"\n%s\n", each->name, function_text(part, each));
        if (each->kind == ITEM_FUNCTION && !unit_proves(part, each->name))
            g_string_append_printf(inlined, "%s%s", inlined->len > 0 ? "," : "", each->name);
    }
    const GPtrArray *switches = pattern_matches(part->pool, "\\b(exitproof_switch_\\w+)", functions->str);
    for (unsigned i = 0; i < switches->len; i++)
        g_string_append_printf(types, "extern const int %s;\n", (const char *)switches->pdata[i]);
    part->text =
        arena_printf(part->pool, "%s%s%s%s", part->prelude, types->str, part->contracts, functions->str);
    part->inlined = arena_printf(part->pool, "%s", inlined->str);
}

unit *unit_make(arena *pool, const tree *code, const proof *goal, GError **error)
{
    unit *part = ARENA_NEW(pool, unit, 1);
    *part = (unit){.pool = pool, .code = code, .goal = goal, .macros = "", .prelude = "", .contracts = ""};
    part->model = arena_table(pool, g_str_hash, g_str_equal);
    part->followed = arena_table(pool, g_str_hash, g_str_equal);
    part->cut = arena_pointers(pool);
    part->trusted = arena_pointers(pool);
    part->expanded = arena_pointers(pool);
    part->stops = arena_pointers(pool);
    if (!read_model(part, error))
        return NULL;
    unit_screen(part);
    unit_cut(part);
    if (part->stops->len == 0 && !unit_expand(part, error))
        return NULL;
    if (part->stops->len == 0)
        unit_guard(part);
    if (part->stops->len == 0)
        assemble(part);
    return part;
}
