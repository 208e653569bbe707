#include "check/obligations/violation.h"

#include "check/obligations/fast_path.h"
#include "check/obligations/no_leak.h"
#include "check/segment/formula.h"

typedef struct {
    segment *seg;
    const exit_state *end;
    GArray *found;
} hunt;

static void add_at(const hunt *search, term when, const vertex *at, const char *finding, const char *advice)
{
    const violation added = {when, finding, advice, at};
    if (!term_is_false(when))
        g_array_append_val(search->found, added);
}

static void add(const hunt *search, term when, const char *finding, const char *advice)
{
    add_at(search, term_and(search->end->at->path, when), search->end->at->at, finding, advice);
}

term violation_noted(const segment *seg, note which, uint64_t address)
{
    term any = term_truth(seg->store, false);
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_NOTE && each->code == which && (!address || each->at->address == address))
            any = term_or(any, each->path);
    }
    return any;
}

/* A hazard in a loop may lie on a pass that goes round again, so it counts against every exit. */
static void add_hazards(const hunt *search, note which, term given, const char *finding, const char *advice)
{
    SEGMENT_EACH(each, search->seg) {
        if (each->kind == EVENT_NOTE && each->code == which)
            add_at(search,
                   term_and(term_and(each->path, given), each->in_loop ? given : search->end->at->path),
                   each->at, finding ? finding : each->text, advice);
    }
}

/* STAR says which selectors a caller has only in a kernel that uses SYSRET. */
static void find_changed_selectors(const hunt *search, const frame *wanted)
{
    segment *seg = search->seg;
    static const field selectors[] = {FIELD_CS, FIELD_SS};
    for (size_t i = 0; i < G_N_ELEMENTS(selectors) && fast_exits(seg)->len; i++) {
        term got = frame_field(&search->end->leaving.reference, selectors[i]);
        term same = term_equal(got, term_with(OP_OR, frame_field(wanted, selectors[i]), 3));
        add(search, term_and(machine_canonical(&seg->cpu, seg->user.word[FIELD_RIP]), term_not(same)),
            arena_printf(seg->pool, "the frame's %s is not the caller's, though no callee edited the frame",
                         field_name(selectors[i])),
            "Store the selectors that STAR implies, on every path.");
    }
}

static void find_round_trip(const hunt *search)
{
    segment *seg = search->seg;
    if (seg->entry->rule.via == VIA_INTERRUPT) {
        add_hazards(search, HAZARD_FRAME_SPOILT, term_truth(seg->store, true), NULL,
                    "Save every register before it is changed. If this gate serves a system call, say "
                    "`result = yes` under its [entry].");
        return;
    }
    const return_pair *leaving = &search->end->leaving;
    frame wanted = exit_edited_frame(seg, search->end->at, seg->user);
    wanted.word[FIELD_RCX] = wanted.word[FIELD_RIP];
    wanted.word[FIELD_R11] = wanted.word[FIELD_RFLAGS];
    const frame got = return_pair_arrival(&seg->cpu, leaving);
    field_set excused = (field_set)seg->entry->rule.undefined |
                        (search->end->at->snapshot->frame_base ? seg->layout.unsaved : 0);
    excused |= leaving->instruction == EXIT_IRETQ ? 0 : leaving->clobbers;
    excused = (excused & ~(FIELD_BIT(FIELD_RCX) | FIELD_BIT(FIELD_R11))) | FIELD_BIT(FIELD_RAX) |
              FIELD_BIT(FIELD_CS) | FIELD_BIT(FIELD_SS);
    term cs = leaving->reference.word[FIELD_CS];
    add(search, term_truth(seg->store, term_is_constant(cs) && (cs->value & 3) != 3),
        "the entry stores a CS whose RPL is not 3, so the caller does not get back to ring 3",
        "Store the user's code selector, with its two low bits set.");
    term given = term_and(machine_canonical(&seg->cpu, seg->user.word[FIELD_RIP]),
                          return_pair_completes(&seg->cpu, leaving));
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (!(excused & FIELD_BIT(each)))
            add(search, term_and(given, term_not(term_equal(got.word[each], wanted.word[each]))),
                arena_printf(
                    seg->pool,
                    "%s is not what the caller's SYSCALL left in it, though no callee edited the frame",
                    field_name(each)),
                "Save the register as SYSCALL leaves it and restore it on this path, or declare it under "
                "`clobbers`.");
    }
    find_changed_selectors(search, &wanted);
}

static void find_leaks(const hunt *search)
{
    segment *seg = search->seg;
    const return_pair *leaving = &search->end->leaving;
    for (field each = 0; each < FIELD_COUNT; each++) {
        const bool is_popped = leaving->instruction == EXIT_IRETQ && (each >= FIELD_RIP || each == FIELD_RSP);
        /* With the frame untouched RAX's slot may never have been filled; the other segment judges RAX. */
        if ((each >= FIELD_RIP && !is_popped) || (each == FIELD_RAX && seg->mode == SEGMENT_UNTOUCHED))
            continue;
        if (each == FIELD_RSP && exit_is_sysexit(leaving->instruction)) /* which loads it from RCX */
            continue;
        term leaks =
            leak_of(seg, (is_popped ? &leaving->popped : &leaving->live)->word[each], each != FIELD_RAX);
        if (!term_is_false(leaks))
            add(search, leaks, arena_printf(seg->pool, "%s holds a value of the kernel's", field_name(each)),
                "Restore the register from the frame, or zero it, after the last call.");
    }
}

static void find_user_gs(const hunt *search)
{
    segment *seg = search->seg;
    add(search, term_not(segment_is(search->end->at->snapshot->word[CPU_GS_BASE], seg->user_gs)),
        "the user is left with another GS base than its own",
        "Run SWAPGS an even number of times between entry and exit. If the exit is meant to load a thread's "
        "base from memory, waive this obligation.");
    add_hazards(search, HAZARD_USER_GS_USED, term_truth(seg->store, seg->swaps_gs),
                "kernel memory is addressed through the user's GS base",
                "Keep GS accesses and calls between the two SWAPGS.");
}

static void find_windows(const hunt *search)
{
    const segment *seg = search->seg;
    const char *advice = "Put IF in FMASK, enable interrupts only once the kernel's stack, GS and CR3 are "
                         "loaded, and run CLI after the "
                         "last call. If that callee returns with interrupts off, say so: `interrupts = off` "
                         "under [call NAME].";
    if (exit_is_sysexit(search->end->leaving.instruction))
        advice = arena_printf(seg->pool,
                              "POPF lets an interrupt in at once: pop the flags with IF clear, "
                              "and end in STI, SYSEXIT. %s",
                              advice);
    add_hazards(search, HAZARD_USER_STACK, term_truth(seg->store, true),
                "an interrupt can arrive while ring 0 runs on the user's stack", advice);
    add_hazards(search, HAZARD_USER_GS_OPEN, term_truth(seg->store, seg->swaps_gs),
                "an interrupt can arrive while ring 0 has the user's GS base", advice);
    add_hazards(search, HAZARD_USER_CR3_OPEN,
                term_or(seg->isolated, violation_noted(seg, NOTE_SWAPPED_CR3, 0)),
                "an interrupt can arrive while ring 0 has the user's page tables", advice);
}

/* Leaf by leaf: the path usually holds the very tests that clear each one. */
static term pending(term unseen, uint64_t mask, term path, unsigned depth)
{
    if (term_is_false(path) || unseen->op != OP_ITE || depth == 0)
        return term_and(path, term_not(term_is(term_with(OP_AND, unseen, mask), 0)));
    return term_or(
        pending(unseen->operand[1], mask, term_and(path, unseen->operand[0]), depth - 1),
        pending(unseen->operand[2], mask, term_and(path, term_not(unseen->operand[0])), depth - 1));
}

static void find_pending_work(const hunt *search)
{
    const event *at = search->end->at;
    add(search, pending(at->snapshot->word[GHOST_UNSEEN_WORK], search->seg->work_mask, at->path, 6),
        "a work flag may be set: it was not found clear with interrupts off, or they may have been on since",
        "Test every work flag after the last CLI. If a callee after that test never enables interrupts, say "
        "so: "
        "`interrupts = unchanged` under [call NAME].");
}

static void find_unshared_cr3(const hunt *search, term isolated)
{
    segment *seg = search->seg;
    const formula *stated = seg->target->rules->machine.shared_cr3;
    term shared = stated ? formula_holds(seg, NULL, stated, search->end->at->snapshot, NULL) : NULL;
    if (shared)
        add(search, term_not(term_or(isolated, shared)),
            "isolation is off, and the user is entered on other page tables than those it shares",
            "Switch CR3 only when isolation is on.");
}

static void find_user_cr3(const hunt *search)
{
    segment *seg = search->seg;
    const machine_rule *stated = &seg->target->rules->machine;
    const return_pair *leaving = &search->end->leaving;
    term isolated = formula_holds(seg, NULL, stated->isolation, search->end->at->snapshot, NULL);
    term loaded = formula_holds(seg, NULL, stated->user_cr3, search->end->at->snapshot, NULL);
    if (!isolated || !loaded)
        return;
    find_unshared_cr3(search, isolated);
    term wrong = term_and(isolated, term_not(loaded));
    if (stated->exempt_32_bit == CHOICE_YES)
        wrong = term_and(wrong, return_pair_in_64_bit_mode(&seg->cpu, leaving));
    /* It seldom takes the path to rule this out, and the question is far smaller without. */
    if (solver_decide(seg->worker->prover, wrong, NULL) == ANSWER_UNSATISFIABLE)
        return;
    add(search, wrong, "isolation is on, and the user is entered on other page tables than its own",
        "Load the user's CR3 on this path.");
}

static void find_uncleared_buffers(const hunt *search)
{
    segment *seg = search->seg;
    state *now = search->end->at->snapshot;
    term asked = formula_holds(seg, NULL, seg->target->rules->machine.verw, now, NULL);
    if (!asked)
        return;
    term wrong = term_and(search->end->at->path, term_and(asked, term_is(now->word[GHOST_CLEARED], 0)));
    const char *advice = "Run VERW with a memory operand after the last access to kernel data.";
    if (!term_is_false(wrong))
        add_hazards(search, NOTE_TOUCHED, wrong, "kernel memory is touched after VERW", advice);
    add(search, wrong, "the kernel asks for VERW, and none runs after the last access to its memory", advice);
}

static bool edits_on_the_way_in(const segment *seg)
{
    const GPtrArray *edits = seg->target->rules->edits;
    for (guint i = 0; i < edits->len; i++) {
        const edit_rule *edit = edits->pdata[i];
        if (edit->until && segment_applies(seg, edit->entries))
            return true;
    }
    return false;
}

/* A switch that is never on would prove its obligation of any code. */
static bool may_be_on(segment *seg, const formula *given)
{
    const heading may_wait = {.optional = CHOICE_YES};
    term is_on =
        given ? formula_holds(seg, &may_wait, given, state_copy(seg->space, seg->initial), NULL) : NULL;
    return given && !(is_on && term_is_false(is_on));
}

bool violation_applies(segment *seg, obligation which)
{
    const machine_rule *stated = &seg->target->rules->machine;
    const choice via = seg->entry->rule.via;
    switch (which) {
    case OBLIGATION_FAST_PATH:
        return via != VIA_INTERRUPT && via != VIA_RESUME;
    case OBLIGATION_ROUND_TRIP:
        return via == VIA_SYSCALL || (via == VIA_INTERRUPT && !edits_on_the_way_in(seg));
    case OBLIGATION_NO_PENDING_WORK:
        return stated->work_flags && seg->work_mask;
    case OBLIGATION_USER_CR3:
        return may_be_on(seg, stated->isolation) || (stated->isolation && stated->shared_cr3);
    case OBLIGATION_BUFFERS_CLEARED:
        return may_be_on(seg, stated->verw);
    default:
        return true;
    }
}

GArray *violations_of(segment *seg, const exit_state *end, obligation which)
{
    static void (*const finders[OBLIGATION_COUNT])(const hunt *) = {
        [OBLIGATION_ROUND_TRIP] = find_round_trip,
        [OBLIGATION_NO_LEAK] = find_leaks,
        [OBLIGATION_USER_GS] = find_user_gs,
        [OBLIGATION_NO_IRQ_WINDOW] = find_windows,
        [OBLIGATION_NO_PENDING_WORK] = find_pending_work,
        [OBLIGATION_USER_CR3] = find_user_cr3,
        [OBLIGATION_BUFFERS_CLEARED] = find_uncleared_buffers,
    };
    const hunt search = {seg, end, arena_array(seg->pool, sizeof(violation))};
    if (finders[which])
        finders[which](&search);
    else
        add(&search, term_not(return_pair_keeps(&seg->cpu, &end->leaving, which)), NULL, NULL);
    return search.found;
}
