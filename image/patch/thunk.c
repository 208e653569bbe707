#include "image/patch/thunk.h"

#include "image/patch/draft.h"
#include "image/patch/index.h"
#include "image/symbols/symbol.h"

enum { LONGEST_BODY = 3 };

static const premise RETURN_THUNKS = {"return-thunks", "whichever return thunk boot selects acts as RET",
                                      "the returns of the functions that are entered",
                                      "The compiler emits a jump to the thunk in place of RET, and the "
                                      "thunks differ only in how they steer speculation."};
static const premise INDIRECT_THUNKS = {
    "indirect-thunks",
    "whichever form boot gives to a retpoline acts as the indirect call or jump that it stands for",
    "indirect calls and jumps",
    "The compiler emits a branch to the thunk in place of the indirect one, and the forms differ only in how "
    "they steer speculation."};

uint64_t thunk_address(const image *kernel, unsigned number)
{
    static const char *const registers[RETURN_THUNK] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp",
                                                        "rsi", "rdi", "r8",  "r9",  "r10", "r11",
                                                        "r12", "r13", "r14", "r15"};
    if (number == RETURN_THUNK)
        return symbol_address(kernel, "__x86_return_thunk");
    g_autofree char *name = g_strconcat("__x86_indirect_thunk_", registers[number], NULL);
    return symbol_address(kernel, name);
}

static const char *write_body(site_draft *draft, const edit *thunk)
{
    if (thunk->address != draft->address)
        return "a thunk starts in the middle of it";
    for (unsigned i = 0; i < draft->variants->len; i++) {
        code_window code = draft_window(draft, i, thunk);
        code.length = draft->length;
        if (thunk->operand == RETURN_THUNK)
            encoding_return(code);
        else
            encoding_register_branch(code, false, (unsigned)thunk->operand);
    }
    draft_set_source(draft, draft->variants->len, draft->address);
    return NULL;
}

void thunk_edits_read(image *kernel, GArray *edits)
{
    static const edit_kind THUNK = {.stage = STAGE_LATE, .apply = write_body};
    for (unsigned number = 0; number <= RETURN_THUNK; number++) {
        const edit body = {.kind = &THUNK,
                           .address = thunk_address(kernel, number),
                           .length = number == RETURN_THUNK ? 1 : LONGEST_BODY,
                           .operand = number};
        if (body.address && edit_add(kernel, edits, body, "thunks", NULL))
            image_assume(kernel, number == RETURN_THUNK ? &RETURN_THUNKS : &INDIRECT_THUNKS);
    }
}
