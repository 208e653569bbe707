/* round-trip: a system call that edits nothing gives its caller's registers back, and an interrupt's entry
 * code hands over the registers that it interrupted. */
#include "check/obligations/violation.h"
#include "check/segment/exit_paths.h"
#include "check/segment/frame_layout.h"

static const hazard FRAME_SPOILT = {
    .finding = NULL,
    "Save every register before it is changed. If this gate serves a system call, say "
    "`result = yes` under its [entry]."};

static void watch(segment *seg, state *now, const transition *taken)
{
    if (taken->kind != AT_FRAME || seg->entry->rule.via != VIA_INTERRUPT)
        return;
    const field_set excused =
        (field_set)seg->entry->rule.undefined | (entry_is_call(seg->entry) ? FIELD_BIT(FIELD_RAX) : 0);
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (!(now->layout->saved & ~excused & FIELD_BIT(each)))
            continue;
        const uint64_t asked = each == FIELD_RFLAGS ? ~FLAG_MASK(FLAG_RF) : UINT64_MAX;
        term kept = term_equal(term_with(OP_AND, layout_word(seg, now, now->layout->offset[each]), asked),
                               term_with(OP_AND, now->word[GHOST_REFERENCE + each], asked));
        if (!term_is_true(kept))
            hazard_note(seg, now, &FRAME_SPOILT, term_not(kept),
                        arena_printf(seg->pool, "at this call the frame no longer holds the interrupted %s",
                                     field_name(each)));
    }
}

static void on_the_way(const violation_search *search)
{
    hazard_charge(search, &FRAME_SPOILT, segment_truth(search->seg, true));
}

static void find_changed_registers(const violation_search *search, const frame *wanted, term given)
{
    segment *seg = search->seg;
    const return_pair *leaving = &search->end->leaving;
    const frame got = return_pair_arrival(&seg->cpu, leaving);
    field_set excused = (field_set)seg->entry->rule.undefined | layout_of(seg, search->at->snapshot)->unsaved;
    excused |= leaving->instruction == EXIT_IRETQ ? 0 : leaving->clobbers;
    excused &= ~(FIELD_BIT(FIELD_RCX) | FIELD_BIT(FIELD_R11));
    excused |= FIELD_BIT(FIELD_RAX) | FIELD_BIT(FIELD_CS) | FIELD_BIT(FIELD_SS);
    given = term_and(given, return_pair_completes(&seg->cpu, leaving));
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (!(excused & FIELD_BIT(each)))
            violation_add(
                search, term_and(given, term_not(term_equal(got.word[each], wanted->word[each]))),
                arena_printf(
                    seg->pool,
                    "%s is not what the caller's SYSCALL left in it, though no callee edited the frame",
                    field_name(each)),
                "Save the register as SYSCALL leaves it and restore it on this path, or declare it under "
                "`clobbers`.");
    }
}

/* STAR says which selectors a caller has only in a kernel that uses SYSRET. */
static void find_changed_selectors(const violation_search *search, const frame *wanted, term given)
{
    segment *seg = search->seg;
    const return_pair *leaving = &search->end->leaving;
    const frame *used = leaving->instruction == EXIT_IRETQ ? &leaving->popped : &leaving->reference;
    static const field selectors[] = {FIELD_CS, FIELD_SS};
    for (size_t i = 0; i < G_N_ELEMENTS(selectors) && exit_fast_vertices(seg).count; i++) {
        term got = frame_field(used, selectors[i]);
        term same = term_equal(got, term_with(OP_OR, frame_field(wanted, selectors[i]), 3));
        violation_add(search, term_and(given, term_not(same)),
                      arena_printf(seg->pool,
                                   "the frame's %s is not the caller's, though no callee edited the frame",
                                   field_name(selectors[i])),
                      "Store the selectors that STAR implies, on every path.");
    }
}

/* A caller that IRETQ does not return to gets nothing back, so no comparison of its registers would fail. */
static void find_no_return(const violation_search *search, const frame *wanted, term given)
{
    const return_pair *leaving = &search->end->leaving;
    const frame *used = leaving->instruction == EXIT_IRETQ ? &leaving->popped : &leaving->reference;
    term cs = frame_field(used, FIELD_CS), ss = frame_field(used, FIELD_SS);
    term in_ring_3 = term_is(term_with(OP_AND, cs, 3), 3);
    violation_add(search, term_and(given, term_not(in_ring_3)),
                  "the entry stores a CS whose RPL is not 3, so the caller does not get back to ring 3",
                  "Store the user's code selector, with its two low bits set.");
    if (leaving->instruction != EXIT_IRETQ)
        return;
    term loadable =
        term_and(term_is(term_with(OP_AND, ss, 3), 3), term_not(term_or(term_is(cs, 3), term_is(ss, 3))));
    violation_add(search, term_and(given, term_not(loadable)),
                  "the entry stores a null selector, or an SS whose RPL is not 3, so IRETQ faults and the "
                  "caller does not get back",
                  "Store the user's selectors, with their two low bits set.");
    violation_add(search,
                  term_and(given, term_not(term_equal(used->word[FIELD_RIP], wanted->word[FIELD_RIP]))),
                  "rip is not what the caller's SYSCALL left in it, though no callee edited the frame",
                  "Leave the saved RIP as the caller's RCX gave it.");
}

static void at_exit(const violation_search *search)
{
    segment *seg = search->seg;
    if (seg->entry->rule.via == VIA_INTERRUPT)
        return;
    frame wanted = exit_edited_frame(seg, search->at, seg->user);
    wanted.word[FIELD_RCX] = wanted.word[FIELD_RIP];
    wanted.word[FIELD_R11] = wanted.word[FIELD_RFLAGS];
    term given = machine_canonical(&seg->cpu, seg->user.word[FIELD_RIP]);
    find_no_return(search, &wanted, given);
    find_changed_registers(search, &wanted, given);
    find_changed_selectors(search, &wanted, given);
}

static bool applies(segment *seg)
{
    EACH(edit, seg->target->rules->edits) {
        if (edit->until && seg->entry->rule.via == VIA_INTERRUPT && segment_applies(seg, edit->entries))
            return false;
    }
    return seg->entry->rule.via == VIA_SYSCALL || seg->entry->rule.via == VIA_INTERRUPT;
}

const obligation_definition ROUND_TRIP = {applies, watch, on_the_way, at_exit, .frames = OF_UNTOUCHED_FRAME};
