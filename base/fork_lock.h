/* Keeps forks and Z3 apart. Before a fork Z3 collects its timer threads, and spins for ever if another thread
 * takes one meanwhile. */
#pragma once

/* No thread forks between these two. Any number may be there at once. */
void fork_lock_hold_off(void);
void fork_lock_allow(void);
/* Around a fork. */
void fork_lock_take(void);
void fork_lock_release(void);
