/* Running other programs. */
#pragma once

#include <glib.h>

/* Ends the generator with status 2: the experiment itself is broken. */
G_NORETURN void die(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Returns the exit status, or 128 plus the signal. Standard output is dropped. The limit is on processor
 * time, so that the machine's load does not change a result. */
int command_run(const char *folder, unsigned seconds, const char *const *argv);
