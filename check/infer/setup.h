/* How the image sets the machine up: its constant MSR writes, held against the profile and the command line.
 */
#pragma once

#include "check/segment/target.h"

enum { MSR_SYSENTER_CS = 0x174, MSR_SYSENTER_EIP = 0x176 };
#define MSR_EFER 0xc0000080U
#define MSR_STAR 0xc0000081U
#define MSR_LSTAR 0xc0000082U
#define MSR_CSTAR 0xc0000083U
#define MSR_FMASK 0xc0000084U

typedef struct {
    uint32_t index;
    uint64_t value, known; /* `known` has the bits that are constant */
    uint64_t address;
} msr_write;

/* The writes of the MSRs above that the image's code can make, as msr_write. The plan owns the array. */
const GArray *setup_find_writes(const check_target *target, check_worker *worker);
bool setup_settle_msrs(check_target *target, const GArray *writes, node *report, GError **error);
bool setup_choose_entries(check_target *target, const GArray *writes, node *report, GError **error);
