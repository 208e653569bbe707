#include "host/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool watched(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void progress_show(const char *format, ...)
{
    if (!watched())
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A name from an input must not steer the terminal, and a line that wraps could not be erased. */
    g_autofree char *safe = g_strescape(line, "\"");
    g_printerr(ERASE_LINE "%.78s", safe);
}

void progress_clear(void)
{
    if (watched())
        g_printerr(ERASE_LINE);
}
