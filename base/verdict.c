#include "base/verdict.h"

#include <glib.h>

static const char *const NAMES[] = {
    [VERDICT_NOT_APPLICABLE] = "not-applicable",
    [VERDICT_PROVED] = "proved",
    [VERDICT_WAIVED] = "waived",
    [VERDICT_UNKNOWN] = "unknown",
    [VERDICT_REFUTED] = "refuted",
};

const char *verdict_name(verdict value)
{
    return NAMES[value];
}

bool verdict_parse(const char *name, verdict *value)
{
    for (verdict each = 0; each < G_N_ELEMENTS(NAMES); each++) {
        if (g_strcmp0(name, NAMES[each]) == 0) {
            *value = each;
            return true;
        }
    }
    return false;
}

verdict verdict_worst(verdict a, verdict b)
{
    return MAX(a, b);
}

verdict verdict_overall(verdict value)
{
    return value < VERDICT_UNKNOWN ? VERDICT_PROVED : value;
}
