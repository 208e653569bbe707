/* The local APIC, by which a guest interrupts itself. */
#pragma once

#include "harness/guest/x86.h"

enum { APIC_EOI = 0xb0, APIC_SPURIOUS = 0xf0, APIC_COMMAND = 0x300 };
enum { APIC_ENABLED = 0x1ff, APIC_TO_SELF = 0x44000, APIC_NMI_TO_FIRST = 0x4400 };

static inline void write_apic(uint64_t offset, uint32_t value)
{
    *(volatile uint32_t *)memory_at(APIC_BASE + offset) = value;
}
