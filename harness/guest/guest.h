/* What a bare-metal program is given. harness/rules.mk says how to build one, and harness/emulator.h runs it.
 */
#pragma once

#include "harness/guest/layout.h"
#include "harness/guest/state.h"

#include <stdbool.h>
#include <stddef.h>

/* The program defines this. It starts in ring 0 and 64-bit mode, with interrupts off, EFER.SCE set, no IDT,
 * and the first 4 GiB mapped to themselves for the supervisor. Returning is guest_finish. */
void guest_main(const void *input, size_t input_size, void *output);
/* Writes the done marker and ends the emulator. */
_Noreturn void guest_finish(void);

/* traps.c: a GDT and an LDT of full size, empty but for the guest's own selectors, and an IDT in which every
 * vector ends guest_launch. Any other trap ends the emulator without the done marker. */
void guest_catch_traps(void);
uint64_t *guest_descriptor(uint16_t selector);
/* Runs in ring 0 from this state until the first exception or interrupt, in any ring. The result is valid
 * until the next launch. */
const guest_trap *guest_launch(const guest_state *from);
/* Likewise, in the ring and mode of these selectors. */
const guest_trap *guest_launch_in(const guest_state *from, uint64_t cs, uint64_t ss);
/* The two words of a vector's gate. Those from GUEST_VECTORS up are empty. */
uint64_t *guest_gate(uint8_t vector);
/* Makes those below GUEST_VECTORS end guest_launch again. */
void guest_restore_gates(void);
/* Fills the TSS with RSP0 and the seven ISTs, but for one IST that catches traps, which is not `spared`. */
void guest_set_stacks(const uint64_t stacks[GUEST_STACKS], unsigned spared);

/* paging.c: tables that map the guest's own memory and the APIC, and nothing else until guest_map adds it.
 * `root` is a page. There is one set of tables at a time. */
enum { PAGE_PRESENT = 1, PAGE_WRITABLE = 2, PAGE_USER = 4 };
void guest_tables_reset(uint64_t *root);
/* False if the address is mapped already, or the tables are used up. */
bool guest_map(uint64_t *root, uint64_t address, const void *page, uint64_t rights);
/* The entry of a page that guest_map has mapped. */
uint64_t *guest_page_entry(uint64_t *root, uint64_t address);
