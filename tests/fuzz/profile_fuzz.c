/* Any bytes are refused with a message, or are a profile whose rules can be looked up and described. */
#include "spec/language/profile.h"
#include "spec/text/profile_text.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(input_file) file = input_file_of(data, size);
    g_autoptr(arena) pool = arena_new();
    g_autoptr(GError) error = NULL;
    const profile *rules = profile_load(pool, size % 4 ? NULL : "linux", file.path, &error);
    g_assert(!rules != !error);
    if (!rules)
        return 0;
    profile_entry(rules, "entry_SYSCALL_64");
    profile_call(rules, "schedule.isra.0");
    const GPtrArray *const described[] = {rules->entries, rules->calls, rules->waivers};
    for (size_t i = 0; i < G_N_ELEMENTS(described); i++) {
        for (guint k = 0; k < described[i]->len; k++)
            g_assert(profile_describe(pool, described[i]->pdata[k]));
    }
    return 0;
}
