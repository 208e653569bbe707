/* Reading an image's code without running it. Instructions are found by decoding from the symbol before them.
 */
#pragma once

#include "base/list.h"
#include "exec/isa/instruction.h"
#include "image/image.h"

/* Calls `found` with the address of each occurrence of the bytes in executable sections, in order. */
void scan_bytes(const image *kernel, const char *bytes, void (*found)(void *context, uint64_t address),
                void *context);

typedef enum {
    SWEEP_SURE,
    SWEEP_DOUBTFUL, /* bytes shortly before it, or the byte itself, are no instruction */
    SWEEP_DATA,     /* the symbol is not code */
} sweep_result;

/* The instruction that holds the byte at `address`; its length is 0 if there is none. */
sweep_result scan_instruction_over(const image *kernel, uint64_t address, instruction *holder);
/* The same, going on from the last such sweep where it can. The cursor starts as zeros. */
typedef struct {
    uint64_t start, at, sure_from;
} sweep_cursor;
sweep_result scan_on_to(const image *kernel, sweep_cursor *last, uint64_t address, instruction *holder);
/* The instruction that ends at `address`. */
bool scan_instruction_before(const image *kernel, uint64_t address, instruction *previous);

typedef struct {
    uint64_t from, to;
} direct_jump;
typedef LIST(direct_jump) jump_list;

/* Every direct jump, branch or call to one of the addresses in the set. */
jump_list scan_jumps_to(arena *pool, const image *kernel, GHashTable *targets);
jump_list scan_jumps_to_address(arena *pool, const image *kernel, uint64_t target);
/* The address of each instruction with this mnemonic whose opcode is these bytes. */
address_list scan_instructions(arena *pool, const image *kernel, const char *opcode, ZydisMnemonic mnemonic);
/* Where a sweep that is to reach the address begins. */
uint64_t scan_start_before(const image *kernel, uint64_t address);
