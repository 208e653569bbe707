/* Which instructions refer to an address, and which lead to an instruction: one sweep of all of the code. */
#pragma once

#include "check/infer/boot_data.h"
#include "check/segment/target.h"

typedef enum {
    REFERENCE_JUMP = 1, /* or a branch, or a call */
    REFERENCE_LOAD = 2,
    REFERENCE_STORE = 4,
    REFERENCE_INDEXED_STORE = 8,
    REFERENCE_INDEXED_LOAD = 16,
    REFERENCE_ADDRESS = 32, /* the address itself, as a value */
    REFERENCE_DATA = 64,    /* a pointer or an offset in the file's data, which is `from` */
    REFERENCE_BY_CODE = REFERENCE_DATA - 1,
} reference_kind;

typedef struct {
    uint64_t to, from;
    unsigned size; /* of a load or a store */
    reference_kind kind;
} reference;
typedef LIST(reference) reference_list;

typedef struct references references;

/* The worker keeps it. */
const references *references_of(check_worker *worker);
/* Those of these kinds that reach into the bytes. */
reference_list references_to(const references *index, extent bytes, unsigned kinds);
address_list references_with_mnemonic(const references *index, ZydisMnemonic mnemonic);
/* The instructions that address memory through GS, or read its base by RDGSBASE. */
address_list references_gs_users(const references *index);
unsigned references_instruction_count(const references *index);
/* The instructions that can run just before this one. */
address_list references_before(const references *index, uint64_t address);
/* Those that name the bytes, or the object that they are a member of. */
address_list references_users(const references *index, extent bytes, unsigned kinds);
/* Those that get hold of the function's address, and so may call it. */
address_list references_takers(const references *index, uint64_t function);
/* True if the code forms addresses from offsets to the GOT, which do not look like addresses. */
bool references_are_relative(const references *index);
bool references_is_function(const references *index, uint64_t address);
/* Adds to the set all that leads to the instructions. Returns the places where that begins, by address. If
 * `opened` is given, it also begins at each function that is not in that set. */
address_list references_climb(const references *index, address_list from, GHashTable *leading,
                              GHashTable *opened);
/* Adds to the set what leads to the instruction in its own function. */
void references_lead_to(const references *index, uint64_t address, GHashTable *leading);
/* The start of a short stretch of code that is the only way to the instruction. */
uint64_t references_block_start(const references *index, uint64_t address);
/* As code_function_start, which must sweep for it if the image has no symbols. */
uint64_t references_function_start(const references *index, uint64_t address);
