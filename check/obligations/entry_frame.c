/* entry-frame: the first handler's frame holds the interrupted state, as far as the way in keeps it. */
#include "check/obligations/violation.h"

#include "check/obligations/saves.h"
#include "check/segment/exit_paths.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"
#include "spec/x86/descriptor.h"

static const char ADVICE[] = "Save each register in its slot before it is changed. If the entry stores "
                             "something else on purpose, name that under [saves NAME].";

/* What the slots should hold, and which bits of each are not asked for. */
typedef struct {
    const violation_search *search;
    saved_state saved;
} expectation;

static bool is_32_bit(const segment *seg)
{
    return seg->entry->rule.via == VIA_SYSCALL32 || seg->entry->rule.via == VIA_SYSENTER;
}

static expectation expect(const violation_search *search)
{
    segment *seg = search->seg;
    const handover *call = search->at->detail;
    expectation expected = {search, .saved.wanted = seg->user};
    field_set lost = (field_set)seg->entry->rule.undefined;
    if (is_32_bit(seg)) /* which has no R8 to R15 */
        lost |= FIELD_BIT(FIELD_RIP) - FIELD_BIT(FIELD_R8);
    if (seg->entry->rule.via == VIA_SYSENTER)
        lost |= FIELD_BIT(FIELD_RIP) | FIELD_BIT(FIELD_RSP);
    for (field each = 0; each < FIELD_COUNT; each++)
        expected.saved.excused[each] = segment_word(seg, lost & FIELD_BIT(each) ? UINT64_MAX : 0);
    /* What the user's stub has loaded for SYSENTER is what it interrupts. */
    for (field each = 0; each < FIELD_RIP && seg->entry->rule.via == VIA_SYSENTER; each++)
        expected.saved.wanted.word[each] = seg->initial->word[each];
    saves_apply(seg, call->handler, &expected.saved);
    return expected;
}

static bool has_fast_exit(const segment *seg)
{
    return exit_fast_vertices(seg).count;
}

/* When the GDT is known, and the selector names no segment that the caller could have run on. */
static term names_wrong_segment(const segment *seg, field which, term selector)
{
    const machine_facts *facts = &seg->cpu.facts;
    term is_wrong = segment_truth(seg, facts->gdt_count);
    for (unsigned i = 0; i < facts->gdt_count; i++) {
        const uint64_t descriptor = facts->gdt[i].descriptor;
        const bool is_code = descriptor >> DESCRIPTOR_CODE & 1, is_long = descriptor >> DESCRIPTOR_LONG & 1;
        const bool fits = which == FIELD_SS ? !is_code : is_code && (is_long || is_32_bit(seg));
        if (fits && (descriptor >> DESCRIPTOR_DPL & 3) == 3)
            is_wrong = term_and(is_wrong, term_not(selector_same_entry(
                                              selector, term_like(selector, facts->gdt[i].selector))));
    }
    return is_wrong;
}

/* A system call keeps no selectors. STAR says which the caller has only in a kernel that uses SYSRET, and a
 * 32-bit caller that leaves by IRETQ may have any that are not those of 64-bit code. */
static term selector_differs(const segment *seg, field which, term held, term wanted)
{
    held = term_resize(held, 16);
    term same = term_equal(held, term_resize(wanted, 16)), of_ring_3 = term_is(term_resize(held, 2), 3);
    if (seg->entry->rule.via == VIA_INTERRUPT || (seg->entry->rule.via != VIA_SYSENTER && has_fast_exit(seg)))
        return term_not(same);
    const bool tells_mode = which == FIELD_CS && is_32_bit(seg) && seg->target->uses_sysret;
    term is_64_bit = tells_mode ? term_is(held, returns_user_cs(&seg->cpu, EXIT_SYSRETQ)->value)
                                : segment_truth(seg, false);
    return term_or(term_or(term_not(of_ring_3), is_64_bit),
                   term_and(term_not(same), names_wrong_segment(seg, which, held)));
}

static term differs(const expectation *expected, field which, term held)
{
    segment *seg = expected->search->seg;
    term wanted = expected->saved.wanted.word[which];
    uint64_t kept = is_32_bit(seg) ? UINT32_MAX : UINT64_MAX;
    if (which == FIELD_RFLAGS)
        kept &= ~(FLAG_MASK(FLAG_RF) | (seg->entry->rule.via == VIA_SYSENTER ? FLAG_MASK(FLAG_IF) : 0));
    term asked = term_with(OP_AND, term_complement(expected->saved.excused[which]), kept);
    term wrong =
        which == FIELD_CS || which == FIELD_SS
            ? selector_differs(seg, which, held, wanted)
            : term_not(term_or(segment_is(held, wanted), term_equal(term_binary(OP_AND, held, asked),
                                                                    term_binary(OP_AND, wanted, asked))));
    /* A system call's result goes there, so it may begin with anything that is not another value of the
     * user's. */
    if (which == FIELD_RAX && entry_is_call(seg->entry))
        wrong = term_and(wrong, taint_when(seg->space->sources, held, TAINT_USER));
    return term_and(wrong, term_not(term_is(asked, 0)));
}

static void check_slot(const expectation *expected, field which, term slot, const char *finding,
                       const char *advice)
{
    const violation_search *search = expected->search;
    term held = memory_load(search->seg->space, search->at->snapshot, slot, 8);
    violation_add_in_slot(search, differs(expected, which, held), slot, finding, advice);
}

static void check_slots(const expectation *expected, state *now)
{
    segment *seg = expected->search->seg;
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (now->layout->saved & FIELD_BIT(each))
            check_slot(
                expected, each, layout_address(now, now->layout->offset[each]),
                arena_printf(seg->pool, "the frame does not hold the interrupted %s", field_name(each)),
                ADVICE);
    }
    if (!now->layout->number || !entry_is_fast(seg->entry))
        return;
    term number =
        term_binary(OP_XOR, layout_word(seg, now, now->layout->number - 1), seg->user.word[FIELD_RAX]);
    violation_add_in_slot(expected->search,
                          term_not(term_is(term_resize(number, is_32_bit(seg) ? 32 : 64), 0)),
                          layout_address(now, now->layout->number - 1),
                          "the frame does not hold the system call's number", ADVICE);
}

/* A value with no slot must outlast the call somewhere else: in a register, on the stack or in a stable word.
 */
static void check_unsaved(const expectation *expected, state *now, const handover *call)
{
    segment *seg = expected->search->seg;
    const field_set spared = now->layout->saved | now->layout->unsaved | FIELD_BIT(FIELD_CS) |
                             FIELD_BIT(FIELD_SS) | (entry_is_call(seg->entry) ? FIELD_BIT(FIELD_RAX) : 0);
    state *after = state_copy(seg->space, now);
    layout_havoc_around(seg, after);
    for (field each = 0; each < FIELD_COUNT; each++) {
        term lost = term_and(segment_truth(seg, !(spared & FIELD_BIT(each))),
                             term_not(term_is(expected->saved.excused[each], UINT64_MAX)));
        for (field holder = 0; holder < FIELD_RIP && !term_is_false(lost); holder++)
            lost = call->kept & FIELD_BIT(holder) && now->word[holder]->tags & seg->user.word[each]->tags
                       ? term_and(lost, differs(expected, each, now->word[holder]))
                       : lost;
        for (unsigned i = 0; i < after->cell_count && !term_is_false(lost); i++)
            lost = after->cells[i].value->tags & seg->user.word[each]->tags
                       ? term_and(lost, differs(expected, each, after->cells[i].value))
                       : lost;
        violation_add(expected->search, lost,
                      arena_printf(seg->pool, "the interrupted %s has not been saved", field_name(each)),
                      ADVICE);
    }
}

/* A register that a system call does not save is undefined, whatever its slot holds. */
static void check_shared(const expectation *expected, state *now, const shared_frame *other)
{
    segment *seg = expected->search->seg;
    term pointer = layout_argument(seg, now);
    for (field each = 0; pointer && each < FIELD_COUNT; each++) {
        if (!(other->saved & now->layout->saved & FIELD_BIT(each)) || other->offset[each] < 0)
            continue;
        check_slot(expected, each, term_with(OP_ADD, pointer, (uint64_t)other->offset[each]),
                   arena_printf(seg->pool, "%s is not in the slot where %s puts it for the same handler",
                                field_name(each), other->entry),
                   "Save the registers in one order in all the entries that share a handler.");
    }
}

static void at_handover(const violation_search *search)
{
    const handover *call = search->at->detail;
    state *now = search->at->snapshot;
    if (!call->is_first)
        return;
    const expectation expected = expect(search);
    check_slots(&expected, now);
    if (call->returns)
        check_unsaved(&expected, now, call);
    EACH(other, search->seg->entry->shared) {
        if (other->handler == call->handler)
            check_shared(&expected, now, other);
    }
}

const obligation_definition ENTRY_FRAME = {.at_handover = at_handover};
