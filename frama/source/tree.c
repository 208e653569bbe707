#include "frama/source/tree.h"

static bool read_each(arena *pool, const char *folder, const char *const *names, GPtrArray *files,
                      GError **error)
{
    for (; *names; names++) {
        g_autofree char *path = g_build_filename(folder, *names, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return fail(error, "%s is not a regular file", path);
        const char *text = source_load(pool, path, error);
        if (!text)
            return false;
        g_ptr_array_add(files, source_parse(pool, *names, text));
    }
    return true;
}

const tree *tree_read(arena *pool, const suite *plan, const char *folder, const settings *config,
                      GError **error)
{
    tree *code = ARENA_NEW(pool, tree, 1);
    *code = (tree){
        .plan = plan, .config = config, .headers = arena_pointers(pool), .sources = arena_pointers(pool)};
    GPtrArray *headers = arena_pointers(pool);
    if (!read_each(pool, folder, plan->headers, headers, error) ||
        !read_each(pool, folder, plan->sources, code->sources, error))
        return NULL;
    for (unsigned i = 0; i < headers->len; i++)
        g_ptr_array_extend(code->headers, headers->pdata[i], NULL, NULL);
    return code;
}

static const item *function_among(const GPtrArray *items, const char *name)
{
    for (unsigned i = 0; i < items->len; i++) {
        const item *each = items->pdata[i];
        if (each->kind == ITEM_FUNCTION && g_str_equal(each->name, name))
            return each;
    }
    return NULL;
}

const item *tree_function(const tree *code, const char *name)
{
    const item *found = function_among(code->headers, name);
    for (unsigned i = 0; !found && i < code->sources->len; i++)
        found = function_among(code->sources->pdata[i], name);
    return found;
}

static bool takes_part(const GPtrArray *file, const proof *goal)
{
    for (const proved_function *each = goal->functions; each->name; each++)
        if (function_among(file, each->name))
            return true;
    return false;
}

GPtrArray *tree_items(arena *pool, const tree *code, const proof *goal)
{
    GPtrArray *items = arena_pointers(pool);
    g_ptr_array_extend(items, code->headers, NULL, NULL);
    for (unsigned i = 0; i < code->sources->len; i++)
        if (takes_part(code->sources->pdata[i], goal))
            g_ptr_array_extend(items, code->sources->pdata[i], NULL, NULL);
    return items;
}
