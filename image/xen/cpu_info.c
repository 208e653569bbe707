#include "image/xen/cpu_info.h"

#include "image/format/section.h"
#include "image/symbols/symbol.h"

/* Entry code points a register at the structure's last byte. */
enum { CPU_INFO_LAST = 0x107, PATTERN_SIZE = 7 };

/* movb $0 or $1, DISPLACEMENT(%REGISTER); mov %REGISTER, %cr3 */
static bool sets_flag_and_cr3(const uint8_t *code)
{
    return code[0] == 0xc6 && (code[1] & 0xf8) == 0x40 && code[3] <= 1 && code[4] == 0x0f &&
           code[5] == 0x22 && (code[6] & 0xf8) == 0xd8;
}

/* Security updates have moved it within a release. It is the flag that goes with every switch of page tables.
 */
static bool find_use_pv_cr3(const image *kernel, uint64_t *offset)
{
    const uint64_t start = symbol_address(kernel, "_stextentry");
    const uint64_t size = symbol_address(kernel, "_etextentry") - start;
    const uint8_t *code = image_span(kernel, start, size);
    bool found = false;
    for (uint64_t at = 0; code && at + PATTERN_SIZE <= size; at++) {
        if (!sets_flag_and_cr3(code + at))
            continue;
        const uint64_t here = CPU_INFO_LAST + load_signed(code + at + 2, 1);
        if (found && here != *offset)
            return false;
        *offset = here;
        found = true;
    }
    return found;
}

bool xen_member_offset(const image *kernel, const char *path, uint64_t *offset)
{
    return g_str_equal(path, "cpu_info.use_pv_cr3") && find_use_pv_cr3(kernel, offset);
}
