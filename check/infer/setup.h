/* How the image sets the machine up: its constant MSR writes, held against the profile and the command line.
 */
#pragma once

#include "check/segment/target.h"
#include "spec/x86/msr.h"

typedef struct {
    uint32_t index;
    uint64_t value, known; /* `known` has the bits that are constant */
    uint64_t address;
} msr_write;
typedef LIST(msr_write) msr_write_list;

bool msr_is_gs_base(uint64_t index);
/* The writes of the entries' MSRs, and the constant ones of a GS base, that the image's code can make. The
 * target owns the list. */
msr_write_list setup_find_writes(const check_target *target, check_worker *worker);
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
