#include "diff/entry_expectation.h"

#include <inttypes.h>
#include <string.h>

/* A fault sets RF in its frame, and an instruction that completes clears it. Neither is `deliver`'s doing, so
 * RF is compared only in a frame that comes between two instructions. */
#define RF FLAG_MASK(FLAG_RF)

static entry_expectation refused(const entry_trial *tried, const entry_effect *predicted)
{
    entry_expectation expected = {{tried->from, tried->rcx, tried->r11, .error_code = predicted->fault_code,
                                   .vector = predicted->fault_vector},
                                  .rflags_ignored = RF,
                                  .frame_is_defined = predicted->fault_vector != VECTOR_DF};
    if (CAUSES[tried->cause].source == BY_HARDWARE)
        expected.seen.frame.rip += CAUSES[tried->cause].length;
    return expected;
}

entry_expectation entry_expectation_of(const entry_trial *tried, const entry_effect *predicted)
{
    if (predicted->faults)
        return refused(tried, predicted);
    const guest_frame *const state = &predicted->state;
    entry_expectation expected = {{*state, predicted->rcx, predicted->r11, .changed = predicted->changed},
                                  .frame_is_defined = true};
    memcpy(expected.seen.stack, predicted->pushed, sizeof predicted->pushed);
    if (predicted->pushed_count && tried->cause != CAUSE_INTERRUPT && tried->cause != CAUSE_NMI)
        expected.stack_ignored[predicted->pushed_count - WORDS_FROM_RFLAGS_UP] = RF;

    /* In the order of the events' priority. */
    if (predicted->traps_first || (tried->breakpoint == state->rip && !(state->rflags & RF))) {
        expected.seen.vector = VECTOR_DB;
        expected.seen.stepped = predicted->traps_first;
    } else {
        expected.seen.vector = state->rip - CAUSES_HIGH < GUEST_PAGE ? VECTOR_UD : VECTOR_PF;
        expected.seen.frame.rip += state->rip == CAUSES_HIGH + CAUSE_LATE;
        expected.rflags_ignored = RF;
    }
    return expected;
}

bool entry_expectation_met(const entry_expectation *expected, const entry_observation *seen)
{
    const entry_observation *const wanted = &expected->seen;
    guest_frame caught = seen->frame;
    caught.rflags ^= (caught.rflags ^ wanted->frame.rflags) & expected->rflags_ignored;
    for (size_t i = 0; i < ENTRY_STACK_WORDS; i++)
        if ((seen->stack[i] ^ wanted->stack[i]) & ~expected->stack_ignored[i])
            return false;
    return seen->vector == wanted->vector && seen->stepped == wanted->stepped &&
           seen->error_code == wanted->error_code && seen->changed == wanted->changed &&
           seen->rcx == wanted->rcx && seen->r11 == wanted->r11 &&
           (!expected->frame_is_defined || memcmp(&caught, &wanted->frame, sizeof caught) == 0);
}

static void append_state(GString *text, const guest_frame *state, uint64_t rcx, uint64_t r11)
{
    g_string_append_printf(text,
                           " rip=%#" PRIx64 " cs=%#" PRIx64 " rflags=%#" PRIx64 " rsp=%#" PRIx64
                           " ss=%#" PRIx64 " rcx=%#" PRIx64 " r11=%#" PRIx64,
                           state->rip, state->cs, state->rflags, state->rsp, state->ss, rcx, r11);
}

static void append_trap(GString *text, const entry_observation *seen)
{
    static const char *const NAMES[FIRST_INTERRUPT] = {
        [VECTOR_DB] = "breakpoint", [VECTOR_UD] = "#UD", [VECTOR_DF] = "#DF", [VECTOR_NP] = "#NP",
        [VECTOR_SS] = "#SS",        [VECTOR_GP] = "#GP", [VECTOR_PF] = "#PF"};
    if (seen->vector < FIRST_INTERRUPT && NAMES[seen->vector])
        g_string_append(text, seen->stepped ? "single step" : NAMES[seen->vector]);
    else
        g_string_append_printf(text, "vector %u", seen->vector);
    if (vector_has_error_code(seen->vector) && seen->vector != VECTOR_PF)
        g_string_append_printf(text, "(%#x)", seen->error_code);
}

char *entry_observation_text(const entry_observation *seen)
{
    GString *const text = g_string_new(NULL);
    append_trap(text, seen);
    g_string_append(text, " at");
    append_state(text, &seen->frame, seen->rcx, seen->r11);
    size_t count = ENTRY_STACK_WORDS;
    while (count && !seen->stack[count - 1])
        count--;
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s %#" PRIx64, i ? "" : " stack", seen->stack[i]);
    for (field which = 0; which < (field)REGISTER_COUNT; which++)
        if (seen->changed & FIELD_BIT(which))
            g_string_append_printf(text, " %s changed", field_name(which));
    return g_string_free(text, false);
}

static void append_gate(GString *text, const entry_trial *tried)
{
    const unsigned ist = gate_decode(tried->gate[0], tried->gate[1]).ist;
    g_string_append_printf(text, " vector=%u gate=%#" PRIx64 ",%#" PRIx64 " rsp0=%#" PRIx64, tried->vector,
                           tried->gate[0], tried->gate[1], tried->stacks[0]);
    if (ist)
        g_string_append_printf(text, " ist%u=%#" PRIx64, ist, tried->stacks[ist]);
    if (tried->cause == CAUSE_LOAD_DS || tried->cause == CAUSE_LOAD_SS)
        g_string_append_printf(text, " selector=%#x", tried->selector);
}

char *entry_trial_text(const entry_trial *tried)
{
    GString *const text = g_string_new(CAUSES[tried->cause].name);
    append_state(text, &tried->from, tried->rcx, tried->r11);
    if (tried->cause == CAUSE_SYSCALL)
        g_string_append_printf(text, " star=%#" PRIx64 " fmask=%#" PRIx64 " target=%#" PRIx64, tried->star,
                               tried->fmask, entry_msr_target(tried));
    else if (tried->cause == CAUSE_SYSENTER)
        g_string_append_printf(text, " sysenter-cs=%#x sysenter-esp=%#" PRIx64 " target=%#" PRIx64,
                               tried->sysenter_cs, tried->sysenter_esp, entry_msr_target(tried));
    else
        append_gate(text, tried);
    g_string_append_printf(text, " probe=%s", tried->breakpoint ? "breakpoint" : "fetch");
    return g_string_free(text, false);
}
