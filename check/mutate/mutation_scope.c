/* No summarised call follows the exit decision, and it begins with a read of the frame. Where no branch is
 * left and the frame is complete, there is nothing to decide, and all that remains counts. */
#include "check/mutate/mutation_scope.h"

#include "check/mutate/way_in.h"
#include "check/segment/frame_layout.h"

typedef struct {
    bool call_follows;
    bool undecided; /* a branch follows, or a store into the frame such as the result's */
    bool reads_frame;
    term is_last; /* of a step: when it leads to an exit with no call between */
} outlook;

/* Fills in an outlook for each step, and adds to `early` the addresses of those that a call follows. */
static void look_ahead(const segment *seg, outlook *ahead, GHashTable *early)
{
    term calls = term_truth(seg->store, false), pending = calls, leaves = calls;
    bool reads_frame = false;
    const state *last = NULL;
    for (unsigned i = seg->explored.log.count; i-- > 0;) {
        const event *each = &seg->explored.log.at[i];
        if (event_is_note(each, NOTE_SUMMARISED))
            calls = term_or(calls, each->path);
        if (event_ends(each, END_EXIT))
            leaves = term_or(leaves, each->path);
        int64_t offset;
        last = event_ends(each, END_EXIT) ? each->snapshot : last;
        if (each->kind == EVENT_STORE && last && layout_holds(seg, last, each->value[0], &offset))
            pending = term_or(pending, each->path);
        reads_frame = reads_frame || event_is_note(each, NOTE_FRAME_READ);
        if (each->kind != EVENT_STEP)
            continue;
        if (term_may_meet(each->path, calls)) {
            ahead[i].call_follows = true;
            g_hash_table_add(early, GSIZE_TO_POINTER(each->at->address));
        } else {
            ahead[i] = (outlook){false, term_may_meet(each->path, pending), .reads_frame = reads_frame};
            if (each->at->decoded->flow == FLOW_BRANCH)
                pending = term_or(pending, each->path);
        }
        ahead[i].is_last = term_and(each->path, term_and(leaves, term_not(calls)));
        reads_frame = false;
    }
}

bool mutation_scope_has(const instruction_list *scope, const instruction *decoded)
{
    EACH(each, *scope) {
        if (instruction_equal(each, decoded))
            return true;
    }
    return false;
}

/* Unless no state takes the step and meets the condition. */
static void add_step(arena *pool, instruction_list *scope, const segment *seg, const event *step,
                     term condition)
{
    if (!mutation_scope_has(scope, step->at->decoded) &&
        segment_decide(seg, term_and(step->path, condition)) != ANSWER_UNSATISFIABLE)
        list_add(pool, scope, *step->at->decoded);
}

static term any_exit(const segment *seg)
{
    term leaves = segment_truth(seg, false);
    EACH(paths, seg->exits)
        leaves = term_or(leaves, paths->taken);
    return leaves;
}

void mutation_scope_add_exits(arena *pool, instruction_list *scope, const segment *seg)
{
    g_autofree outlook *ahead = g_new0(outlook, seg->explored.log.count);
    g_autoptr(GHashTable) early = g_hash_table_new(NULL, NULL);
    look_ahead(seg, ahead, early);
    term begun = term_truth(seg->store, false), leaves = any_exit(seg);
    for (unsigned i = 0; i < seg->explored.log.count; i++) {
        const event *each = &seg->explored.log.at[i];
        if (each->kind != EVENT_STEP || ahead[i].call_follows)
            continue;
        if (ahead[i].reads_frame)
            begun = term_or(begun, each->path);
        if (!g_hash_table_contains(early, GSIZE_TO_POINTER(each->at->address)) &&
            (!ahead[i].undecided || term_may_meet(each->path, begun)))
            add_step(pool, scope, seg, each, leaves);
    }
}

void mutation_scope_add_way_in(arena *pool, instruction_list *scope, const segment *seg)
{
    g_autofree term *ahead = way_in_conditions(seg);
    for (unsigned i = 0; i < seg->explored.log.count; i++) {
        if (seg->explored.log.at[i].kind == EVENT_STEP && ahead[i])
            add_step(pool, scope, seg, &seg->explored.log.at[i], ahead[i]);
    }
}

void mutation_scope_add_way_back(arena *pool, instruction_list *scope, const segment *seg, GHashTable *shared)
{
    g_autofree outlook *ahead = g_new0(outlook, seg->explored.log.count);
    g_autoptr(GHashTable) early = g_hash_table_new(NULL, NULL);
    look_ahead(seg, ahead, early);
    term leaves = any_exit(seg);
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_STEP && !g_hash_table_contains(early, GSIZE_TO_POINTER(each->at->address)) &&
            !g_hash_table_contains(shared, GSIZE_TO_POINTER(each->at->address)))
            add_step(pool, scope, seg, each, leaves);
    }
}

void mutation_scope_add_after_calls(GHashTable *addresses, const segment *seg)
{
    g_autofree outlook *ahead = g_new0(outlook, seg->explored.log.count);
    g_autoptr(GHashTable) early = g_hash_table_new(NULL, NULL);
    look_ahead(seg, ahead, early);
    for (unsigned i = 0; i < seg->explored.log.count; i++) {
        const event *each = &seg->explored.log.at[i];
        if (ahead[i].is_last && !term_is_false(ahead[i].is_last))
            g_hash_table_add(addresses, GSIZE_TO_POINTER(each->at->address));
    }
}
