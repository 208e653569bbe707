/* Any bytes are refused with a message, or are a policy with a meaning. */
#include "policy/language/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(GError) error = NULL;
    const policy *rules = policy_parse(pool, "fuzz.policy", (const char *)data, size, &error);
    g_assert(!rules != !error);
    if (!rules)
        return 0;
    g_autoptr(term_store) store = term_store_new();
    const machine cpu = machine_new(store, &rules->facts, NULL);
    const frame saved = frame_variables(store, 0);
    const return_pair leaving = policy_return_pair(rules, &saved);
    g_assert(policy_admits(rules, &cpu, &saved, NULL) && return_pair_completes(&cpu, &leaving));
    return 0;
}
