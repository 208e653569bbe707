#include "image/patch/thunk.h"

#include "image/format/section.h"
#include "image/patch/draft.h"
#include "image/patch/index.h"
#include "image/symbols/symbol.h"

enum { LONGEST_BODY = 3 };

/* Linux builds a thunk for RSP too, which cannot work, and refuses a site that uses it. */
static const char *const REGISTERS[RETURN_THUNK] = {"rax", "rcx", "rdx", "rbx", NULL,  "rbp", "rsi", "rdi",
                                                    "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

uint64_t thunk_address(const image *kernel, unsigned number)
{
    if (number == RETURN_THUNK)
        return symbol_address(kernel, "__x86_return_thunk");
    g_autofree char *name = g_strconcat("__x86_indirect_thunk_", REGISTERS[number], NULL);
    return REGISTERS[number] ? symbol_address(kernel, name) : 0;
}

static const char *write_body(site_draft *draft, const edit *body)
{
    if (body->address != draft->address)
        return "a thunk starts in the middle of it";
    for (unsigned i = 0; i < draft->variants->len; i++) {
        code_window code = draft_window(draft, i, body);
        code.length = draft->length;
        encoding_register_branch(code, false, (unsigned)body->operand);
    }
    draft_set_source(draft, draft->variants->len, draft->address);
    return NULL;
}

/* A paranoid thunk is the end of a CFI check, and is left to `cfi-checks`. */
static void list_if_indirect(image *kernel, const image_symbol *symbol)
{
    const char *suffix = *symbol->name == '_' && g_str_has_prefix(symbol->name, "__x86_indirect_")
                             ? strstr(symbol->name, "thunk_")
                             : NULL;
    for (unsigned number = 0; suffix && number < RETURN_THUNK; number++) {
        if (!g_strcmp0(suffix + strlen("thunk_"), REGISTERS[number]) && !strstr(symbol->name, "_paranoid_"))
            list_add(kernel->pool, &kernel->thunks.named, {symbol->address, number});
    }
}

void thunk_edits_read(image *kernel, GArray *edits)
{
    static const edit_kind BODY = {.stage = STAGE_LATE, .apply = write_body, .stands_in = true};
    for (unsigned number = 0; number < RETURN_THUNK; number++) {
        const edit body = {.kind = &BODY,
                           .address = thunk_address(kernel, number),
                           .length = LONGEST_BODY,
                           .operand = number};
        if (body.address)
            edit_add(kernel, edits, body, "thunks", NULL);
    }
    for (guint i = 0; i < kernel->symbols->len; i++)
        list_if_indirect(kernel, &g_array_index(kernel->symbols, image_symbol, i));
}

const thunk_set *patch_thunks(const image *kernel)
{
    return &kernel->thunks;
}

const patch_site *patch_site_in_thunk(const image *kernel, uint64_t address)
{
    const patch_site *copied = kernel->thunks.call_template;
    return copied && address - copied->address < copied->length ? copied : patch_site_behind(kernel, address);
}

/* The template goes only where the compiler has left NOPs for it. */
bool patch_tracks_call(const image *kernel, uint64_t target)
{
    const thunk_set *all = &kernel->thunks;
    const unsigned size = all->call_template ? all->call_template->length - 1 : 0;
    const uint8_t *padding = size ? image_span(kernel, target - size, size) : NULL;
    return padding && padding[0] == OPCODE_NOP && memcmp(padding, padding + 1, size - 1) == 0 &&
           !list_has(all->untracked, target);
}
