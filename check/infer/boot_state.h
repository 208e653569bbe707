/* The machine while set-up code runs: registers and memory, which are cheap to copy and to merge. */
#pragma once

#include "check/infer/boot_data.h"
#include "exec/isa/cpu.h"

/* The registers that exec/isa does not keep. All are 64 bits wide, and 0 until they are loaded. */
enum {
    BOOT_IDT_BASE = CPU_COUNT,
    BOOT_IDT_LIMIT,
    BOOT_IDT_LOADED_AT,
    BOOT_GDT_BASE,
    BOOT_TSS_SELECTOR,
    BOOT_REGISTER_COUNT
};

/* The time between two changes of the tables. It is past once any path from it has made another. */
typedef struct epoch {
    struct epoch *merged[2];
    bool is_past;
} epoch;

typedef struct {
    boot_data *data;
    term path;
    term cpu[BOOT_REGISTER_COUNT];
    LIST(struct boot_page *) pages;
    const void *owner; /* of the pages that no other state shares */
    epoch *since;      /* NULL before the first change */
    field_set fresh;   /* the registers written since the last return or change: what a call may be passed */
    uint16_t vectors;  /* the XMM registers that boot_vector.c keeps a value for */
} boot_state;

boot_state *boot_state_new(boot_data *data);
boot_state *boot_state_copy(boot_state *state);
/* Where both paths hold, either state may come about. Each may be NULL, and both are used up. */
boot_state *boot_state_merge(boot_state *a, boot_state *b);
/* The same for states of which nothing tells which comes about. */
boot_state *boot_state_either(boot_state *a, boot_state *b);
/* Makes unknown what differs in `later`. False if it all was already. */
bool boot_state_widen(boot_state *state, const boot_state *later);
/* Forgets a path condition that has grown too large to be of use. */
void boot_state_trim_path(boot_state *state);
void boot_state_begin_epoch(boot_state *state);

/* Addresses that differ by more than a constant are taken not to overlap. */
term boot_state_load(const boot_state *state, term address, unsigned size);
void boot_state_store(boot_state *state, term address, term value);
/* True if the test holds of a register, or of a word that was stored outside the tables and is not below the
 * stack. */
bool boot_state_holds_any(const boot_state *state, bool (*test)(const boot_state *state, term value));
/* The constant part of an address: where an array lies whose index is unknown. */
uint64_t address_offset(term address);
