#include "check/proof/work_contract.h"

#include "check/obligations/no_pending_work.h"
#include "check/proof/callee.h"
#include "check/proof/discharge.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

typedef void violation_finder(const violation_search *search, uint64_t bits);

/* Of the flags, only those are checked that begin clear. AC comes and goes, and is left to `callees`. */
static void find_changed_machine(const violation_search *search)
{
    static const unsigned KEPT[] = {CPU_GS_BASE, CPU_OTHER_GS_BASE,     CPU_FS_BASE, CPU_CR3,
                                    CPU_CS,      GHOST_KERNEL_SELECTORS};
    const term *before = search->seg->initial->word, *after = search->at->snapshot->word;
    term same =
        term_is(term_with(OP_AND, step_rflags(after), step_rflags(before)->zeros & ~FLAG_MASK(FLAG_IF)), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(KEPT); i++)
        same = term_and(same, term_equal(before[KEPT[i]], after[KEPT[i]]));
    violation_add(search, term_not(term_and(same, callee_keeps_registers(before, after))), NULL, NULL);
}

/* A summary keeps the caller's stack and the stable words. */
static void find_changed_memory(const violation_search *search)
{
    segment *seg = search->seg;
    const place top = place_of(seg->space, seg->initial->word[FIELD_RSP]);
    SEGMENT_EACH(each, seg) {
        const place at = each->kind == EVENT_STORE ? place_of(seg->space, each->value[0]) : (place){0};
        int64_t offset;
        if (at.where == top.where && at.offset >= top.offset &&
            !layout_holds(seg, seg->initial, each->value[0], &offset))
            violation_add(&(violation_search){seg, .found = search->found}, each->path, NULL, NULL);
    }
    EACH(word, seg->space->stable) {
        term before = memory_load(seg->space, state_copy(seg->space, seg->initial), place_address(*word), 8);
        violation_add(search,
                      term_not(term_equal(
                          before, memory_load(seg->space, search->at->snapshot, place_address(*word), 8))),
                      NULL, NULL);
    }
}

/* No event is run inside the function, so all of it must be ordinary kernel code. */
static void find_entry_code(const violation_search *search)
{
    SEGMENT_EACH(each, search->seg) {
        if (event_is_note(each, NOTE_SWITCHED) && !segment_is_ordinary(search->seg, each->snapshot))
            violation_add(&(violation_search){search->seg, .found = search->found}, each->path, NULL, NULL);
    }
}

/* A summary would hide a store into these slots of the frame. */
static void find_edits(const violation_search *search, uint64_t fields)
{
    segment *seg = search->seg;
    state *now = search->at->snapshot;
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (fields & now->layout->saved & FIELD_BIT(each))
            violation_add(search,
                          term_not(term_equal(layout_word(seg, now, now->layout->offset[each]),
                                              now->word[GHOST_REFERENCE + each])),
                          NULL, NULL);
    }
}

static void find_excess(const violation_search *search, uint64_t bits G_GNUC_UNUSED)
{
    find_changed_machine(search);
    find_changed_memory(search);
    NO_IRQ_WINDOW.on_the_way(search);
    USER_GS.on_the_way(search);
    find_entry_code(search);
    find_edits(search, ~FIELD_BIT(FIELD_RIP)); /* which rseq changes, to restart a critical section */
}

static void find_interrupts_on(const violation_search *search, uint64_t bits G_GNUC_UNUSED)
{
    violation_add(search, term_is(search->at->snapshot->word[CPU_IF], 1), NULL, NULL);
}

static void find_work(const violation_search *search, uint64_t bits)
{
    violation_add(search, work_pending(search->at, bits), NULL, NULL);
}

static bool never(const entry_result *proof, violation_finder *find, uint64_t bits)
{
    segment *seg = proof->any_frame;
    violation_list found = {0};
    goal claim = {0};
    EACH(end, seg->at_cut.states)
        find(&(violation_search){seg, end->at, NULL, &found}, bits);
    goal_discharge(&claim, found, proof->pool);
    return goal_verdict(&claim) == VERDICT_PROVED && !term_store_exhausted(seg->store);
}

static uint64_t bits_seen(const entry_result *proof, uint64_t bits)
{
    if (never(proof, find_work, bits))
        return bits;
    uint64_t seen = 0;
    for (uint64_t rest = bits; rest; rest &= rest - 1)
        seen |= never(proof, find_work, rest & -rest) ? rest & -rest : 0;
    return seen;
}

const work_contract *work_contract_prove(arena *pool, const check_target *target, check_worker *worker,
                                         uint64_t function, bool is_given_work, advisor advice)
{
    work_contract *made = ARENA_NEW(pool, work_contract, 1);
    made->start = (entry_point){.name = target_locate(target, pool, function),
                                .address = function,
                                .rule = {.via = VIA_RESUME, .result = CHOICE_YES},
                                .is_function = true,
                                .is_given_work = is_given_work,
                                .is_coarse = true};
    entry_result *proof = arena_adopt(pool, entry_prove(target, worker, &made->start, advice),
                                      (GDestroyNotify)entry_result_free);
    segment *seg = proof->any_frame;
    const bool holds = !proof->error && entry_is_finished(proof) && !proof->exits.count &&
                       seg->at_cut.states.count && work_pointers_are_own(pool, seg, &made->sources) &&
                       never(proof, find_excess, 0);
    const bool was_run = !proof->error;
    if (holds) {
        made->proof = proof;
        made->layout = *layout_first(seg);
        made->flags_clear = step_rflags(seg->initial->word)->zeros;
        made->leaves_interrupts_off = never(proof, find_interrupts_on, 0);
        made->keeps_rip = never(proof, find_edits, FIELD_BIT(FIELD_RIP));
        made->sees = bits_seen(proof, seg->work_mask);
    }
    entry_result_drop_segments(proof);
    return was_run ? made : NULL;
}
