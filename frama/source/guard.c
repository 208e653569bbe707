/* Stops a unit whose expanded text holds something about which WP would prove too much. */
#include "frama/source/pattern.h"
#include "frama/source/unit.h"

#include <string.h>

#define UNION "\\bunion[\\w\\s]*(\\{(?:[^{}]++|(?1))*+\\})"

static const struct {
    const char *pattern, *what;
} HAZARDS[] = {
    {"\\b(__)?asm(__)?\\b", "inline assembly, whose effects Frama-C does not know"},
    {"\\b(__attribute(__)?|_Noreturn)\\b|\\[\\s*\\[|#", "an attribute or pragma, which Frama-C would ignore"},
    {"\\bunion\\b", "a union, whose members WP takes to be separate"},
    {"\\b(\\w+)\\s*:.*\\bgoto\\s+\\1\\b", "a backward goto, which makes a loop without an invariant"},
    {"\\bstruct\\b[\\w\\s]*\\{", "the definition of a struct, which may have bit-fields"},
    /* A unary & before a member or an element, other than those that the model's own macros make. */
    {"([^\\w\\s)\\]&]|\\*\\s*\\)|\\breturn)\\s*\\K&(?!&|exitproof_task|\\(\\w+\\)->frame\\))"
     "[\\s(*&]*[A-Za-z_]\\w*[\\s)]*(->|\\.|\\[)",
     "the address of a member, through which WP would miss a write to another"},
};

static const char *const KEYWORDS[] = {
    "if",  "for",     "while",    "switch",       "return",        "else",
    "do",  "sizeof",  "typeof",   "case",         "void",          "__typeof__",
    "asm", "__asm__", "volatile", "__volatile__", "__attribute__", "__builtin_offsetof",
    NULL};

static void check_definitions(unit *part)
{
    for (const proved_function *each = part->goal->functions; each->name; each++)
        if (!unit_function(part, each->name))
            unit_stop(part, NULL, NULL, "%s is defined in none of the files where it is looked for",
                      each->name);
    for (unsigned i = 0; i < part->expanded->len; i++) {
        const item *each = part->expanded->pdata[i];
        const item *first = unit_function(part, each->name);
        if (each->kind == ITEM_FUNCTION && first != each)
            unit_stop(part, each, NULL, "%s is defined a second time, after %s:%u", each->name, first->file,
                      first->line);
    }
}

static const char *find_word(const unit *part, const char *before, const char *word, const item *function)
{
    return pattern_find(arena_printf(part->pool, "%s\\b%s\\b", before, word), function->text);
}

/* Frama-C would give such a callee a contract that says it does almost nothing. */
static void check_callees(unit *part, const item *function)
{
    const GPtrArray *callees = pattern_matches(part->pool, "\\b([A-Za-z_]\\w*)\\s*\\(", function->text);
    for (unsigned i = 0; i < callees->len; i++) {
        const char *name = callees->pdata[i];
        if (!g_strv_contains(KEYWORDS, name) && !unit_function(part, name) &&
            !g_hash_table_contains(part->model, name))
            unit_stop(part, function, find_word(part, "", name, function),
                      "%s calls %s, which has no contract", function->name, name);
    }
}

/* WP does not see that a store to one member of a union changes the others, so only CS and SS may be used. */
static void check_union(unit *part, const item *function, const char *body)
{
    const GPtrArray *members =
        pattern_matches(part->pool, "(\\w+)\\s*(?:\\[[^]]*\\]\\s*|:\\s*\\d+\\s*)?[;,]", body);
    unsigned selectors = 0;
    for (unsigned i = 0; i < members->len; i++) {
        const char *name = members->pdata[i];
        const char *at = find_word(part, "(->|\\.)\\s*", name, function);
        if ((g_str_equal(name, "cs") || g_str_equal(name, "ss")) && selectors++ == 0)
            continue;
        if (at)
            unit_stop(part, function, at, "%s uses %s, which shares a union with other members",
                      function->name, name);
    }
}

static void check_unions(unit *part, const item *function)
{
    for (unsigned i = 0; i < part->expanded->len; i++) {
        const item *type = part->expanded->pdata[i];
        const GPtrArray *bodies = pattern_matches(part->pool, UNION, type->text);
        for (unsigned k = 0; type->kind == ITEM_TYPE && k < bodies->len; k++)
            check_union(part, function, bodies->pdata[k]);
    }
}

/* Nothing can then reach the struct's members without being stopped by check_union. */
static bool is_only_in_unions(const unit *part, const item *type)
{
    const char *tag = arena_printf(part->pool, "\\b%s\\b", type->name);
    if (!pattern_find("^struct\\s+\\w+\\s*\\{[^{}]*\\}\\s*;$", type->text))
        return false;
    for (unsigned i = 0; i < part->expanded->len; i++) {
        const item *each = part->expanded->pdata[i];
        if (each != type && pattern_find(tag, pattern_replace(part->pool, UNION, each->text, "")))
            return false;
    }
    return true;
}

static void check_bit_fields(unit *part, const item *function)
{
    for (unsigned i = 0; i < part->expanded->len; i++) {
        const item *type = part->expanded->pdata[i];
        if (type->kind != ITEM_TYPE || !strchr(type->text, ':') || is_only_in_unions(part, type))
            continue;
        const GPtrArray *fields = pattern_matches(part->pool, "(\\w+)[\\s)]*:", type->text);
        for (unsigned k = 0; k < fields->len; k++) {
            const char *name = fields->pdata[k];
            const char *at = find_word(part, "(->|\\.)\\s*", name, function);
            if (at)
                unit_stop(part, function, at, "%s uses %s, a bit-field, whose width WP ignores",
                          function->name, name);
        }
    }
}

static void check_function(unit *part, const item *function)
{
    for (size_t i = 0; i < G_N_ELEMENTS(HAZARDS); i++) {
        const char *at = pattern_find(HAZARDS[i].pattern, function->text);
        if (at)
            unit_stop(part, function, at, "%s holds %s", function->name, HAZARDS[i].what);
    }
    const char *loop = pattern_find(UNIT_LOOP, function->text);
    if (loop && !g_hash_table_contains(part->model, "EXITPROOF_LOOP"))
        unit_stop(part, function, loop, "%s holds a loop for which there is no invariant", function->name);
    check_callees(part, function);
    check_unions(part, function);
    check_bit_fields(part, function);
}

/* Frama-C compares a prototype's types with the contract's, and ignores the rest of it. */
static void check_declaration(unit *part, const item *declaration)
{
    const char *assembly = pattern_find("\\b(__)?asm(__)?\\b", declaration->text);
    const char *attribute = pattern_find("\\b(__attribute(__)?|_Noreturn)\\b|\\[\\s*\\[", declaration->text);
    if (assembly)
        unit_stop(part, declaration, assembly, "a declaration holds assembly, which may rename a function");
    if (attribute && (declaration->kind == ITEM_TYPE || unit_needs(part, declaration)))
        unit_stop(part, declaration, attribute,
                  "a declaration holds an attribute, which Frama-C would ignore");
}

/* The cut follows names as they are written, so it misses a macro whose name ## makes. */
static void check_pasted_names(unit *part)
{
    GHashTable *left = arena_table(part->pool, g_str_hash, g_str_equal);
    for (unsigned i = 0; i < part->expanded->len; i++) {
        const GPtrArray *names =
            source_identifiers(part->pool, ((const item *)part->expanded->pdata[i])->text);
        for (unsigned k = 0; k < names->len; k++)
            g_hash_table_add(left, names->pdata[k]);
    }
    const GPtrArray *items = tree_items(part->pool, part->code, part->goal);
    for (unsigned i = 0; i < items->len; i++) {
        const item *each = items->pdata[i];
        if (each->kind == ITEM_MACRO && g_hash_table_contains(left, each->name) &&
            !g_hash_table_contains(part->followed, each->name))
            unit_stop(part, each, NULL, "the macro %s is named only by pasting tokens", each->name);
    }
}

void unit_guard(unit *part)
{
    check_definitions(part);
    for (unsigned i = 0; i < part->expanded->len; i++) {
        const item *each = part->expanded->pdata[i];
        if (each->kind == ITEM_FUNCTION)
            check_function(part, each);
        else
            check_declaration(part, each);
    }
    check_pasted_names(part);
}
