/* One instruction of set-up code: `step`, with a watch on the tables and on the registers that locate them.
 */
#pragma once

#include "check/infer/boot_state.h"
#include "exec/isa/instruction.h"
#include "spec/x86/gate.h"

typedef enum {
    EFFECT_LOADS_IDT = 1,
    EFFECT_WRITES_IDT = 2,
    EFFECT_OTHER_TABLE = 4, /* LGDT, LTR, or a store into another watched table */
    EFFECT_CR4 = 8,
} boot_effect;

typedef struct {
    extent bytes;
    bool is_idt;
    uint64_t loaded_at;
} loaded_table;

typedef struct {
    term path, index, value;
    uint64_t address; /* of the WRMSR */
    uint64_t through; /* the root's own instruction that led there */
} boot_msr_write;

/* What the code did that ran from one root. */
typedef struct {
    GHashTable *ran;           /* the step at which each instruction first ran, by address */
    GHashTable *loaded;        /* the address of each value that was loaded from an unknown one */
    GHashTable *written;       /* if given, gets each byte stored into a table, with its address */
    extent_list reads, writes; /* of the image's writable data, the stack and stores into tables aside */
    address_list pointers;     /* variables that were given an address in an IDT */
    address_list writers;      /* functions that changed a table, or whose callees did */
    address_list lost;         /* jumps whose target is unknown */
    LIST(loaded_table) tables; /* the tables that were loaded, and the operands that did it */
    LIST(boot_msr_write) msrs;
    uint64_t through;              /* the root's own instruction that is being run */
    uint64_t tss;                  /* the first that LTR was seen to load */
    unsigned steps, changes;       /* instructions; and those of them that changed a table */
    unsigned cost;                 /* the steps, and the terms that they made */
    unsigned effects, own_effects; /* of boot_effect: all, and those that no argument of the root decides */
    bool is_vague; /* it loaded a table from, or stored into one at, an address that is no constant */
    /* For each vector: its gate was stored into; and by a store that an argument decides. */
    bool gate_written[VECTOR_COUNT], gate_by_argument[VECTOR_COUNT];
    bool needs_caller;   /* what it does to an IDT depends on its arguments, or it hands the table's address
                            back */
    uint64_t loads_null; /* a LIDT of address 0, where nothing was stored; or 0 */
    bool asks_for_idt;   /* by SIDT */
    uint64_t cr4_set, cr4_unknown;
    bool cr4_by_argument;
    const char *doubt; /* why the run is incomplete */
} boot_log;

step_result boot_step(boot_state *state, boot_log *log, const instruction *decoded);
/* What a call that is not entered may do. `at` is the call, and `frame_end` is where its function's locals
 * end.
 */
void boot_step_over(boot_state *state, uint64_t at, uint64_t callee, uint64_t frame_end);

/* Does at once what the call asks of memset, memcpy or memmove. False for any other call. */
bool boot_step_library(boot_state *state, boot_log *log, const instruction *call, uint64_t callee);

typedef enum { GIVEN_NOTHING, GIVEN_LOCAL, GIVEN_TABLE } boot_given;
/* The most telling pointer among the arguments of a call that is made now. */
boot_given boot_arguments(const boot_state *state);
/* False if the code cannot reach an IDT without naming it. */
bool boot_has_idt_at_hand(const boot_state *state);
bool boot_points_into_idt(const boot_state *state, term value);

/* The instruction that last stored into the gate at this address; or no constant. */
term boot_gate_writer(const boot_state *state, uint64_t gate_address);
/* The base of the TSS that the GDT and the selector name, or 0. */
uint64_t boot_tss_base(const boot_state *state);
/* "symbol+0x1a", owned by the data's arena. */
const char *boot_locate(const boot_data *data, uint64_t address);
