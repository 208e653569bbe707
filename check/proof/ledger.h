/* The ledger of an image: every entry's goals, and an account for every exit. Each exit is proved, refuted, a
 * return to the kernel, waived, or unknown. */
#pragma once

#include "check/proof/entry.h"
#include "check/proof/sites.h"
#include "check/proof/stray_swap.h"

/* One entry's way to an exit. */
typedef struct {
    const entry_result *from;
    const exit_goals *owed;
} arrival;
typedef LIST(arrival) arrival_list;

typedef struct {
    exit_site site;
    arrival_list to_user, to_kernel; /* by the mode that the entry is from */
    uint64_t pushes_from; /* where the instructions begin that push its frame, if it returns to itself */
    side_entry_list side_entries; /* those that lead past its decision, and that no waiver excuses */
    bool is_belied;               /* an assumption that every entry rests on does not hold */
    const entry_point
        *unfinished;      /* an entry whose code leads here, and that was not followed so far; or NULL */
    const waiver *waiver; /* if set, it would be unknown and is let off */
} exit_account;

/* One entry leaves a value of the user's in a word that an entry trusts, which belies `kernel-state`. */
typedef struct {
    named_word spoilt, trusted;
    bool is_slot; /* instead, an interrupt in kernel mode overwrites a slot of a frame: that belies
                     `frame-block` */
} broken_trust;

typedef struct {
    const check_target *target;
    entry_result_list entries;
    work_contract_list contracts; /* that were proved, for some of those to rest on */
    site_list sites;
    LIST(exit_account) accounts; /* by address */
    side_entry_list side_entries;
    LIST(broken_trust) broken;
    stray_swap swap;               /* which belies `callees` */
    heading_list premises, claims; /* a claim that is a premise too was proved of only some callees */
    address_list unread;           /* the sites that are taken to leave interrupts off */
} ledger;

/* The target owns it. */
const ledger *ledger_of(const check_target *target, check_worker *worker, site_list sites,
                        entry_result_list entries);

/* True if code may get to the exit in states that were not proved. */
bool account_in_doubt(const exit_account *account);
verdict account_obligation_verdict(const exit_account *account, const arrival *by, obligation which);
verdict account_verdict(const exit_account *account);
/* True if the IDT could not be read whole, and no profile names the interrupts in its place. */
bool ledger_lacks_gates(const ledger *whole);
bool ledger_has_user_exit(const ledger *whole);
/* The image's: proved, unknown or refuted. */
verdict ledger_verdict(const ledger *whole);
