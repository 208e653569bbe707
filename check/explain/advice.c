#include "check/explain/advice.h"

#include "check/explain/counterexample.h"
#include "check/explain/guard_patch.h"
#include "spec/language/expression.h"

static term remedy_holds(segment *seg, const exit_state *end, const remedy *cure)
{
    const expression *tree = expression_parse(seg->pool, cure->expression, NAMES_OF_FRAME, NULL);
    return expression_holds(tree, &(expression_scope){.cpu = &seg->cpu, .fields = &end->leaving.reference},
                            NULL);
}

typedef LIST(const remedy *) remedy_list;

/* `except` may be NULL. */
static bool mends(segment *seg, const exit_state *end, term broken, remedy_list cures, const remedy *except)
{
    term tested = end->at->path;
    EACH(cure, cures)
        tested = *cure == except ? tested : term_and(tested, remedy_holds(seg, end, *cure));
    return segment_decide(seg, term_and(broken, tested)) == ANSWER_UNSATISFIABLE &&
           segment_decide(seg, tested) == ANSWER_SATISFIABLE;
}

/* As few of the usual tests as rule the fault out; none if all of them together do not. */
static remedy_list missing_tests(segment *seg, const exit_state *end, term broken)
{
    remedy_list cures = {0};
    if (end->leaving.instruction == EXIT_IRETQ)
        return cures;
    for (const remedy *cure = counterexample_remedies(seg->pool, &seg->cpu, end->leaving.instruction);
         cure->name; cure++)
        list_add(seg->pool, &cures, cure);
    if (!mends(seg, end, broken, cures, NULL))
        cures.count = 0;
    for (unsigned i = cures.count; i-- > 0;) {
        if (!mends(seg, end, broken, cures, cures.at[i]))
            continue;
        for (unsigned later = i + 1; later < cures.count; later++)
            cures.at[later - 1] = cures.at[later];
        cures.count--;
    }
    return cures;
}

static term has_selectors_of(const segment *seg, const exit_state *end, exit_instruction exit)
{
    const frame *wanted = &end->leaving.reference;
    return term_and(term_equal(frame_field(wanted, FIELD_CS), returns_user_cs(&seg->cpu, exit)),
                    term_equal(frame_field(wanted, FIELD_SS), returns_user_ss(&seg->cpu, exit)));
}

/* The reference faults although the frame has the exit's own selectors and a RIP that suits any mode. */
static bool blames_descriptors(const segment *seg, const exit_state *end, term broken)
{
    term plain = term_and(has_selectors_of(seg, end, end->leaving.instruction),
                          term_is(term_extract(end->leaving.reference.word[FIELD_RIP], 32, 32), 0));
    term refused = return_pair_reference_outcome(&seg->cpu, &end->leaving).faults;
    return segment_decide(seg, term_and(broken, term_and(plain, refused))) == ANSWER_SATISFIABLE;
}

/* True if Intel shows no fault, or only one that tests would mend. */
static bool is_amds_alone(segment *seg, const exit_state *end, term broken)
{
    term on_intel = term_and(broken, term_not(seg->cpu.amd));
    return segment_decide(seg, on_intel) == ANSWER_UNSATISFIABLE || missing_tests(seg, end, on_intel).count;
}

static const char *other_advice(segment *seg, const exit_state *end, term broken)
{
    term nested = term_bit(end->leaving.live.word[FIELD_RFLAGS], FLAG_NT),
         traced = term_bit(end->leaving.live.word[FIELD_RFLAGS], FLAG_TF);
    if (end->leaving.instruction == EXIT_IRETQ &&
        segment_decide(seg, term_and(broken, term_not(term_or(nested, traced)))) == ANSWER_UNSATISFIABLE)
        return "The user's NT or TF is still live at IRETQ. Put both in FMASK; after SYSENTER, clear them "
               "with POPF.";
    if ((seg->target->facts.star >> 48 & 3) != 3 && end->leaving.instruction != EXIT_IRETQ &&
        !exit_is_sysexit(end->leaving.instruction) && is_amds_alone(seg, end, broken))
        return "Set the two low bits of STAR[63:48]: AMD's SYSRET does not give SS an RPL of 3.";
    if (segment_decide(seg, term_and(broken, seg->cpu.cached_ss_usable)) == ANSWER_UNSATISFIABLE)
        return "AMD's SYSRET keeps the cached descriptor of a null SS. Take this exit only if the live SS "
               "is not null, or reload SS in the task switch and leave out `cached-ss = any`.";
    if (end->leaving.instruction != EXIT_IRETQ && blames_descriptors(seg, end, broken))
        return "IRETQ faults on the descriptors of this exit's selectors, and the exit never reads the GDT. "
               "Give the GDT the user's code and stack descriptors.";
    if (end->leaving.instruction == EXIT_SYSRETL && seg->entry->rule.via == VIA_SYSCALL &&
        segment_decide(seg, term_and(broken, has_selectors_of(seg, end, EXIT_SYSRETQ))) == ANSWER_SATISFIABLE)
        return "Without REX.W, SYSRET returns to 32-bit code. Write `sysretq`, or in NASM `o64 sysret`.";
    return "No test of the frame mends this: the exit does not load what the frame held after the last call. "
           "Check the order of the restores, the exit's operand size, and any store that may reach the "
           "frame. What is meant can be declared with `clobbers`, [edit], or `edits-frame` under "
           "[call NAME]; a frame that is found again through a pointer, with [stable]; and one that a "
           "handler returns, with `result = any_frame`.";
}

static const char *advise_tests(const segment *seg, remedy_list cures)
{
    g_autoptr(GString) tests = g_string_new(NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (unsigned i = 0; i < cures.count; i++) {
        const remedy *cure = cures.at[i];
        g_string_append_printf(tests, "%s`%s`", i ? " and " : "", cure->expression);
        g_string_append_printf(lines, "%s`%s = %s`", i ? " and " : "", cure->name, cure->expression);
    }
    return arena_printf(
        seg->pool,
        "Take this exit only if %s. If the kernel guarantees that elsewhere, add %s under [assume].",
        tests->str, lines->str);
}

void advice_record(node *example, segment *seg, const exit_state *end, term broken)
{
    const remedy_list cures = missing_tests(seg, end, broken);
    node_add_text(example, "advice", "%s",
                  cures.count ? advise_tests(seg, cures) : other_advice(seg, end, broken));
    EACH(cure, cures)
        guard_patch_record(example, seg, end, *cure);
}
