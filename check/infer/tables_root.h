/* The places from which set-up code is run, and what the search from below asks of them. */
#pragma once

#include "check/infer/boot_run.h"

typedef struct {
    uint64_t start;
    bool is_optional; /* its address is taken, as a handler's is: it may run at any time, or never */
    bool is_unused;   /* nothing at all refers to it */
    bool has_callers; /* the search from below has stopped at it */
    boot_log log;
} root;
typedef LIST(root) root_list;

/* Why a root's callers have to be run, by urgency. With luck they settle what it leaves in doubt. */
typedef enum { NEED_NONE, NEED_LUCK, NEED_ORDER, NEED_ARGUMENTS } need;

need root_need(const boot_data *data, root_list roots, const root *each);
bool root_loads_idt(const root *each, uint64_t base);
bool log_reads_idt(const boot_data *data, const boot_log *log);
/* True if the table's address that the instruction takes is soon gone, and nothing was done with it. Many
 * such are mere numbers. */
bool taking_is_harmless(const boot_data *known, code *text, uint64_t taker);
