/* A kernel's pages, GS bases and page tables, loaded into the guest. */
#pragma once

#include "harness/guest/run.h"

#include <stdbool.h>

typedef struct {
    const run_request *request;
    const run_page *pages;
    bool has_pcid;
} loaded_run;

/* Turns on what a kernel's code may need of CR4. True if that includes PCIDs. */
bool run_enable_features(void);
/* Maps the pages, and makes result->end the starting state. False if result->address cannot be mapped. */
bool run_load(const loaded_run *run, run_result *result);
/* Each moves what is no part of a guest_state: both GS bases and CR3. The first also reads the watched word.
 */
void run_read_machine(const loaded_run *run, run_state *now);
void run_write_machine(const run_state *now);

bool run_is_mapped(const loaded_run *run, uint64_t address);
bool run_holds(const loaded_run *run, uint64_t address, uint64_t size);
/* The byte now at this address; RUN_FILLER if none is mapped. */
uint8_t run_byte(const loaded_run *run, uint64_t address);
/* Gives the byte that was there. Does nothing where none is mapped. */
uint8_t run_replace_byte(const loaded_run *run, uint64_t address, uint8_t byte);
/* Takes those rights from a page of the run, or gives them back. */
void run_toggle_rights(const loaded_run *run, uint64_t address, uint64_t rights);
