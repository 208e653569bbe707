#include "check/proof/overwrite.h"

#include "exec/memory/home.h"
#include "smt/term/rewrite.h"

typedef struct {
    segment *seg;
    situation_list interrupted;
    violation_list *found;
} inquiry;

term arrives_at(const segment *seg, situation_list interrupted, term when)
{
    term rip = seg->user.word[FIELD_RIP], any = segment_truth(seg, false);
    const unsigned count = term_depends_on(when, rip) ? interrupted.count : MIN(interrupted.count, 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < count; i++) {
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(interrupted.at[i].address)))
            any = term_or(any, term_is(rip, interrupted.at[i].address));
    }
    return any;
}

/* `until` has the state that is shown, and `hurt` the places where it matters. */
static void add(const inquiry *asked, const event *until, situation_list hurt, violation added)
{
    added.when = term_and(until->path, added.when ? added.when : until->path);
    added.when = term_and(added.when, arrives_at(asked->seg, hurt, added.when));
    added.at = until->at;
    added.seg = asked->seg;
    added.until = until;
    if (!term_is_false(added.when))
        list_add(asked->seg->pool, asked->found, added);
}

/* Without an IST, the CPU pushes wherever RSP points. */
static void find_pushes(const inquiry *asked, const event *first)
{
    static const char ADVICE[] = "Give this gate a stack of its own, by an IST that no other gate has.";
    situation_list on_users = {0}, below = {0}, on_block = {0};
    EACH(each, asked->interrupted) {
        situation_list *kind = each->state.stack.kind == STACK_OF_USER ? &on_users
                               : each->reads_below                     ? &below
                               : each->is_on_block                     ? &on_block
                                                                       : NULL;
        if (kind)
            list_add(asked->seg->pool, kind, *each);
    }
    add(asked, first, on_users,
        (violation){.finding = "the CPU pushes its five words on a stack that the user chooses", ADVICE});
    add(asked, first, below,
        (violation){.finding = "the CPU pushes its five words over what the interrupted code reads below RSP",
                    ADVICE});
    add(asked, first, on_block,
        (violation){.finding = "this event can arrive while RSP points into the block that holds a frame, "
                               "and what lies below that is not known; give its gate an IST",
                    .inconclusive = true});
}

static situation_list with_live_stack(const inquiry *asked, stack_top taken)
{
    situation_list hurt = {0};
    EACH(each, asked->interrupted) {
        bool is_live = taken.kind == STACK_UNNAMED;
        EACH(used, each->stacks)
            is_live = is_live || stack_tops_meet(*used, taken);
        if (is_live)
            list_add(asked->seg->pool, &hurt, *each);
    }
    return hurt;
}

/* The interrupted RSP is not known to lie in any one stack, so a test of it leaves the matter open. */
static void find_taken_stack(const inquiry *asked, const event *moment, stack_top taken)
{
    const situation_list hurt = with_live_stack(asked, taken);
    const bool is_nested =
        hurt.count && hurt.at->inside == VECTOR_NMI && asked->seg->entry->gate->vector == VECTOR_NMI;
    /* A system call may well reach the stack of RSP0 by another name. */
    const bool may_be_tasks =
        !hurt.count && stack_tops_meet(taken, stack_top_in_tss(&asked->seg->target->tables, 0));
    if (may_be_tasks || taken.kind == STACK_UNNAMED ||
        term_depends_on(moment->path, asked->seg->user.word[FIELD_RSP]))
        add(asked, moment, may_be_tasks ? asked->interrupted : hurt,
            (violation){.finding = "this event moves to a stack that is not known to be free; if it is, "
                                   "waive `nmi-safe` for this entry",
                        .inconclusive = true});
    else if (is_nested)
        add(asked, moment, hurt,
            (violation){.finding = "a second NMI overwrites the first one's frame, once the IRETQ of a #DB "
                                   "or #MC in between has unblocked it",
                        "Make #DB and #MC fatal in kernel mode, or leave the NMI's stack before anything can "
                        "run IRETQ."});
    else
        add(asked, moment, hurt,
            (violation){.finding = "the event starts at the top of a stack that is in use, and overwrites it",
                        "Give this gate an IST that no other has, and leave that stack only if the event "
                        "came from user mode."});
}

static situation_list with_live_word(const inquiry *asked, const named_word *name)
{
    situation_list hurt = {0};
    EACH(each, asked->interrupted) {
        bool is_live = word_set_find(each->words, name);
        /* A word has a second name on a CPU whose GS base the set-up code shows. */
        EACH(base, asked->seg->target->gs_bases) {
            const named_word other = {!name->is_per_cpu,
                                      .offset = name->offset + (name->is_per_cpu ? *base : -*base)};
            is_live = is_live || (*base && word_set_find(each->words, &other));
        }
        if (is_live)
            list_add(asked->seg->pool, &hurt, *each);
    }
    return hurt;
}

/* When the word has this store's value at a return, and that is not the one which the event found there. */
static term outlasts(segment *seg, const event *store, place at)
{
    term lasts =
        term_and(store->path, segment_truth(seg, store->value[1] != home_initial_word(seg->space, at)));
    term returns = segment_truth(seg, false);
    for (const event *each = store + 1; each < seg->explored.log.at + seg->explored.log.count; each++) {
        if (each->kind == EVENT_STORE && each->value[0] == store->value[0] &&
            each->value[1]->width >= store->value[1]->width)
            lasts = term_and(lasts, term_not(each->path));
        if (event_ends(each, END_EXIT))
            returns = term_or(returns, term_and(lasts, each->path));
    }
    return returns;
}

static void find_changed_word(const inquiry *asked, const event *moment, const event *store)
{
    const place at = place_of(asked->seg->space, store->value[0]);
    named_word name;
    const situation_list hurt =
        footprint_name(asked->seg, at, &name) ? with_live_word(asked, &name) : (situation_list){0};
    if (hurt.count)
        add(asked, moment, hurt,
            (violation){.when = outlasts(asked->seg, store, at),
                        "this overwrites a word that the interrupted code has stored, and has yet to read",
                        "Give the event a word of its own, or put the old value back before it returns."});
}

void overwrites_find(segment *seg, situation_list interrupted, violation_list *found)
{
    const inquiry asked = {seg, interrupted, found};
    const event *moment = NULL;
    stack_top last = {STACK_OF_USER, false, 0};
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_STORE)
            find_changed_word(&asked, moment, each);
        if (!event_is_note(each, NOTE_MOMENT))
            continue;
        if (!moment && !seg->entry->gate->through.ist)
            find_pushes(&asked, each);
        bool is_inherited;
        const stack_top taken = stack_top_of(seg, each->snapshot, &is_inherited);
        const bool is_same =
            moment && moment->path == each->path && taken.kind == last.kind && taken.number == last.number;
        if (!is_inherited && !is_same &&
            !term_is_true(segment_from_user(seg, each->snapshot->word[FIELD_RSP])))
            find_taken_stack(&asked, each, taken);
        moment = each;
        last = is_inherited ? (stack_top){STACK_OF_USER, false, 0} : taken;
    }
}
