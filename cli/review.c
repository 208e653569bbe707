/* `exitproof review`: two images checked side by side, then compared. */
#include "review/review.h"
#include "cli/check.h"
#include "cli/memory.h"
#include "cli/review_series.h"
#include "diff/confirm.h"

#include <string.h>

typedef struct {
    const char *path, *map;
    check_options settings;
    build *result;
    GError *error;
} job;

static void run_job(void *opaque, void *unused G_GNUC_UNUSED)
{
    job *own = opaque;
    own->result = build_check(own->path, own->map, &own->settings, &own->error);
}

/* Only the review's own counterexamples are run: the rest is for `check --replay`. */
static bool replay_findings(node *review, const options *given, GError **error)
{
    for (node *finding = review->first; finding; finding = finding->next) {
        if (node_child(finding, "counterexample") && !confirm_report(finding, given->emulator, error))
            return false;
    }
    confirm_summarise(review, node_add(review->parent, "emulation"));
    if (confirm_contradicted(review))
        node_worsen(review->parent, VERDICT_UNKNOWN);
    return true;
}

static void pass_on(GError **error, GError *cause, build_side which)
{
    if (strstr(cause->message, "--map"))
        fail(error, "%s (for `review`, --%s-map)", cause->message, side_name(which));
    else
        g_propagate_error(error, g_error_copy(cause));
}

static bool are_options_of_pair(const options *given, GError **error)
{
    if (given->repository || given->tree_profile)
        return fail(error, "--%s is for a series of commits, which needs --build",
                    given->repository ? "repository" : "tree-profile");
    if (strstr(given->arguments[0], "..") && !strchr(given->arguments[0], '/') &&
        !g_file_test(given->arguments[0], G_FILE_TEST_EXISTS))
        return fail(error, "%s: there is no such file; a range of commits needs --build COMMAND",
                    given->arguments[0]);
    return !(given->profile && given->old_profile && given->new_profile) ||
           fail(error, "--profile would apply to neither build, since each has its own");
}

static node *review_pair(const options *given, GError **error)
{
    const char *const profiles[SIDE_COUNT] = {given->old_profile, given->new_profile};
    const char *const maps[SIDE_COUNT] = {given->old_map, given->new_map};
    if (!are_options_of_pair(given, error))
        return NULL;
    memory_use_huge_pages();
    job jobs[SIDE_COUNT];
    g_autoptr(query_cache) answers = query_cache_new(); /* Two builds ask much the same. */
    GThreadPool *workers = g_thread_pool_new(run_job, NULL, given->jobs == 1 ? 1 : SIDE_COUNT, FALSE, NULL);
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        jobs[which] = (job){
            .path = given->arguments[which], .map = maps[which], .settings = command_check_options(given)};
        jobs[which].settings.profile_path = profiles[which] ? profiles[which] : given->profile;
        jobs[which].settings.is_brief = command_is_brief(given);
        jobs[which].settings.solving.answers = answers;
        g_thread_pool_push(workers, &jobs[which], NULL);
    }
    g_thread_pool_free(workers, FALSE, TRUE);

    g_autoptr(build) old = jobs[SIDE_OLD].result;
    g_autoptr(build) new = jobs[SIDE_NEW].result;
    g_autoptr(GError) old_error = jobs[SIDE_OLD].error;
    g_autoptr(GError) new_error = jobs[SIDE_NEW].error;
    if (old && new)
        return review_builds(old, new);
    pass_on(error, old ? new_error : old_error, old ? SIDE_NEW : SIDE_OLD);
    return NULL;
}

bool command_review(const options *given, node *report, GError **error)
{
    node *review = given->build ? review_series(given, error) : review_pair(given, error);
    if (!review)
        return false;
    node_attach(report, review);
    node_worsen(report, node_verdict(review));
    return !given->replay || replay_findings(review, given, error);
}
