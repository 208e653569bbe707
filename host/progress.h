/* One line on standard error that says how far long work has come. Silent unless that is a terminal. */
#pragma once

#include <glib.h>

/* Replaces the line. May be called from any thread. */
void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_clear(void);
