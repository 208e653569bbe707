#include "base/fork_lock.h"

#include <glib.h>

static GRWLock forking;

void fork_lock_hold_off(void)
{
    g_rw_lock_reader_lock(&forking);
}

void fork_lock_allow(void)
{
    g_rw_lock_reader_unlock(&forking);
}

void fork_lock_take(void)
{
    g_rw_lock_writer_lock(&forking);
}

void fork_lock_release(void)
{
    g_rw_lock_writer_unlock(&forking);
}
