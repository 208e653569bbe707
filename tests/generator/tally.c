#include "tests/generator/tally.h"

/* With fewer programs, a count of zero says nothing. */
enum { ENOUGH_PROGRAMS = 50 };

/* `fast-path` asks that some run exists, so no run can violate it. */
static bool has_oracle(obligation which)
{
    return which != OBLIGATION_FAST_PATH;
}

static void add_exit(tally *all, const experiment *done, exit_kind kind)
{
    const obligation_set refuted = done->said.refuted[kind], violated = done->violated[kind];
    for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
        all->exits[each].proved += done->reached[kind] && done->said.proved[kind] >> each & 1;
        all->exits[each].refuted += refuted >> each & 1;
        all->exits[each].violated += violated >> each & 1;
        all->exits[each].confirmed += (refuted & violated) >> each & 1;
    }
}

void tally_add(tally *all, const program *kernel, const experiment *done)
{
    const int status = done->said.status;
    all->programs++;
    all->right += kernel->faults->len == 0;
    all->proved += status == STATUS_PROVED;
    all->refuted += status == STATUS_REFUTED;
    all->unknown += status == STATUS_UNKNOWN;
    all->confirmed += experiment_confirms(done);
    all->findings[finding_of(kernel, done)]++;
    for (unsigned kind = 0; kind <= EXIT_KINDS; kind++)
        all->reached[kind] += done->reached[kind];
    for (exit_kind kind = 0; kind < EXIT_KINDS; kind++)
        add_exit(all, done, kind);
}

void tally_print(const tally *all)
{
    g_print("%u programs, %u right by construction: %u proved, %u refuted, %u unknown, %u timed out\n",
            all->programs, all->right, all->proved, all->refuted, all->unknown,
            all->findings[FINDING_TIME_OUT]);
    g_print("runs: %lu reached sysretq, %lu reached iretq, %lu neither; they confirm %u refuted programs\n",
            all->reached[BY_SYSRET], all->reached[BY_IRET], all->reached[EXIT_KINDS], all->confirmed);
    g_print("%-16s %15s %8s %9s %6s\n", "exits", "proved and run", "refuted", "violated", "both");
    for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
        if (has_oracle(each))
            g_print("%-16s %15u %8u %9u %6u\n", obligation_id(each), all->exits[each].proved,
                    all->exits[each].refuted, all->exits[each].violated, all->exits[each].confirmed);
    }
    g_print("%u false proofs, %u crashes, %u right programs blamed; %u false alarms, %u unconfirmed\n",
            all->findings[FINDING_FALSE_PROOF], all->findings[FINDING_CRASH],
            all->findings[FINDING_BAD_ORACLE], all->findings[FINDING_FALSE_ALARM],
            all->findings[FINDING_UNCONFIRMED]);
}

static bool lacks(bool lacking, const char *what, const char *which)
{
    if (lacking)
        g_print("vacuous: %s%s\n", what, which);
    return lacking;
}

bool tally_is_vacuous(const tally *all)
{
    if (all->programs < ENOUGH_PROGRAMS)
        return false;
    const uint64_t fewer = MIN(all->reached[BY_SYSRET], all->reached[BY_IRET]);
    bool vacuous =
        lacks(all->proved < all->programs / 6, "less than a sixth of the programs were proved", "");
    vacuous |= lacks(all->refuted < all->programs / 6, "less than a sixth of the programs were refuted", "");
    vacuous |=
        lacks(all->confirmed < all->refuted / 2, "runs confirm less than half of the refuted programs", "");
    vacuous |= lacks(fewer <= all->reached[EXIT_KINDS], "too few runs reached each exit", "");
    for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
        if (!has_oracle(each))
            continue;
        vacuous |= lacks(!all->exits[each].proved, "no run met a proof of ", obligation_id(each));
        vacuous |= lacks(!all->exits[each].violated, "no run violated ", obligation_id(each));
    }
    return vacuous;
}
