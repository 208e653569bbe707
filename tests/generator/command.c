#include "tests/generator/command.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_printerr("generator: %s\n", message);
    exit(2);
}

static void limit_child(void *seconds)
{
    const rlim_t most = GPOINTER_TO_UINT(seconds);
    setrlimit(RLIMIT_CPU, &(struct rlimit){most, most + 1});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

int command_run(const char *folder, unsigned seconds, const char *const *argv)
{
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      limit_child, GUINT_TO_POINTER(seconds), NULL, NULL, &status, &error))
        die("%s", error->message);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
