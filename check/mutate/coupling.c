#include "check/mutate/coupling.h"

typedef struct {
    const instruction *decoded;
    side by;
    term before[CPU_COUNT], after[CPU_COUNT];
} reading;

struct coupling {
    segment *seg;
    LIST(reading) readings;
};

coupling *coupling_new(segment *seg)
{
    coupling *answers = ARENA_NEW(seg->pool, coupling, 1);
    answers->seg = seg;
    return answers;
}

/* Three MSRs are modelled, and the sides may differ in them. */
static bool has_same_inputs(const reading *earlier, const term *before)
{
    static const cpu_register BASES[] = {CPU_FS_BASE, CPU_GS_BASE, CPU_OTHER_GS_BASE};
    bool is_same = true;
    for (field each = 0; each < FIELD_RIP; each++)
        is_same &=
            !(instruction_reads(earlier->decoded) & FIELD_BIT(each)) || earlier->before[each] == before[each];
    for (size_t i = 0; i < G_N_ELEMENTS(BASES); i++)
        is_same &= earlier->before[BASES[i]] == before[BASES[i]];
    return is_same;
}

static void repeat(const reading *earlier, state *now)
{
    for (field each = 0; each < FIELD_RIP; each++) {
        if (instruction_writes(earlier->decoded) & FIELD_BIT(each))
            now->word[each] = earlier->after[each];
    }
    if (earlier->decoded->mnemonic == ZYDIS_MNEMONIC_LSL)
        now->word[CPU_ZF] = earlier->after[CPU_ZF];
}

void coupling_step(coupling *answers, state *now, const term *before)
{
    const instruction *decoded = answers->seg->explored.at->decoded;
    const ZydisMnemonic name = decoded->mnemonic;
    if (now->side == SIDE_BOTH ||
        (name != ZYDIS_MNEMONIC_LSL && name != ZYDIS_MNEMONIC_RDMSR && name != ZYDIS_MNEMONIC_RDPID))
        return;
    EACH(earlier, answers->readings) {
        if (earlier->by != now->side && instruction_equal(earlier->decoded, decoded) &&
            has_same_inputs(earlier, before)) {
            repeat(earlier, now);
            return;
        }
    }
    reading *added = list_add(answers->seg->pool, &answers->readings, {decoded, .by = now->side});
    for (unsigned i = 0; i < CPU_COUNT; i++) {
        added->before[i] = before[i];
        added->after[i] = now->word[i];
    }
}
