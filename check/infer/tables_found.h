/* Reading the gates and the stacks out of the states in which set-up code ends. */
#pragma once

#include "check/infer/boot_step.h"
#include "check/segment/target.h"

/* Stands for the selector of a gate that was given the CS on which the set-up code runs. */
enum { SELECTOR_OF_SETUP = 0xfff8 };

typedef struct {
    check_target *target;
    LIST(loaded_table) idts; /* those that are left loaded */
    uint64_t
        allocated_at; /* the LIDT of one that has no fixed address, and that no other code can find; or 0 */
    bool stack_varies[1 + IST_COUNT];
} found_tables;

/* Keeps the first doubt. */
void found_doubt(found_tables *found, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Forgets the doubt too. */
void found_forget_gates(found_tables *found);
/* Adds the gates that this table has wherever `when` holds. */
void found_gates(found_tables *found, const boot_state *state, term when, loaded_table idt);
/* The same for each table that the state may have loaded. */
void found_loaded_gates(found_tables *found, const boot_state *state);
/* Adds the gates that differ from those in an earlier state. */
void found_new_gates(found_tables *found, const boot_state *before, const boot_state *after, uint64_t idt);
void found_stacks(found_tables *found, const boot_state *state, uint64_t tss);
/* Sorts the gates, and adds the lines of the report. */
void found_finish(found_tables *found);
