/* Running out of memory, which GLib and Z3 would answer by aborting, and other libraries by reading less. */
#pragma once

/* From now on `give_up` is called, on any thread, when memory or a thread cannot be had, or an error is
 * logged as fatal. It must neither allocate nor return. */
void memory_watch(void (*give_up)(const char *message));
/* Spares the page faults that would take a tenth of a check. Freed memory is then not given back, so it is
 * not for a series of images. Call it before any thread starts. */
void memory_use_huge_pages(void);
