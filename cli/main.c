/* Runs one command, and turns its result into an exit status. */
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/memory.h"
#include "cli/publish.h"
#include "cli/readers.h"
#include "host/progress.h"
#include "reports/output.h"
#include "smt/search/hooks.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

typedef enum { STATUS_PROVED, STATUS_REFUTED, STATUS_ERROR, STATUS_UNKNOWN, STATUS_SKIP = 125 } status;

static const struct {
    bool (*judge)(const options *given, node *report, GError **error);
    bool (*print)(const options *given, GError **error);
} ACTIONS[COMMAND_COUNT] = {
    [COMMAND_PROVE] = {.judge = command_prove},   [COMMAND_CHECK] = {.judge = command_check},
    [COMMAND_REVIEW] = {.judge = command_review}, [COMMAND_HOOKS] = {.judge = command_hooks},
    [COMMAND_REPLAY] = {.judge = command_replay}, [COMMAND_REPORT] = {.judge = command_report},
    [COMMAND_INIT] = {.print = command_init},     [COMMAND_EXPLAIN] = {.print = command_explain},
};

static bool bisecting;

static int exit_status(status result)
{
    return (int)(bisecting && result >= STATUS_ERROR ? STATUS_SKIP : result);
}

/* A message may quote an input, which must not steer the terminal. Its last `laid_out` bytes are safe. */
static void complain(const char *message, size_t laid_out)
{
    const size_t length = strlen(message) - laid_out;
    g_autofree char *line = g_strndup(message, length);
    g_autofree char *safe = error_visible(line, false);
    (void)fprintf(stderr, "exitproof: %s%s\n", safe, message + length);
}

/* Only the first thread to come here speaks. */
static void give_up(const char *message)
{
    static GMutex first;
    g_mutex_lock(&first);
    publish_withdraw();
    const struct iovec parts[] = {
        {(void *)"exitproof: ", 11}, {(void *)message, strlen(message)}, {(void *)"\n", 1}};
    (void)!writev(STDERR_FILENO, parts, G_N_ELEMENTS(parts));
    _exit(exit_status(STATUS_ERROR));
}

/* Prints a text and frees it. */
static status say(char *text, GError **error)
{
    g_autofree char *owned = text;
    return output_send(STDOUT_FILENO, "standard output", owned, error) ? STATUS_PROVED : STATUS_ERROR;
}

static status status_of(const node *report)
{
    bool unreadable = false;
    NODE_EACH(image, report, "image") {
        if (node_get(image, "error")) {
            complain(node_get(image, "error"), 0);
            unreadable = true;
        }
    }
    if (node_verdict(report) == VERDICT_REFUTED)
        return STATUS_REFUTED;
    if (unreadable)
        return STATUS_ERROR;
    return node_verdict(report) == VERDICT_PROVED ? STATUS_PROVED : STATUS_UNKNOWN;
}

static status judge(command which, const options *given, GError **error)
{
    const gint64 start = g_get_monotonic_time();
    g_autoptr(node) report = node_new("exitproof");
    node_set(report, "version", "1");
    node_set(report, "command", COMMANDS[which].name);
    const bool done = ACTIONS[which].judge(given, report, error);
    progress_clear();
    if (!done)
        return STATUS_ERROR;
    node_set_verdict(report, verdict_overall(node_verdict(report)));
    if (given->timings)
        node_set_format(report, "seconds", "%.3f", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    return publish(given, report, error) ? status_of(report) : STATUS_ERROR;
}

static status print(command which, const options *given, GError **error)
{
    const bool done = ACTIONS[which].print(given, error);
    progress_clear();
    if (done && fflush(stdout) == 0 && !ferror(stdout))
        return STATUS_PROVED;
    if (done)
        fail(error, "standard output: the text could not be written");
    return STATUS_ERROR;
}

static status run(arena *pool, char **words, GError **error)
{
    if (!words[0]) {
        g_autofree char *help = help_overview();
        fail_above(error, "no command given", g_strchomp(help));
        return STATUS_ERROR;
    }
    const bool helping = g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, words[0]);
    if (helping && !words[1])
        return say(help_overview(), error);
    if (strcmp(words[0], "--version") == 0)
        return say(help_version(), error);

    command which;
    options given = {0};
    if (!arguments_command(words[helping], &which, error))
        return STATUS_ERROR;
    const bool is_understood = helping || arguments_parse(pool, which, words, &given, error);
    /* With no operand, as in `report --xml saved.xml`, the file may have been meant as one. */
    if (!given.help && !given.version && given.argument_count >= COMMANDS[which].least)
        publish_find_old(pool, &given);
    if (!is_understood)
        return STATUS_ERROR;
    if (helping || given.help)
        return say(help_command(which), error);
    if (given.version)
        return say(help_version(), error);
    if (!publish_prepare(pool, &given, error) || !solver_options_prepare(&given.solving, error))
        return STATUS_ERROR;
    return ACTIONS[which].judge ? judge(which, &given, error) : print(which, &given, error);
}

static void carry_on(int number G_GNUC_UNUSED)
{
}

int main(int count, char **words)
{
    readers_register();
    if (count < 1)
        return STATUS_ERROR;
    /* These become write errors. A handler, unlike SIG_IGN, is not passed on to child processes. */
    (void)signal(SIGPIPE, carry_on);
    (void)signal(SIGXFSZ, carry_on);

    /* Not taken from the parsed options: it must hold when parsing fails, too. */
    bisecting = g_strv_contains((const char *const *)words, "--bisect");
    memory_watch(give_up);

    g_autoptr(arena) pool = arena_new();
    g_autoptr(GError) error = NULL;
    const status result = run(pool, words + 1, &error);
    if (error) {
        publish_withdraw();
        complain(error->message, error_laid_out(error));
    }
    return exit_status(result);
}
