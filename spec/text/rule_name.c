#include "spec/text/rule_name.h"

static const char *const NAMES[RULE_COUNT] = {
    [RULE_SYSRET_NONCANONICAL_INTEL] = "sysret-noncanonical-intel",
    [RULE_SYSRET_NONCANONICAL_AMD] = "sysret-noncanonical-amd",
    [RULE_SYSRET_CLEARS_RF] = "sysret-clears-rf",
    [RULE_SYSRET_CLEARS_VM] = "sysret-clears-vm",
    [RULE_SYSRET_CLEARS_RESERVED] = "sysret-clears-reserved",
    [RULE_SYSRET_CS_RPL] = "sysret-cs-rpl",
    [RULE_SYSRET_SS_RPL_INTEL] = "sysret-ss-rpl-intel",
    [RULE_SYSRET_CACHED_SS_AMD] = "sysret-cached-ss-amd",
    [RULE_SYSRET_TRAPS_FIRST] = "sysret-traps-first",
    [RULE_SYSRETL_TRUNCATES] = "sysretl-truncates",
    [RULE_SYSEXIT_UNDEFINED_AMD] = "sysexit-undefined-amd",
    [RULE_SYSEXIT_NULL_CS] = "sysexit-null-cs",
    [RULE_SYSEXIT_NONCANONICAL_RIP] = "sysexit-noncanonical-rip",
    [RULE_SYSEXIT_NONCANONICAL_RSP] = "sysexit-noncanonical-rsp",
    [RULE_SYSEXIT_TRAPS_FIRST] = "sysexit-traps-first",
    [RULE_SYSEXITL_TRUNCATES] = "sysexitl-truncates",
    [RULE_IRET_LIVE_NT] = "iret-live-nt",
    [RULE_IRET_NULL_CS] = "iret-null-cs",
    [RULE_IRET_CS_TYPE] = "iret-cs-type",
    [RULE_IRET_CS_SIZE] = "iret-cs-size",
    [RULE_IRET_CS_DPL] = "iret-cs-dpl",
    [RULE_IRET_CS_ABSENT] = "iret-cs-absent",
    [RULE_IRET_NULL_SS] = "iret-null-ss",
    [RULE_IRET_SS_RPL] = "iret-ss-rpl",
    [RULE_IRET_SS_TYPE] = "iret-ss-type",
    [RULE_IRET_SS_DPL] = "iret-ss-dpl",
    [RULE_IRET_SS_ABSENT] = "iret-ss-absent",
    [RULE_IRET_NONCANONICAL] = "iret-noncanonical",
    [RULE_IRET_PAST_LIMIT] = "iret-past-limit",
    [RULE_IRET_CLEARS_VM] = "iret-clears-vm",
    [RULE_IRET_CLEARS_RESERVED] = "iret-clears-reserved",
    [RULE_IRET_TRAPS_FIRST] = "iret-traps-first",
};

const char *rule_name(rule which)
{
    return NAMES[which];
}
