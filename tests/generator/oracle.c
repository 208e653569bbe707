#include "tests/generator/oracle.h"

typedef struct {
    bool faults; /* in ring 0 */
    bool traps_first;
    words state;
} arrival;

static uint64_t loaded_flags(uint64_t word)
{
    return (word & FLAGS_DEFINED & ~FLAG_MASK(FLAG_VM)) | FLAGS_FIXED;
}

/* The GDT holds the three flat segments that STAR implies, and nothing else. */
static arrival iret(const words *from, uint64_t live_flags)
{
    arrival got = {.state = *from, .traps_first = live_flags & FLAG_MASK(FLAG_TF)};
    uint64_t *word = got.state.word;
    word[FIELD_CS] &= 0xffff;
    word[FIELD_SS] &= 0xffff;
    word[FIELD_RFLAGS] = loaded_flags(word[FIELD_RFLAGS]);
    const bool runs =
        word[FIELD_CS] == USER_CS ? is_canonical(word[FIELD_RIP]) : word[FIELD_CS] == USER_CS_32;
    got.faults = !runs || word[FIELD_SS] != USER_SS || live_flags & FLAG_MASK(FLAG_NT);
    return got;
}

static arrival sysret(const words *from, bool amd)
{
    arrival got = {.state = *from};
    uint64_t *word = got.state.word;
    word[FIELD_RIP] = word[FIELD_RCX];
    word[FIELD_RFLAGS] = loaded_flags(word[FIELD_R11]) & ~FLAG_MASK(FLAG_RF);
    word[FIELD_CS] = USER_CS;
    word[FIELD_SS] = USER_SS;
    got.faults = !amd && !is_canonical(word[FIELD_RIP]);
    got.traps_first = word[FIELD_RFLAGS] & FLAG_MASK(FLAG_TF);
    return got;
}

static field_set differing(const words *a, const words *b)
{
    field_set found = 0;
    for (field each = 0; each < FIELD_COUNT; each++)
        found |= a->word[each] == b->word[each] ? 0 : FIELD_BIT(each);
    return found;
}

/* RAX is the result. A lost register counts as given up only if the profile or the report says so. */
static field_set excused(const setting *given, const observation *seen)
{
    return FIELD_BIT(FIELD_RAX) | given->said->undefined |
           (seen->exit == BY_SYSRET ? given->kernel->clobbers : 0);
}

static bool is_equivalent(const setting *given, const observation *seen, const arrival *got,
                          const arrival *wanted)
{
    if (got->faults || wanted->faults)
        return seen->exit == BY_IRET && got->faults && wanted->faults;
    field_set wrong = differing(&got->state, &wanted->state) & ~excused(given, seen);
    /* A register without a slot may be held to the user's value, or to its value at the last call. */
    wrong &= given->kernel->saved | differing(&got->state, &seen->user);
    if (wanted->state.word[FIELD_CS] == USER_CS_32 &&
        (uint32_t)got->state.word[FIELD_RSP] == (uint32_t)wanted->state.word[FIELD_RSP])
        wrong &= ~FIELD_BIT(FIELD_RSP);
    return !wrong;
}

static obligation_set against(const setting *given, const observation *seen, const arrival *got,
                              const words *reference)
{
    const arrival wanted = iret(reference, 0);
    const uint64_t flags = got->state.word[FIELD_RFLAGS] ^ wanted.state.word[FIELD_RFLAGS];
    obligation_set found = 0;
    if (!is_equivalent(given, seen, got, &wanted))
        found |= OBLIGATION_BIT(OBLIGATION_EQUIVALENCE);
    if (!got->faults && !wanted.faults && (got->traps_first || flags & FLAG_MASK(FLAG_TF)))
        found |= OBLIGATION_BIT(OBLIGATION_SINGLE_STEP);
    if (got->faults && (seen->exit == BY_SYSRET || !wanted.faults))
        found |= OBLIGATION_BIT(OBLIGATION_NO_KERNEL_FAULT);
    return found;
}

obligation_set oracle_violations(const setting *given, const observation *seen)
{
    const arrival got =
        seen->exit == BY_IRET ? iret(&seen->live, seen->live_flags) : sysret(&seen->live, seen->amd);
    /* If `check` means another frame, its reference is not ours. */
    obligation_set found = seen->reference_count && !given->said->other_frame ? ~0U : 0;
    for (unsigned i = 0; i < seen->reference_count; i++)
        found &= against(given, seen, &got, &seen->references[i]);
    /* A frame that the entry code has spoilt counts, even if the exit then faults. */
    if (!seen->edited && is_canonical(seen->user.word[FIELD_RIP]) &&
        differing(&got.state, &seen->user) & ~excused(given, seen))
        found |= OBLIGATION_BIT(OBLIGATION_ROUND_TRIP);
    return found | seen->violated;
}

bool oracle_leaks(const observation *seen, const observation *twin)
{
    return !seen->knows_kernel && twin->exit == seen->exit && twin->path == seen->path &&
           differing(&seen->live, &twin->live);
}
