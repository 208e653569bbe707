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

static const char *const DELIVERY_NAMES[DELIVERY_RULE_COUNT] = {
    [RULE_SYSCALL32_UNDEFINED_INTEL] = "syscall32-undefined-intel",
    [RULE_SYSCALL_SAVES_RIP] = "syscall-saves-rip",
    [RULE_SYSCALL_SAVES_FLAGS] = "syscall-saves-flags",
    [RULE_SYSCALL_CLEARS_RF] = "syscall-clears-rf",
    [RULE_SYSCALL_MASKS_FLAGS] = "syscall-masks-flags",
    [RULE_SYSCALL_KEEPS_BIT_1] = "syscall-keeps-bit-1",
    [RULE_SYSCALL_CS_RPL] = "syscall-cs-rpl",
    [RULE_SYSCALL_TRAPS_FIRST] = "syscall-traps-first",
    [RULE_SYSENTER_UNDEFINED_AMD] = "sysenter-undefined-amd",
    [RULE_SYSENTER_NULL_CS] = "sysenter-null-cs",
    [RULE_SYSENTER_CS_RPL] = "sysenter-cs-rpl",
    [RULE_SYSENTER_CLEARS_IF] = "sysenter-clears-if",
    [RULE_SYSENTER_CLEARS_RF] = "sysenter-clears-rf",
    [RULE_SYSENTER_LOADS_RSP] = "sysenter-loads-rsp",
    [RULE_SYSENTER_TRAPS_FIRST] = "sysenter-traps-first",
    [RULE_GATE_TYPE] = "gate-type",
    [RULE_GATE_DPL] = "gate-dpl",
    [RULE_GATE_DPL_SPARES_HARDWARE] = "gate-dpl-spares-hardware",
    [RULE_GATE_ABSENT] = "gate-absent",
    [RULE_GATE_EXTERNAL_BIT] = "gate-external-bit",
    [RULE_GATE_DOUBLE_FAULT] = "gate-double-fault",
    [RULE_GATE_ERROR_CODE] = "gate-error-code",
    [RULE_GATE_RSP0] = "gate-rsp0",
    [RULE_GATE_IST] = "gate-ist",
    [RULE_GATE_ALIGNS_STACK] = "gate-aligns-stack",
    [RULE_GATE_CLEARS_TF] = "gate-clears-tf",
    [RULE_GATE_CLEARS_NT] = "gate-clears-nt",
    [RULE_GATE_CLEARS_RF] = "gate-clears-rf",
    [RULE_GATE_CLEARS_IF] = "gate-clears-if",
    [RULE_GATE_TRAP_KEEPS_IF] = "gate-trap-keeps-if",
    [RULE_GATE_CS_RPL] = "gate-cs-rpl",
    [RULE_GATE_NULL_SS] = "gate-null-ss",
};

const char *rule_name(rule which)
{
    return NAMES[which];
}

const char *delivery_rule_name(delivery_rule which)
{
    return DELIVERY_NAMES[which];
}
