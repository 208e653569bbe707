/* Shrinking a state toward the ordinary frame, and the tests that would have refused it. */
#include "check/explain/counterexample.h"

#include "check/explain/frame_guess.h"
#include "smt/search/prefer.h"
#include "spec/x86/ordinary.h"

#include <inttypes.h>

static void prefer(term_list *soft_constraints, term condition)
{
    if (!term_is_true(condition) && !term_is_false(condition))
        term_list_add(soft_constraints, condition);
}

static void prefer_same(term_list *soft_constraints, term a, term b, uint64_t bits)
{
    prefer(soft_constraints, term_equal(term_with(OP_AND, a, bits), term_with(OP_AND, b, bits)));
}

/* One soft constraint a defined bit, so that only the flags that matter depart. */
static void prefer_flags(term_list *soft_constraints, term flags, term ordinary)
{
    prefer_same(soft_constraints, flags, ordinary, ~FLAGS_DEFINED);
    for (unsigned bit = 0; bit <= FLAG_ID; bit++) {
        if (FLAGS_DEFINED & FLAG_MASK(bit))
            prefer(soft_constraints, term_equal(term_bit(flags, bit), term_bit(ordinary, bit)));
    }
}

/* For a word that cannot be ordinary: the values that a reader will recognise. */
static void prefer_landmarks(term_list *soft_constraints, field which, term word, term ordinary)
{
    if (which == FIELD_RIP || which == FIELD_RSP) {
        prefer(soft_constraints, term_is(word, UINT64_C(1) << 32));
        prefer(soft_constraints, term_is(word, UINT64_C(1) << 47));
        prefer(soft_constraints, term_is(word, UINT64_C(1) << 56));
    }
    if (which == FIELD_CS || which == FIELD_SS) {
        prefer(soft_constraints, term_equal(word, term_with(OP_SUB, ordinary, 16)));
        prefer_same(soft_constraints, word, ordinary, ~UINT64_C(0xff));
        prefer_same(soft_constraints, word, ordinary, 7);
    } else {
        prefer(soft_constraints, term_is(word, 0));
    }
}

static void prefer_ordinary(term_list *soft_constraints, const return_pair *leaving, const frame *ordinary)
{
    const term *word = leaving->reference.word;
    prefer(soft_constraints, term_equal(word[FIELD_CS], ordinary->word[FIELD_CS]));
    prefer(soft_constraints, term_equal(word[FIELD_SS], ordinary->word[FIELD_SS]));
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        const field carried = ordinary_carries(leaving->instruction, each);
        if (carried != FIELD_COUNT)
            prefer(soft_constraints, term_equal(word[each], word[carried]));
    }
    for (field each = FIELD_COUNT; each-- > 0;)
        prefer(soft_constraints, term_equal(word[each], ordinary->word[each]));
}

/* Keeps the soft constraints that were met, and looks for a plainer value of each word that is still unusual.
 */
static void polish(solver *prover, const return_pair *leaving, const frame *ordinary, term formula,
                   term_list first, model **example)
{
    term_list soft_constraints = {0};
    for (unsigned i = 0; i < first.count; i++) {
        if (model_value(*example, first.at[i]))
            prefer(&soft_constraints, first.at[i]);
    }
    const unsigned met = soft_constraints.count;
    for (field each = FIELD_COUNT; each-- > 0;) {
        const term word = leaving->reference.word[each], usual = ordinary->word[each];
        const field carried = ordinary_carries(leaving->instruction, each);
        const uint64_t value = model_value(*example, word);
        if (value == model_value(*example, usual) ||
            (carried != FIELD_COUNT && value == model_value(*example, leaving->reference.word[carried])))
            continue;
        if (each == FIELD_RFLAGS || carried == FIELD_RFLAGS)
            prefer_flags(&soft_constraints, word, usual);
        else
            prefer_landmarks(&soft_constraints, each, word, usual);
    }
    model *better = NULL;
    if (soft_constraints.count > met &&
        solver_prefer(prover, formula, soft_constraints, &better) == ANSWER_SATISFIABLE) {
        model_free(*example);
        *example = better;
    }
}

static void prefer_all(term_list *soft_constraints, term_list more)
{
    for (unsigned i = 0; i < more.count; i++)
        prefer(soft_constraints, more.at[i]);
}

/* The solver settles everything but the frame, which is then guessed. `*example` stays NULL if no guess fits.
 */
static answer find_by_guessing(solver *prover, const machine *cpu, const return_pair *leaving, term formula,
                               term_list soft_constraints, model **example)
{
    const frame ordinary = ordinary_example(cpu, leaving->instruction);
    term_list all = {0};
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (leaving->reference.word[each]->op != OP_VARIABLE)
            prefer(&all, term_equal(leaving->reference.word[each], ordinary.word[each]));
    }
    prefer_all(&all, soft_constraints);
    g_autoptr(model) found = NULL;
    const answer result = solver_prefer(prover, formula, all, &found);
    for (unsigned i = 0; found && i < all.count; i++) {
        if (model_value(found, all.at[i]))
            formula = term_and(formula, all.at[i]);
    }
    *example = found && guess_frame(cpu, leaving, formula, found) ? g_steal_pointer(&found) : NULL;
    return result;
}

answer counterexample_find(solver *prover, const machine *cpu, const return_pair *leaving, term formula,
                           term_list soft_constraints, model **example)
{
    if (term_is_false(formula) || !example)
        return solver_decide(prover, formula, example);
    if (guess_is_possible(leaving)) {
        const answer guessed = find_by_guessing(prover, cpu, leaving, formula, soft_constraints, example);
        if (guessed != ANSWER_SATISFIABLE || *example)
            return guessed;
    }
    const frame ordinary = ordinary_example(cpu, leaving->instruction);
    term_list all = {0};
    prefer_ordinary(&all, leaving, &ordinary);
    prefer(&all, cpu->cached_ss_usable);
    prefer(&all, term_not(cpu->la57));
    prefer(&all, term_not(cpu->amd));
    prefer_all(&all, soft_constraints);
    const answer result = solver_prefer(prover, formula, all, example);
    if (result == ANSWER_SATISFIABLE)
        polish(prover, leaving, &ordinary, formula, all, example);
    return result;
}

static remedy selector_remedy(arena *pool, const char *name, field which, term selector)
{
    return (remedy){name, arena_printf(pool, "%s == 0x%" PRIx64, field_name(which), selector->value), which,
                    selector->value};
}

const remedy *counterexample_remedies(arena *pool, const machine *cpu, exit_instruction instruction)
{
    remedy *list = ARENA_NEW(pool, remedy, 8), *next = list;
    if (instruction == EXIT_IRETQ)
        return list;
    *next++ = (remedy){"no-trap-flag", "!TF", FIELD_RFLAGS, FLAG_MASK(FLAG_TF)};
    *next++ = (remedy){"no-resume-flag", "!RF", FIELD_RFLAGS, FLAG_MASK(FLAG_RF)};
    *next++ = exit_is_32_bit(instruction) ? (remedy){"low-rip", "rip < 0x100000000", FIELD_RIP, 0}
                                          : (remedy){"canonical-rip", "canonical(rip)", FIELD_RIP, 0x7fff};
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        const field carried = ordinary_carries(instruction, each);
        if (carried != FIELD_COUNT)
            *next++ = (remedy){arena_printf(pool, "%s-is-%s", field_name(each), field_name(carried)),
                               arena_printf(pool, "%s == %s", field_name(each), field_name(carried)), each,
                               carried};
    }
    *next++ = selector_remedy(pool, "user-cs", FIELD_CS, returns_user_cs(cpu, instruction));
    *next = selector_remedy(pool, "user-ss", FIELD_SS, returns_user_ss(cpu, instruction));
    return list;
}
