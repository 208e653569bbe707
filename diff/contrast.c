#include "diff/contrast.h"

#include <inttypes.h>

static bool hit_breakpoint(const observation *seen)
{
    return seen->vector == VECTOR_DEBUG && !seen->stepped;
}

static contrast_set fault_contrast(const replay_case *both, const observation *exit,
                                   const observation *reference)
{
    /* A fast exit faults on the user's stack, so its fault is never the reference's. */
    const bool alike = both->way[WAY_EXIT].instruction == TRY_IRETQ && exit->ring == reference->ring &&
                       exit->vector == reference->vector && exit->error_code == reference->error_code;
    if (alike)
        return 0;
    return exit->ring == 0 ? CONTRAST_KERNEL_FAULT | CONTRAST_FAULT : CONTRAST_FAULT;
}

/* Only the bits in `compared`'s masks count. */
static contrast_set differences(const replay_case *both, const observation *exit,
                                const observation *reference, const expectation *compared)
{
    if (exit->ring == 0 || reference->ring == 0)
        return fault_contrast(both, exit, reference);
    const bool either_stepped = exit->stepped || reference->stepped;
    return (exit->stepped != reference->stepped ? CONTRAST_STEP : 0U) |
           (!either_stepped && hit_breakpoint(exit) != hit_breakpoint(reference) ? CONTRAST_RESUME : 0U) |
           ((exit->rip ^ reference->rip) & compared->rip_mask ? CONTRAST_RIP : 0U) |
           (exit->cs != reference->cs ? CONTRAST_CS : 0U) |
           ((exit->rflags ^ reference->rflags) & compared->rflags_mask ? CONTRAST_RFLAGS : 0U) |
           ((exit->rsp ^ reference->rsp) & compared->rsp_mask ? CONTRAST_RSP : 0U) |
           (exit->ss != reference->ss ? CONTRAST_SS : 0U);
}

contrast contrast_case(predictor *oracle, platform where, const replay_case *both, const observation *seen)
{
    contrast found;
    for (way each = 0; each < WAY_COUNT; each++) {
        const question asked = {oracle, where, &both->way[each]};
        const effect predicted = predict(&asked);
        found.way[each] = classify_trial(&asked, &predicted, &seen[each]);
    }
    const expectation *const exit = &found.way[WAY_EXIT].expected, *const reference =
                                                                       &found.way[WAY_REFERENCE].expected;
    const expectation compared = {.rip_mask = exit->rip_mask & reference->rip_mask,
                                  .rflags_mask = exit->rflags_mask & reference->rflags_mask &
                                                 (exit->seen.rflags ^ reference->seen.rflags),
                                  .rsp_mask = exit->rsp_mask & reference->rsp_mask};
    found.predicted = differences(both, &exit->seen, &reference->seen, &compared);
    found.shown = found.predicted & differences(both, &seen[WAY_EXIT], &seen[WAY_REFERENCE], &compared);
    return found;
}

char *contrast_text(contrast_set kinds, const replay_case *both, const observation *seen)
{
    const observation *const exit = &seen[WAY_EXIT], *const reference = &seen[WAY_REFERENCE];
    g_autofree char *trap = trap_text(exit), *reference_trap = trap_text(reference);
    if (kinds & (CONTRAST_KERNEL_FAULT | CONTRAST_FAULT) && exit->ring == 0)
        return g_strdup_printf("%s at the %s, with rsp = %#" PRIx64, trap,
                               trial_instruction_name(&both->way[WAY_EXIT]), exit->rsp);
    if (kinds & CONTRAST_STEP)
        return g_strdup(exit->stepped ? "#DB before the first instruction" : "no #DB where IRETQ has one");
    /* A fault sets RF in its frame, on Bochs; where both have it, it is no part of the difference. */
    const uint64_t hidden = exit->rflags & reference->rflags & FLAG_MASK(FLAG_RF);
    const struct {
        contrast_kind kind;
        const char *name;
        uint64_t actual, wanted;
    } words[] = {{CONTRAST_RIP, "rip", exit->rip, reference->rip},
                 {CONTRAST_CS, "cs", exit->cs, reference->cs},
                 {CONTRAST_RFLAGS, "rflags", exit->rflags & ~hidden, reference->rflags & ~hidden},
                 {CONTRAST_RSP, "rsp", exit->rsp, reference->rsp},
                 {CONTRAST_SS, "ss", exit->ss, reference->ss}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (kinds & words[i].kind)
            return g_strdup_printf("%s = %#" PRIx64 ", not %#" PRIx64, words[i].name, words[i].actual,
                                   words[i].wanted);
    return g_strdup_printf("%s, not %s", trap, reference_trap);
}
