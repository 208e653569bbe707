/* Children are run, limited and killed; scratch folders vanish, however their owner ends. */
#include "host/process.h"
#include "host/scratch.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Starts a grandchild that leaves the process group, and records its id. */
static const char *const escape[] = {"sh", "-c", "setsid sleep 60 & echo $! >new; mv new pid; wait", NULL};

static bool eventually_exists(const char *path, bool wanted)
{
    for (int i = 0; i < 2000 && g_file_test(path, G_FILE_TEST_EXISTS) != wanted; i++)
        g_usleep(10000);
    return g_file_test(path, G_FILE_TEST_EXISTS) == wanted;
}

static char *grandchild_in_proc(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "pid", NULL);
    g_autofree char *id = NULL;
    assert_true(eventually_exists(path, true) && g_file_get_contents(path, &id, NULL, NULL));
    return g_build_filename("/proc", g_strchomp(id), NULL);
}

static void passes_everything_through(void **state G_GNUC_UNUSED)
{
    const process_request request = {.argv = WORDS("sh", "-c", "cat; pwd; echo $A$HOME >&2; exit 7"),
                                     .folder = "/usr",
                                     .environment = WORDS("A=b=c", "HOME"),
                                     .input = "in "};
    g_auto(process_result) result = {0};
    assert_true(process_run(&request, &result, NULL));
    assert_string_equal(result.output, "in /usr\n");
    assert_string_equal(result.errors, "b=c\n");
    assert_int_equal(result.status, 7);
    assert_false(result.timed_out);
}

static void names_a_missing_program(void **state G_GNUC_UNUSED)
{
    const process_request request = {.argv = WORDS("no-such-program"), .package = "its-package"};
    g_autoptr(GError) error = NULL;
    process_result result;
    assert_false(process_run(&request, &result, &error));
    assert_true(g_pattern_match_simple("no-such-program*its-package", error->message));
}

static void time_out_kills_grandchildren(void **state G_GNUC_UNUSED)
{
    g_autoptr(scratch) folder = scratch_new(NULL);
    const process_request request = {.argv = escape, .folder = scratch_folder(folder), .timeout_seconds = 2};
    g_auto(process_result) result = {0};
    assert_true(process_run(&request, &result, NULL));
    assert_true(result.timed_out);
    g_autofree char *grandchild = grandchild_in_proc(scratch_folder(folder));
    assert_false(g_file_test(grandchild, G_FILE_TEST_EXISTS));
}

static void run_until_killed(int report)
{
    const char *const folder = scratch_folder(scratch_new(NULL));
    process_result result;
    if (write(report, folder, strlen(folder)) > 0)
        process_run(&(process_request){.argv = escape, .folder = folder}, &result, NULL);
    _exit(1);
}

static void leaves_nothing_after(int number)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t owner = fork();
    if (owner == 0)
        run_until_killed(ends[1]);
    char folder[PATH_MAX] = "";
    assert_true(read(ends[0], folder, sizeof folder - 1) > 0);
    g_autofree char *grandchild = grandchild_in_proc(folder);
    int status = 0;
    kill(owner, number);
    waitpid(owner, &status, 0);
    assert_int_equal(WTERMSIG(status), number);
    assert_true(eventually_exists(grandchild, false));
    assert_true(eventually_exists(folder, false));
}

static void *allocate_until(void *done)
{
    while (!g_atomic_int_get((int *)done))
        for (size_t size = 16; size <= (size_t)1 << 20; size *= 2)
            g_free(g_malloc(size));
    return NULL;
}

/* A fork inherits the locks that other threads hold. AddressSanitizer's allocator never gives them back. */
static void folders_vanish_while_another_thread_allocates(void **state G_GNUC_UNUSED)
{
    g_autoptr(scratch) linked = scratch_new(NULL);
    assert_true(scratch_write(linked, "kept", "", 0, NULL));
    int done = 0;
    GThread *const other = g_thread_new("allocating", allocate_until, &done);
    for (int i = 0; i < 200; i++) {
        scratch *const folder = scratch_new(NULL);
        g_autofree char *path = g_strdup(scratch_folder(folder));
        assert_int_equal(g_mkdir_with_parents(scratch_path(folder, "a/b"), 0700), 0);
        assert_true(scratch_write(folder, "a/b/c", "", 0, NULL));
        assert_int_equal(symlink(scratch_folder(linked), scratch_path(folder, "link")), 0);
        scratch_free(folder);
        assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
    }
    g_atomic_int_set(&done, 1);
    g_thread_join(other);
    assert_true(g_file_test(scratch_path(linked, "kept"), G_FILE_TEST_EXISTS));
}

static void signals_leave_nothing(void **state G_GNUC_UNUSED)
{
    leaves_nothing_after(SIGTERM);
    leaves_nothing_after(SIGKILL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_everything_through),
        cmocka_unit_test(names_a_missing_program),
        cmocka_unit_test(time_out_kills_grandchildren),
        cmocka_unit_test(signals_leave_nothing),
        cmocka_unit_test(folders_vanish_while_another_thread_allocates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
