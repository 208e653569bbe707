#include "harness/guest/guest.h"

enum {
    SLOTS = 8192,
    GATES = 256,
    TABLE_LIMIT = 0xffff,
    TYPE_LDT = 0x82,
    TYPE_TSS = 0x89,
    TYPE_USER_GATE = 0xee
};

extern const char trap_stubs[], trap_stack[];

typedef struct __attribute__((packed)) {
    uint16_t limit;
    const void *base;
} table_pointer;

static uint64_t gdt[SLOTS], ldt[SLOTS], idt[GATES][2];
static unsigned catching_ist;
static struct __attribute__((packed)) {
    uint32_t reserved;
    uint64_t ring_stacks[4];
    uint64_t interrupt_stacks[8];
    uint16_t unused, io_map;
} tss;

uint64_t *guest_descriptor(uint16_t selector)
{
    return &(selector & 4 ? ldt : gdt)[selector >> 3];
}

static uint64_t system_descriptor(const void *table, uint64_t limit, uint64_t type)
{
    const uint64_t base = (uint64_t)table;
    return limit | (base & 0xffffff) << 16 | type << 40 | (base >> 24) << 56;
}

/* On an interrupt stack, so that a fault in ring 0 is caught whatever RSP holds. */
static uint64_t gate(const char *stub)
{
    const uint64_t target = (uint64_t)stub;
    return (target & 0xffff) | (uint64_t)GUEST_CODE << 16 | (uint64_t)catching_ist << 32 |
           (uint64_t)TYPE_USER_GATE << 40 | (target >> 16) << 48;
}

void guest_restore_gates(void)
{
    for (size_t vector = 0; vector < GUEST_VECTORS; vector++) {
        idt[vector][0] = gate(trap_stubs + vector * GUEST_STUB_SIZE);
        idt[vector][1] = 0;
    }
}

static void catch_on(unsigned ist)
{
    catching_ist = ist;
    tss.interrupt_stacks[ist - 1] = (uint64_t)trap_stack;
    guest_restore_gates();
}

uint64_t *guest_gate(uint8_t vector)
{
    return idt[vector];
}

void guest_set_stacks(const uint64_t stacks[GUEST_STACKS], unsigned spared)
{
    if (catching_ist == spared)
        catch_on(spared % (GUEST_STACKS - 1) + 1);
    tss.ring_stacks[0] = stacks[0];
    for (unsigned ist = 1; ist < GUEST_STACKS; ist++)
        if (ist != catching_ist)
            tss.interrupt_stacks[ist - 1] = stacks[ist];
}

void guest_catch_traps(void)
{
    catch_on(1);
    tss.io_map = sizeof tss;
    *guest_descriptor(GUEST_CODE) = 0x00af9b000000ffff;
    *guest_descriptor(GUEST_DATA) = 0x00cf93000000ffff;
    *guest_descriptor(GUEST_LDT) = system_descriptor(ldt, TABLE_LIMIT, TYPE_LDT);
    *guest_descriptor(GUEST_TSS) = system_descriptor(&tss, sizeof tss - 1, TYPE_TSS);

    const table_pointer segments = {TABLE_LIMIT, gdt}, gates = {sizeof idt - 1, idt};
    __asm__ volatile("lgdt %0; lidt %1; lldt %w2; ltr %w3"
                     :
                     : "m"(segments), "m"(gates), "r"(GUEST_LDT), "r"(GUEST_TSS)
                     : "memory");
    __asm__ volatile("mov %0, %%ds; mov %0, %%es" : : "r"(0));
}
