#include "image/linux/features.h"

#include "image/format/section.h"
#include "image/patch/index.h"
#include "image/symbols/symbol.h"

/* Bugs are numbered on from the last word of features. */
const char *linux_shown_feature(const image *kernel, uint64_t number)
{
    static const char *const arrays[] = {"x86_cap_flags", "x86_bug_flags"};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        const image_symbol *array = image_symbol_named(kernel, arrays[i]);
        if (!array)
            return NULL;
        const uint64_t count = symbol_extent(kernel, array) / sizeof(uint64_t) / 32 * 32;
        if (number < count) {
            const uint8_t *slot =
                image_span(kernel, array->address + number * sizeof(uint64_t), sizeof(uint64_t));
            return slot && load_unsigned(slot, 8) ? image_string(kernel, load_unsigned(slot, 8)) : NULL;
        }
        number -= count;
    }
    return NULL;
}

static bool is_verw(const image *kernel, uint64_t address)
{
    const uint8_t *bytes = image_span(kernel, address, 3);
    return bytes && memcmp(bytes, "\x0f\x00\x2d", 3) == 0;
}

/* An alternative either puts VERW in, or takes out the jump over it. */
static bool guards_verw(const image *kernel, uint64_t number)
{
    const uint64_t start = symbol_address(kernel, "__entry_text_start"),
                   end = symbol_address(kernel, "__entry_text_end");
    size_t count = 0;
    const edit *each = start < end ? edits_within(kernel, start, end - start, &count) : NULL;
    for (; count > 0; count--, each++)
        if (each->kind->stage == STAGE_ALTERNATIVE && each->key == number &&
            is_verw(kernel, each->replacement_length ? each->operand : each->address + each->length))
            return true;
    return false;
}

/* Each stable branch took a bit that it had free. Any other bit before a VERW is a mistake, not the switch.
 */
const char *linux_feature_name(const image *kernel, uint64_t number)
{
    const bool may_be_verw = number == 3 * 32 + 18 || number == 11 * 32 + 18 || number == 11 * 32 + 19;
    return may_be_verw && guards_verw(kernel, number) ? "CLEAR_CPU_BUF" : linux_shown_feature(kernel, number);
}
