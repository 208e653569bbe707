#include "check/infer/handler_result.h"

#include "check/infer/call_plan.h"
#include "check/proof/run.h"
#include "smt/term/rewrite.h"

enum { DEEPEST_CALLEE = 4, MOST_CALLEES = 32 };

/* What a function may return, in terms of its registers at the call. */
typedef struct {
    field_set passed;  /* it returns the register */
    field_set shifted; /* something worked out from it */
    field_set read;    /* a word that it points at */
    bool is_null;
    bool is_no_frame; /* whatever the registers hold */
} results;

typedef struct {
    segment *seg;
    unsigned depth, *callees_read;
    const event *end; /* the return that is being sorted */
    GHashTable *seen;
    results found;
} sorting;

static results results_of(const check_target *target, check_worker *worker, uint64_t function, unsigned depth,
                          unsigned *callees_read);
static void sort_value(sorting *work, term value);

static field_set registers_in(const segment *seg, term value)
{
    const term_list variables = term_variables(value);
    field_set found = 0;
    for (field each = 0; each < FIELD_RIP; each++) {
        term initial = seg->initial->word[each];
        if (value == initial || list_has(variables, initial))
            found |= FIELD_BIT(each);
    }
    return found;
}

/* The registers that point at the word, if it was loaded. A local is no such word. */
static field_set pointers_to(const segment *seg, term word)
{
    field_set found = 0;
    SEGMENT_EACH(each, seg) {
        const region *where = each->kind == EVENT_LOAD && each->value[1] == word
                                  ? place_of(seg->space, each->value[0]).where
                                  : NULL;
        if (where)
            found |= registers_in(seg, where->base);
    }
    return found & ~FIELD_BIT(FIELD_RSP);
}

static const summary *call_that_left(const segment *seg, term variable)
{
    EACH(call, seg->summaries) {
        if (list_has(call->outputs, variable))
            return call;
    }
    return NULL;
}

/* The caller may test for a null pointer, and return something else. */
static bool passes_null_on(const sorting *work, term result)
{
    term is_returned = segment_is(work->end->snapshot->word[FIELD_RAX], result);
    return segment_decide(work->seg, term_and(term_and(work->end->path, is_returned), term_is(result, 0))) !=
           ANSWER_UNSATISFIABLE;
}

static void sort_result_of(sorting *work, const summary *call, term result)
{
    const segment *seg = work->seg;
    if (!call->target || work->depth == DEEPEST_CALLEE || *work->callees_read >= MOST_CALLEES)
        return;
    const results inner =
        results_of(seg->target, seg->worker, call->target, work->depth + 1, work->callees_read);
    work->found.is_no_frame |= inner.is_no_frame;
    work->found.is_null |= inner.is_null && passes_null_on(work, result);
    for (field each = 0; each < FIELD_RIP; each++) {
        term given = call->before->word[each];
        if (inner.passed & FIELD_BIT(each))
            sort_value(work, given);
        if (inner.shifted & FIELD_BIT(each))
            work->found.shifted |= registers_in(seg, given);
        if (inner.read & FIELD_BIT(each))
            work->found.read |= registers_in(seg, given) & ~FIELD_BIT(FIELD_RSP);
    }
}

/* A frame is aligned, and lies in the image or where a whole pointer leads. */
static bool may_be_frame(const segment *seg, term value)
{
    if (term_is_constant(value))
        return value->value % 8 == 0 && image_section_at(seg->target->kernel, value->value);
    return !(value->ones & 7) && value->zeros >> 32 != UINT32_MAX &&
           place_of(seg->space, value).offset % 8 == 0;
}

static void sort_worked_out(sorting *work, term value)
{
    const segment *seg = work->seg;
    term base = place_of(seg->space, value).where->base;
    work->found.is_no_frame |= !may_be_frame(seg, value);
    work->found.shifted |= registers_in(seg, value);
    work->found.read |= pointers_to(seg, base);
    const summary *call = call_that_left(seg, base);
    if (call && g_str_equal(base->name, "result"))
        sort_result_of(work, call, base);
    else if (call && g_str_equal(base->name, "scratch"))
        work->found.is_no_frame = true;
}

static void sort_value(sorting *work, term value)
{
    if (!g_hash_table_add(work->seen, (void *)value))
        return;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (each != FIELD_RSP && value == work->seg->initial->word[each]) {
            work->found.passed |= FIELD_BIT(each);
            return;
        }
    }
    work->found.read |= pointers_to(work->seg, value);
    if (value->op == OP_ITE) {
        sort_value(work, value->operand[1]);
        sort_value(work, value->operand[2]);
    } else if (value == term_like(value, 0)) {
        work->found.is_null = true;
    } else {
        sort_worked_out(work, value);
    }
}

static results results_of(const check_target *target, check_worker *worker, uint64_t function, unsigned depth,
                          unsigned *callees_read)
{
    const entry_point entry = {
        .name = "", .address = function, .rule.via = VIA_RESUME, .from_kernel = true, .is_function = true};
    address_list itself = {&function, 1, 1};
    g_autoptr(segment) seg = segment_run(target, worker, &entry, SEGMENT_UNTOUCHED, call_enterer(&itself));
    sorting work = {seg, depth, .callees_read = callees_read};
    ++*callees_read;
    SEGMENT_EACH(each, seg) {
        if (!event_ends(each, END_AT_CUT))
            continue;
        work.end = each;
        work.seen = arena_table(seg->pool, NULL, NULL);
        sort_value(&work, each->snapshot->word[FIELD_RAX]);
    }
    work.found.is_no_frame |= (work.found.shifted & FIELD_BIT(FIELD_RSP)) != 0;
    return work.found;
}

frame_evidence handler_result_evidence(const check_target *target, check_worker *worker, uint64_t handler)
{
    const field_set argument = FIELD_BIT(FIELD_RDI);
    unsigned callees_read = 0;
    const results all = results_of(target, worker, handler, 0, &callees_read);
    if (all.is_no_frame || all.is_null || all.passed & ~argument || (all.shifted | all.read) & argument)
        return FRAME_BELIED;
    return all.passed ? FRAME_SEEN : FRAME_POSSIBLE;
}
