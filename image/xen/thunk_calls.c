#include "image/xen/thunk_calls.h"

#include "image/format/section.h"
#include "image/patch/draft.h"
#include "image/patch/index.h"
#include "image/patch/thunk.h"
#include "image/symbols/symbol.h"

static const char *apply(site_draft *draft, const edit *change)
{
    encoding_register_branch(draft_window(draft, 0, change), true, (unsigned)change->operand);
    return NULL;
}

static void add_if_thunk(image *kernel, GArray *edits, uint64_t address, uint64_t target)
{
    static const edit_kind THUNK_CALL = {.stage = STAGE_ALONE, .apply = apply};
    for (unsigned number = 0; number < RETURN_THUNK; number++) {
        const edit call = {.kind = &THUNK_CALL, .address = address, .length = BRANCH_SIZE, .operand = number};
        if (target == thunk_address(kernel, number))
            edit_add(kernel, edits, call, "entry code", NULL);
    }
}

void xen_thunk_calls_read(image *kernel, GArray *edits)
{
    const uint64_t start = symbol_address(kernel, "_stextentry");
    const uint64_t size = symbol_address(kernel, "_etextentry") - start;
    const uint8_t *code = image_span(kernel, start, size);
    for (uint64_t at = 0, length = 0; code && at < size; at += MAX(length, 1)) {
        length = encoding_shape(code + at, size - at).length;
        if (length == BRANCH_SIZE && code[at] == OPCODE_CALL)
            add_if_thunk(kernel, edits, start + at, start + at + length + load_signed(code + at + 1, 4));
    }
}
