#include "check/infer/code_start.h"

#include "exec/flow/scan.h"

/* Where the last run of instructions begins in which `ends` is true of none. */
static uint64_t run_start(const image *kernel, uint64_t address, bool (*ends)(const instruction *))
{
    uint64_t start = scan_start_before(kernel, address);
    size_t available = 0;
    instruction each;
    for (uint64_t at = start; at < address;) {
        const uint8_t *bytes = image_bytes(kernel, at, &available);
        const bool decodes = bytes && instruction_decode(&each, bytes, available, at);
        const bool is_padding = decodes && at == start && each.mnemonic == ZYDIS_MNEMONIC_NOP;
        at = decodes ? instruction_end(&each) : at + 1;
        if (!decodes || is_padding || ends(&each))
            start = at;
    }
    return MIN(start, address);
}

static bool ends_block(const instruction *each)
{
    return each->flow != FLOW_NEXT;
}

static bool ends_function(const instruction *each)
{
    return each->flow != FLOW_NEXT && each->flow != FLOW_BRANCH && each->flow != FLOW_CALL;
}

uint64_t code_block_start(const image *kernel, uint64_t address)
{
    return run_start(kernel, address, ends_block);
}

uint64_t code_function_start(const image *kernel, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(kernel, address);
    return symbol ? symbol->address : run_start(kernel, address, ends_function);
}

uint64_t code_function_entry(const image *kernel, uint64_t address)
{
    uint64_t start = code_function_start(kernel, address);
    for (const image_symbol *label = image_symbol_before(kernel, start - 1); label && !label->is_data;
         label = image_symbol_before(kernel, label->address - 1)) {
        const image_symbol *own = image_symbol_before(kernel, start);
        instruction last;
        if (address - label->address < label->size)
            return label->address;
        if (!own || own->size || g_ascii_isupper(own->type) || !scan_instruction_before(kernel, start, &last))
            break;
        start = label->address;
    }
    return start;
}
