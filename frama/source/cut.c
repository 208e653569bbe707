/* Follows names from the functions to be proved. Each leads to the model, which is then trusted, or to every
 * definition that the code has for it, with the conditionals around them. */
#include "frama/source/pattern.h"
#include "frama/source/unit.h"

#include <string.h>

typedef struct {
    unit *part;
    const GPtrArray *items;
    GHashTable *definitions; /* an array of item for each name */
    GHashTable *watched;
    GHashTable *chosen; /* items; a conditional's #if stands for all its lines */
    bool declaring;     /* what remains are declarations, whose functions are not called by being named */
} cutter;

static void follow(cutter *knife, const char *name);

static const GPtrArray *definitions_of(const cutter *knife, const char *name)
{
    const GPtrArray *found = g_hash_table_lookup(knife->definitions, name);
    return found ? found : arena_pointers(knife->part->pool);
}

static void define(cutter *knife, const char *name, item *definition)
{
    if (!g_hash_table_contains(knife->definitions, name))
        g_hash_table_insert(knife->definitions, (char *)name, arena_pointers(knife->part->pool));
    g_ptr_array_add(g_hash_table_lookup(knife->definitions, name), definition);
}

static void index_item(cutter *knife, item *each)
{
    if (each->kind != ITEM_MACRO && each->kind != ITEM_FUNCTION && each->kind != ITEM_TYPE)
        return;
    define(knife, each->name, each);
    if (!g_str_has_prefix(each->text, "enum"))
        return;
    const GPtrArray *constants = pattern_matches(knife->part->pool, "[{,]\\s*(\\w+)", each->text);
    for (unsigned i = 0; i < constants->len; i++)
        define(knife, constants->pdata[i], each);
}

static void follow_text(cutter *knife, const char *text)
{
    const GPtrArray *names = source_identifiers(knife->part->pool, text);
    for (unsigned i = 0; i < names->len; i++)
        follow(knife, names->pdata[i]);
}

static bool is_configured(const cutter *knife, const char *symbol)
{
    const suite *plan = knife->part->code->plan;
    return g_str_equal(symbol, "defined") || settings_decide(knife->part->code->config, symbol) ||
           g_strv_contains(plan->defined, symbol) || g_strv_contains(plan->undefined, symbol) ||
           g_hash_table_contains(knife->definitions, symbol);
}

/* A branch that depends on an unknown symbol may be the one that is compiled, and would go unseen. */
static void check_conditions(cutter *knife, const item *holder)
{
    arena *pool = knife->part->pool;
    const GPtrArray *lines = pattern_matches(pool, "(#[\\s\\\\]*(?:el)?if(?:\\\\\\n|[^\\n])*)", holder->text);
    for (unsigned i = 0; i < lines->len; i++) {
        const GPtrArray *symbols = source_identifiers(pool, lines->pdata[i]);
        for (unsigned k = 1; k < symbols->len; k++) {
            const char *symbol = symbols->pdata[k];
            if (!is_configured(knife, symbol))
                unit_stop(knife->part, holder, strstr(holder->text, lines->pdata[i]),
                          "what is compiled depends on %s, whose setting is not known%s", symbol,
                          knife->part->code->plan->configurable && g_str_has_prefix(symbol, "CONFIG_")
                              ? "; give the kernel's .config with --config"
                              : "");
        }
    }
}

static void choose_conditional(cutter *knife, const item *opening)
{
    if (!opening || !g_hash_table_add(knife->chosen, (item *)opening))
        return;
    choose_conditional(knife, opening->within);
    for (unsigned i = 0; i < knife->items->len; i++) {
        const item *line = knife->items->pdata[i];
        if (line->group == opening) {
            check_conditions(knife, line);
            follow_text(knife, line->text);
        }
    }
}

static void choose(cutter *knife, const item *definition)
{
    if (!g_hash_table_add(knife->chosen, (item *)definition))
        return;
    const char *directive = pattern_find("#\\s*+(?!if|el|endif)", definition->text);
    if (definition->kind != ITEM_MACRO && directive)
        unit_stop(knife->part, definition, directive, "%s holds a directive that is no conditional",
                  definition->name);
    if (definition->kind != ITEM_MACRO)
        check_conditions(knife, definition);
    choose_conditional(knife, definition->within);
    follow_text(knife, definition->text);
}

/* Looks through a trusted callee, and whatever of its callees is in view, for what its contract rules out. */
static void watch(cutter *knife, const char *callee, const item *definition)
{
    if (definition->kind == ITEM_TYPE || !g_hash_table_add(knife->watched, (item *)definition))
        return;
    const char *at = pattern_find(knife->part->goal->watch, definition->text);
    if (at)
        unit_stop(knife->part, definition, at, "this seems to break the contract under which %s is trusted",
                  callee);
    const GPtrArray *names = source_identifiers(knife->part->pool, definition->text);
    for (unsigned i = 0; i < names->len; i++) {
        const GPtrArray *found = definitions_of(knife, names->pdata[i]);
        for (unsigned k = 0; k < found->len; k++)
            watch(knife, callee, found->pdata[k]);
    }
}

static const char *pin_of(const suite *plan, const char *name)
{
    const pinned_definition *pin = plan->pins;
    while (pin->name && !g_str_equal(pin->name, name))
        pin++;
    return pin->pattern;
}

static void check_replaced(cutter *knife, const item *ours, const item *theirs)
{
    unit *part = knife->part;
    const char *squeezed = pattern_replace(part->pool, "\\s+|\\\\\\n", theirs->text, "");
    const char *pin = pin_of(part->code->plan, ours->name);
    if (ours->kind == ITEM_DECLARATION && theirs->kind == ITEM_FUNCTION) {
        if (part->code->plan->includes)
            unit_stop(part, theirs, NULL,
                      "%s is trusted, so this definition would go unproved; move it to another file",
                      ours->name);
        else if (part->goal->watch)
            watch(knife, ours->name, theirs);
        return;
    }
    const bool names_itself =
        g_str_equal(squeezed, arena_printf(part->pool, "#define%s%s", ours->name, ours->name));
    if (!names_itself && !(pin && pattern_find(pin, squeezed)))
        unit_stop(part, theirs, NULL, "%s is not defined as the proof's model of it expects", ours->name);
}

static void follow(cutter *knife, const char *name)
{
    if (!g_hash_table_add(knife->part->followed, (char *)name))
        return;
    item *ours = g_hash_table_lookup(knife->part->model, name);
    const GPtrArray *theirs = definitions_of(knife, name);
    for (unsigned i = 0; i < theirs->len; i++) {
        if (ours)
            check_replaced(knife, ours, theirs->pdata[i]);
        else if (!knife->declaring || ((const item *)theirs->pdata[i])->kind != ITEM_FUNCTION)
            choose(knife, theirs->pdata[i]);
    }
    if (ours && ours->comment)
        g_ptr_array_add(knife->part->trusted, ours);
    if (ours && ours->kind == ITEM_MACRO)
        follow_text(knife, ours->text);
}

/* A prototype can rename a function, or let the compiler move or drop its calls. A macro may hide which. */
static bool may_declare_callee(const cutter *knife, const item *declaration)
{
    if (knife->part->code->plan->includes)
        return true;
    const GPtrArray *names = pattern_matches(knife->part->pool, "(\\w+)[\\s)]*\\(", declaration->text);
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const item *ours = g_hash_table_lookup(knife->part->model, name);
        if (g_hash_table_contains(knife->part->followed, name) &&
            (ours ? ours->kind == ITEM_DECLARATION : tree_function(knife->part->code, name) != NULL))
            return true;
    }
    return false;
}

void unit_cut(unit *part)
{
    arena *pool = part->pool;
    GPtrArray *items = tree_items(pool, part->code, part->goal);
    g_ptr_array_extend(items, part->constants, NULL, NULL);
    cutter knife = {
        .part = part,
        .items = items,
        .definitions = arena_table(pool, g_str_hash, g_str_equal),
        .watched = arena_table(pool, NULL, NULL),
        .chosen = arena_table(pool, NULL, NULL),
    };
    for (unsigned i = 0; i < items->len; i++)
        index_item(&knife, items->pdata[i]);
    for (const proved_function *each = part->goal->functions; each->name; each++)
        follow(&knife, each->name);
    for (unsigned i = 0; i < part->constants->len; i++)
        choose(&knife, part->constants->pdata[i]);
    knife.declaring = true;
    for (unsigned i = 0; i < items->len; i++) {
        const item *each = items->pdata[i];
        if (each->kind == ITEM_DECLARATION && may_declare_callee(&knife, each))
            choose(&knife, each);
    }
    for (unsigned i = 0; i < items->len; i++) {
        item *each = items->pdata[i];
        if (g_hash_table_contains(knife.chosen, each->kind == ITEM_CONDITIONAL ? each->group : each))
            g_ptr_array_add(part->cut, each);
    }
}
