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
    EACH(each, rules->entries)
        g_assert(profile_describe(pool, &each->head));
    EACH(each, rules->calls)
        g_assert(profile_describe(pool, &each->head));
    EACH(each, rules->waivers)
        g_assert(profile_describe(pool, &each->head));
    return 0;
}
