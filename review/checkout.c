#include "review/checkout.h"

#include "host/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct checkout {
    arena *pool;
    scratch *place;
    const char *repository, *folder;
    const char *const *environment; /* for whatever runs in the private tree */
    commit_list commits;
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Its output without the last newline; NULL if it fails. */
static char *run_git(checkout *own, process_request request, GError **error)
{
    g_auto(process_result) result = {0};
    request.package = "git";
    if (!process_run(&request, &result, error))
        return NULL;
    if (result.status == 0)
        return g_strchomp(arena_printf(own->pool, "%s", result.output));
    fail(error, "git: %.*s", (int)strcspn(result.errors, "\n"), result.errors);
    return NULL;
}

static char *ask_user_tree(checkout *own, const char *const *words, GError **error)
{
    return run_git(own, (process_request){words, .folder = own->repository}, error);
}

static bool tell_own_tree(checkout *own, const char *const *words, const char *input, GError **error)
{
    return run_git(own, (process_request){words, .folder = own->folder, own->environment, input}, error);
}

static char **lines_of(checkout *own, const char *text)
{
    return arena_adopt(own->pool, g_strsplit(text, "\n", 0), (GDestroyNotify)g_strfreev);
}

/* Each line is "ID PARENT...\tSUBJECT". */
static bool list_commits(checkout *own, const char *range, GError **error)
{
    if (!strstr(range, "..") || strstr(range, "..."))
        return fail(error, "'%s' is not a range of commits; with --build, write BASE..TIP", range);
    const char *text =
        ask_user_tree(own,
                      WORDS("git", "rev-list", "--first-parent", "--reverse", "--encoding=UTF-8",
                            "--no-commit-header", "--format=%H %P%x09%s", "--end-of-options", range, "--"),
                      error);
    if (!text)
        return false;
    for (char **line = lines_of(own, text); *line; line++) {
        char *subject = strchrnul(*line, '\t'), *parents = strchrnul(*line, ' ');
        const char *parent = arena_printf(
            own->pool, "%.*s", (int)strspn(parents + !!*parents, "0123456789abcdef"), parents + !!*parents);
        const commit found = {arena_printf(own->pool, "%.*s", (int)(parents - *line), *line),
                              subject + !!*subject};
        if (!own->commits.count && !*parent)
            return fail(error, "%s: its first commit has no parent to be compared with", range);
        if (!own->commits.count)
            list_add(own->pool, &own->commits, {parent, ""});
        list_add(own->pool, &own->commits, found);
    }
    return own->commits.count || fail(error, "%s: the range holds no commit", range);
}

/* Under a hook or `git rebase --exec`, variables such as GIT_DIR would lead back to the user's repository. */
static bool settle_environment(checkout *own, GError **error)
{
    const char *local = ask_user_tree(own, WORDS("git", "rev-parse", "--local-env-vars"), error);
    if (!local)
        return false;
    const char *top = ask_user_tree(own, WORDS("git", "rev-parse", "--show-toplevel"), NULL);
    GPtrArray *changes = arena_pointers(own->pool);
    for (char **each = lines_of(own, local); *each; each++)
        g_ptr_array_add(changes, (void *)*each);
    if (top)
        g_ptr_array_add(changes, arena_printf(own->pool, "EXITPROOF_TREE=%s", top));
    g_ptr_array_add(changes, NULL);
    own->environment = (const char *const *)changes->pdata;
    return true;
}

static bool write_in_git(const checkout *own, const char *name, const char *text, GError **error)
{
    return g_file_set_contents(arena_printf(own->pool, "%s/.git/%s", own->folder, name), text, -1, error);
}

/* `git clone --shared` would copy a shallow repository, and only as far as its branches go. Tags are for
 * builds that ask `git describe`. */
static bool borrow_objects(checkout *own, GError **error)
{
    const char *common =
        ask_user_tree(own, WORDS("git", "rev-parse", "--path-format=absolute", "--git-common-dir"), error);
    const char *format =
        common ? ask_user_tree(own, WORDS("git", "rev-parse", "--show-object-format"), error) : NULL;
    const char *tags = format ? ask_user_tree(own,
                                              WORDS("git", "for-each-ref",
                                                    "--format=create %(refname) %(objectname)", "refs/tags"),
                                              error)
                              : NULL;
    if (!tags ||
        !tell_own_tree(own, WORDS("git", "init", "--quiet", "--template=", "--object-format", format), NULL,
                       error) ||
        !write_in_git(own, "objects/info/alternates", arena_printf(own->pool, "%s/objects\n", common), error))
        return false;
    g_autofree char *shallow = NULL;
    if (g_file_get_contents(arena_printf(own->pool, "%s/shallow", common), &shallow, NULL, NULL) &&
        !write_in_git(own, "shallow", shallow, error))
        return false;
    return tell_own_tree(own, WORDS("git", "config", "core.hooksPath", "/dev/null"), NULL, error) &&
           (!*tags || tell_own_tree(own, WORDS("git", "update-ref", "--stdin"),
                                    arena_printf(own->pool, "%s\n", tags), error));
}

/* Without links, as a compiler will write it into debug information. */
static bool make_folder(checkout *own, GError **error)
{
    own->place = scratch_new(error);
    if (!own->place)
        return false;
    own->folder = arena_adopt(own->pool, realpath(scratch_folder(own->place), NULL), free);
    return own->folder || fail(error, "%s: %s", scratch_folder(own->place), g_strerror(errno));
}

checkout *checkout_new(const char *repository, const char *range, GError **error)
{
    arena *pool = arena_new();
    g_autoptr(checkout) own = ARENA_NEW(pool, checkout, 1);
    *own = (checkout){pool, .repository = repository};
    if (repository && !g_file_test(repository, G_FILE_TEST_IS_DIR)) {
        fail(error, "%s: there is no such folder", repository);
        return NULL;
    }
    return list_commits(own, range, error) && settle_environment(own, error) && make_folder(own, error) &&
                   borrow_objects(own, error)
               ? g_steal_pointer(&own)
               : NULL;
}

void checkout_free(checkout *own)
{
    if (!own)
        return;
    scratch_free(own->place);
    arena_free(own->pool);
}

commit_list checkout_commits(const checkout *own)
{
    return own->commits;
}

const char *checkout_folder(const checkout *own)
{
    return own->folder;
}

static bool is_inside(const checkout *own, const char *path)
{
    return g_str_has_prefix(path, own->folder) && strchr("/", path[strlen(own->folder)]);
}

const char *checkout_path(checkout *own, const char *path, GError **error)
{
    const char *whole = arena_adopt(own->pool, g_canonicalize_filename(path, own->folder), g_free);
    g_autofree char *holder = g_path_get_dirname(whole);
    const char *real = arena_adopt(own->pool, realpath(holder, NULL), free);
    if (is_inside(own, holder) && (!real || is_inside(own, real)))
        return whole;
    fail(error, "%s: not inside the tree; name it from the top of the repository", path);
    return NULL;
}

bool checkout_build(checkout *own, const commit *at, const char *command, const char *product,
                    process_result *result, GError **error)
{
    const char *stale = checkout_path(own, product, error);
    if (!stale)
        return false;
    if (unlink(stale) != 0 && errno != ENOENT && errno != ENOTDIR)
        return fail(error, "%s: %s", product, g_strerror(errno));
    const process_request request = {WORDS("sh", "-c", "--", command), "dash", own->folder,
                                     .environment = own->environment};
    return tell_own_tree(own, WORDS("git", "checkout", "--quiet", "--force", "--detach", at->id), NULL,
                         error) &&
           process_run(&request, result, error);
}
