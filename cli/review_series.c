#include "cli/review_series.h"

#include "cli/check.h"
#include "host/progress.h"
#include "reports/text/identity.h"
#include "reports/text/review.h"
#include "review/checkout.h"
#include "review/effect.h"
#include "review/review.h"

#include <string.h>

enum { ID_LENGTH = 12, LOG_LINES = 8 };

typedef struct {
    const options *given;
    arena *pool;
    checkout *tree;
    check_options settings;
    build *base, *last; /* the latter is the last that could be built, and may be the same */
    const char *last_id;
    unsigned unbuilt; /* the commits since that one */
    node *rows;
    node *shown; /* the review of the first commit that is worse, or else of the first that is unknown */
} series;

static const char *short_id(const series *own, const commit *at)
{
    return arena_printf(own->pool, "%.*s", ID_LENGTH, at->id);
}

/* The private tree's name is new each time, and gone afterwards. */
static char *without_folder(const series *own, const char *text)
{
    GString *rest = g_string_new(text);
    g_string_replace(rest, arena_printf(own->pool, "%s/", checkout_folder(own->tree)), "", 0);
    return g_string_free(rest, FALSE);
}

static void forget_folder(const series *own, node *element)
{
    for (guint i = 0; i < element->attributes->len; i++) {
        const attribute *each = &g_array_index(element->attributes, attribute, i);
        if (strstr(each->value, checkout_folder(own->tree)))
            node_set(element, each->name, arena_adopt(own->pool, without_folder(own, each->value), g_free));
    }
    if (element->text && strstr(element->text, checkout_folder(own->tree)))
        node_set_text(element, arena_adopt(own->pool, without_folder(own, element->text), g_free));
    for (node *child = element->first; child; child = child->next)
        forget_folder(own, child);
}

static void add_log(node *row, const process_result *ran)
{
    g_auto(GStrv) lines = g_strsplit(g_strchomp(*ran->errors ? ran->errors : ran->output), "\n", 0);
    const guint count = g_strv_length(lines);
    for (guint i = count > LOG_LINES ? count - LOG_LINES : 0; i < count; i++)
        node_add_text(row, "log", "%s", g_strdelimit(lines[i], "\t", ' '));
}

static build *check_product(const series *own, const commit *at, node *row)
{
    const char *product = own->given->arguments[1];
    g_autoptr(GError) cause = NULL;
    const char *path = checkout_path(own->tree, product, &cause);
    if (path && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        node_add_text(row, "reason", "the build left no %s", product);
        return NULL;
    }
    build *checked = path ? build_check(path, NULL, &own->settings, &cause) : NULL;
    if (checked)
        node_set_format(checked->checked, "file", "%s:%s", short_id(own, at), product);
    else
        node_add_text(row, "reason", "%.*s", (int)(strlen(cause->message) - error_laid_out(cause)),
                      cause->message);
    return checked;
}

/* If the commit cannot be built or read, `*built` stays NULL and the row says why. */
static bool build_commit(const series *own, const commit *at, node *row, build **built, GError **error)
{
    g_auto(process_result) ran = {0};
    progress_show("building %s %s", short_id(own, at), text_get(row, "subject"));
    if (!checkout_build(own->tree, at, own->given->build, own->given->arguments[1], &ran, error))
        return false;
    if (ran.status) {
        node_add_text(row, "reason", "the build ended with status %d", ran.status);
        add_log(row, &ran);
    } else {
        *built = check_product(own, at, row);
    }
    forget_folder(own, row);
    return true;
}

static bool build_base(series *own, const commit *at, GError **error)
{
    g_autoptr(node) row = node_new("commit");
    if (!build_commit(own, at, row, &own->base, error))
        return false;
    own->last = own->base;
    own->last_id = short_id(own, at);
    node_set(own->rows, "base", own->last_id);
    if (own->base)
        return true;
    g_autoptr(GString) log = g_string_new(NULL);
    NODE_EACH(line, row, "log")
        g_string_append_printf(log, "%s  %s", log->len ? "\n" : "", text_of(line));
    const char *cause = arena_printf(own->pool, "the base of the series, %s: %s", own->last_id,
                                     text_of(node_child(row, "reason")));
    return log->len ? fail_above(error, cause, log->str) : fail(error, "%s", cause);
}

static effect effect_of(verdict total)
{
    return total == VERDICT_REFUTED ? EFFECT_WORSE : total == VERDICT_UNKNOWN ? EFFECT_UNKNOWN : EFFECT_NONE;
}

static void add_notes(const series *own, node *row, const node *review)
{
    page out = {.pool = own->pool};
    const GArray *points = text_review_points(&out, review);
    for (guint i = 0; i < points->len; i++) {
        const review_point *each = &g_array_index(points, review_point, i);
        node *told = node_add_text(row, "note", "%s", each->sentence);
        node_set(told, "effect", each->effect);
        const node *site = finding_place(each->finding);
        if (node_get(site, "file") && node_get(site, "line")) {
            node_set(told, "file", node_get(site, "file"));
            node_set(told, "line", node_get(site, "line"));
        }
    }
    if (node_child(review, "admitted"))
        node_set(row, "admitted", node_get(node_child(review, "admitted"), "change"));
}

static void compare_commit(series *own, node *row, build *built)
{
    g_autoptr(node) review = review_builds(own->last, built);
    forget_folder(own, review);
    node_set(row, "against", own->last_id);
    if (own->unbuilt)
        node_set_count(row, "spans", own->unbuilt + 1);
    add_notes(own, row, review);
    const effect found = effect_of(node_verdict(review));
    node_set(row, "effect",
             effect_name(found || !node_find(row, "note", "effect", "better") ? found : EFFECT_BETTER));
    if (node_verdict(review) > (own->shown ? node_verdict(own->shown) : VERDICT_PROVED)) {
        node_set(own->rows, "shown", node_get(row, "id"));
        if (found == EFFECT_WORSE)
            node_set(own->rows, "first-worse", node_get(row, "id"));
        g_clear_pointer(&own->shown, node_free);
        own->shown = g_steal_pointer(&review);
    }
    if (own->last != own->base)
        build_free(own->last);
    own->last = built;
    own->last_id = node_get(row, "id");
}

static bool review_commits(series *own, GError **error)
{
    const commit_list commits = checkout_commits(own->tree);
    if (!build_base(own, commits.at, error))
        return false;
    for (const commit *at = commits.at + 1; at < commits.at + commits.count; at++) {
        node *row = node_add(own->rows, "commit");
        node_set(row, "id", short_id(own, at));
        node_set(row, "subject", at->subject);
        build *built = NULL;
        if (!build_commit(own, at, row, &built, error))
            return false;
        if (built)
            compare_commit(own, row, built);
        else
            node_set(row, "effect", effect_name(EFFECT_UNKNOWN));
        own->unbuilt = built ? 0 : own->unbuilt + 1;
    }
    return true;
}

static node *conclude(series *own)
{
    node *review = own->shown ? g_steal_pointer(&own->shown) : review_builds(own->base, own->last);
    forget_folder(own, review);
    verdict worst = VERDICT_PROVED;
    NODE_EACH(row, own->rows, "commit")
        worst = verdict_worst(worst, text_review_weight(row));
    effect_set(node_attach(review, g_steal_pointer(&own->rows)), effect_of(worst));
    return review;
}

static bool settle_options(series *own, GError **error)
{
    const options *given = own->given;
    if (given->old_profile || given->new_profile || given->old_map || given->new_map)
        return fail(error,
                    "with --build there is no one old or new image for a profile or a map to belong to");
    if (given->profile && given->tree_profile)
        return fail(error, "--profile and --tree-profile exclude each other");
    own->tree = checkout_new(given->repository, given->arguments[0], error);
    if (own->tree && given->tree_profile)
        return (own->settings.profile_path = checkout_path(own->tree, given->tree_profile, error));
    return own->tree;
}

node *review_series(const options *given, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    series own = {given, pool, .settings = command_check_options(given), .rows = node_new("series")};
    node_set(own.rows, "range", given->arguments[0]);
    node *review = settle_options(&own, error) && review_commits(&own, error) ? conclude(&own) : NULL;
    if (own.last != own.base)
        build_free(own.last);
    build_free(own.base);
    g_clear_pointer(&own.shown, node_free);
    g_clear_pointer(&own.rows, node_free);
    checkout_free(own.tree);
    return review;
}
