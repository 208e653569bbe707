/* How the image sets the machine up: its constant MSR writes, held against the profile and the command line.
 */
#pragma once

#include "check/infer/setup_write.h"
#include "check/segment/target.h"

bool msr_is_of_entry(uint64_t index);
bool msr_is_gs_base(uint64_t index);
/* The writes of the entries' MSRs, and the constant ones of a GS base, that the image's code can make. The
 * target owns the list. */
msr_write_list setup_find_writes(const check_target *target, check_worker *worker);
/* Fails if the user's profile names a set-up function that the image lacks. */
bool setup_check_names(const check_target *target, GError **error);
/* True if the image writes CR4, and no write can set PCIDE. */
bool setup_lacks_pcids(const check_target *target, check_worker *worker);
/* Adds the gates of the IDT to the entries. */
void setup_add_gates(check_target *target);
/* Once STAR is settled: a gate that cannot lead into 64-bit code of ring 0 puts the IDT in doubt. */
void setup_doubt_gates(check_target *target);
bool setup_choose_entries(check_target *target, check_worker *worker, msr_write_list writes, GError **error);
/* Settles the entries, the MSRs and the GDT. */
bool setup_complete(check_target *target, check_worker *worker, GError **error);
const char *via_name(choice via);
