/* Policy files. */
#include "policy/language/policy.h"

#include "base/data.h"
#include "spec/language/expression_tree.h"
#include "spec/language/machine_keys.h"

#include <string.h>

enum { CLAUSE_LIMIT = 1000 };

static policy *policy_new(arena *pool, const char *name)
{
    policy *rules = ARENA_NEW(pool, policy, 1);
    *rules = (policy){.name = name,
                      .facts = machine_defaults(),
                      .clauses = arena_pointers(pool),
                      .assumptions = arena_pointers(pool)};
    return rules;
}

static void add_clause(arena *pool, GPtrArray *clauses, const char *name, const expression *condition)
{
    clause *added = ARENA_NEW(pool, clause, 1);
    *added = (clause){name, condition};
    g_ptr_array_add(clauses, added);
}

static bool read_clause(arena *pool, GPtrArray *clauses, const ini_setting *setting, GError **error)
{
    if (clauses->len == CLAUSE_LIMIT)
        return ini_fail(setting, error, "more conditions in this section than the limit of %d", CLAUSE_LIMIT);
    const expression *condition = expression_read(pool, setting, NAMES_OF_FRAME, error);
    if (condition)
        add_clause(pool, clauses, arena_adopt(pool, g_ascii_strdown(setting->key, -1), g_free), condition);
    return condition;
}

static bool read_instruction(policy *rules, const ini_setting *setting, GError **error)
{
    static const struct {
        const char *name;
        exit_instruction instruction;
    } EXITS[] = {{"sysretq", EXIT_SYSRETQ},
                 {"sysretl", EXIT_SYSRETL},
                 {"sysexit", EXIT_SYSEXITL},
                 {"sysexitl", EXIT_SYSEXITL},
                 {"sysexitq", EXIT_SYSEXITQ}};
    for (size_t i = 0; i < G_N_ELEMENTS(EXITS); i++) {
        if (g_ascii_strcasecmp(setting->value, EXITS[i].name) == 0) {
            rules->instruction = EXITS[i].instruction;
            return true;
        }
    }
    return ini_fail(setting, error, "the instruction must be sysretq, sysretl, sysexit or sysexitq");
}

static bool read_exit(arena *pool, policy *rules, const ini_setting *setting, GError **error)
{
    if (ini_is(setting, "instruction"))
        return read_instruction(rules, setting, error);
    if (!ini_is(setting, "clobbers"))
        return ini_unknown_key(setting, (const char *const[]){"instruction", "clobbers", NULL}, error);
    for (const char *const *word = ini_words(pool, setting->value); *word; word++) {
        field which;
        if (!field_parse(*word, &which) || which >= (field)REGISTER_COUNT || which == FIELD_RSP)
            return ini_fail(setting, error, "'%s' is not a register that can be clobbered", *word);
        rules->clobbers |= FIELD_BIT(which);
    }
    return true;
}

static bool read_setting(arena *pool, policy *rules, const char *kind, const ini_setting *setting,
                         GError **error)
{
    if (g_str_equal(kind, "clauses"))
        return read_clause(pool, rules->clauses, setting, error);
    if (g_str_equal(kind, "assume"))
        return read_clause(pool, rules->assumptions, setting, error);
    if (g_str_equal(kind, "exit"))
        return read_exit(pool, rules, setting, error);
    bool known;
    return machine_read_setting(&rules->facts, setting, &known, error) &&
           (known ||
            ini_unknown_key(setting, (const char *const[]){"star", "sysenter-cs", "va-bits", NULL}, error));
}

/* `seen` catches a key that is set again under a second header of the same kind. */
static bool read_section(arena *pool, policy *rules, const ini_section *section, GHashTable *seen,
                         GError **error)
{
    static const char *const KINDS[] = {"machine", "exit", "assume", "clauses", NULL};
    if (!g_strv_contains(KINDS, section->kind))
        return ini_unknown_section(section, KINDS, error);
    if (*section->argument)
        return fail(error, "%s:%u: [%s] takes no argument", section->file, section->line, section->kind);
    EACH(setting, section->settings) {
        if (!g_hash_table_add(seen,
                              g_ascii_strdown(arena_printf(pool, "%s %s", section->kind, setting->key), -1)))
            return ini_fail(setting, error, "'%s' is set twice in [%s]", setting->key, section->kind);
        if (!read_setting(pool, rules, section->kind, setting, error))
            return false;
    }
    return true;
}

static policy *of_sections(arena *pool, const char *path, const ini_file *sections, GError **error)
{
    if (!sections)
        return NULL;
    char *name = arena_adopt(pool, g_path_get_basename(path), g_free);
    if (g_str_has_suffix(name, ".policy"))
        name[strlen(name) - strlen(".policy")] = '\0';
    policy *rules = policy_new(pool, name);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < sections->count; i++) {
        if (!read_section(pool, rules, &sections->at[i], seen, error))
            return NULL;
    }
    if (rules->clauses->len)
        return rules;
    fail(error, "%s: no clauses: a policy needs a [clauses] section with lines of the form name = condition",
         path);
    return NULL;
}

const policy *policy_parse(arena *pool, const char *name, const char *text, size_t size, GError **error)
{
    return of_sections(pool, name, ini_read_text(pool, name, text, size, error), error);
}

static char *shipped_path(const char *name, GError **error)
{
    g_autofree char *relative =
        g_strconcat("spec/policies/", name, g_str_has_suffix(name, ".policy") ? "" : ".policy", NULL);
    return data_path(relative, error);
}

const policy *policy_read_shipped(arena *pool, const char *name, GError **error)
{
    g_autofree char *path = shipped_path(name, error);
    return path ? of_sections(pool, path, ini_read(pool, path, error), error) : NULL;
}

const policy *policy_read(arena *pool, const char *name, GError **error)
{
    /* A missing "complete.policy" must not be answered with ours. */
    const bool bare = !strchr(name, '/') && !g_str_has_suffix(name, ".policy");
    g_autofree char *shipped =
        bare && !g_file_test(name, G_FILE_TEST_EXISTS) ? shipped_path(name, NULL) : NULL;
    if (shipped)
        return policy_read_shipped(pool, name, error);
    policy *rules = of_sections(pool, name, ini_read(pool, name, error), error);
    if (rules)
        rules->file = arena_printf(pool, "%s", name);
    return rules;
}

static void add_conjuncts(arena *pool, GPtrArray *clauses, const expression *tree)
{
    if (tree->kind != EXPRESSION_AND) {
        add_clause(pool, clauses, arena_printf(pool, "clause-%u", clauses->len + 1), tree);
        return;
    }
    add_conjuncts(pool, clauses, tree->operand[0]);
    add_conjuncts(pool, clauses, tree->operand[1]);
}

const policy *policy_of_expression(arena *pool, const char *text, GError **error)
{
    const expression *tree = expression_parse(pool, text, NAMES_OF_FRAME, error);
    if (!tree) {
        g_prefix_error(error, "-e: ");
        return NULL;
    }
    policy *rules = policy_new(pool, "expression");
    add_conjuncts(pool, rules->clauses, tree);
    if (rules->clauses->len <= CLAUSE_LIMIT)
        return rules;
    fail(error, "-e: more clauses than the limit of %d", CLAUSE_LIMIT);
    return NULL;
}
