#include "check/proof/overwrite.h"

#include "exec/memory/home.h"
#include "smt/term/rewrite.h"

typedef struct {
    segment *seg;
    situation_list interrupted;
    word_set trusted;
    violation_list *found;
} inquiry;

term arrives_at(const segment *seg, situation_list interrupted, term when)
{
    term rip = seg->user.word[FIELD_RIP], any = segment_truth(seg, false);
    if (interrupted.count && interrupted.at->address == ANY_ADDRESS)
        return segment_truth(seg, true);
    const unsigned count = term_depends_on(when, rip) ? interrupted.count : MIN(interrupted.count, 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < count; i++) {
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(interrupted.at[i].address)))
            any = term_or(any, term_is(rip, interrupted.at[i].address));
    }
    return any;
}

term arriving_at(const segment *seg, situation_list interrupted, term when)
{
    /* It seldom takes the addresses to rule this out, and the question is far smaller without. */
    if (!interrupted.count || (term_depends_on(when, seg->user.word[FIELD_RIP]) &&
                               segment_decide(seg, when) == ANSWER_UNSATISFIABLE))
        return segment_truth(seg, false);
    return term_and(when, arrives_at(seg, interrupted, when));
}

/* `until` has the state that is shown, and `hurt` the places where it matters. */
static void add(const inquiry *asked, const event *until, situation_list hurt, violation added)
{
    added.when = term_and(until->path, added.when ? added.when : until->path);
    added.when = arriving_at(asked->seg, hurt, added.when);
    added.at = until->at;
    added.seg = asked->seg;
    added.until = until;
    added.interrupted = hurt.at;
    added.interrupted_count = hurt.count;
    if (!term_is_false(added.when))
        list_add(asked->seg->pool, asked->found, added);
}

static const char OWN_STACK[] = "Give this gate a stack of its own, by an IST that no other gate has.";

/* Without an IST, the CPU pushes wherever RSP points. FRED's stack levels and red zone are not read, and may
 * prevent that. */
static void find_pushes_for_user(const inquiry *asked, const event *first)
{
    situation_list hurt = {0}, escalated = {0};
    EACH(each, asked->interrupted) {
        if (each->state.stack.kind == STACK_OF_USER || each->raises == VECTOR_DF)
            list_add(asked->seg->pool, each->raises == VECTOR_DF ? &escalated : &hurt, *each);
    }
    add(asked, first, escalated,
        (violation){.finding = "#DF arrives on a stack that the profile calls read-only, which would shut "
                               "the machine down; give its gate an IST",
                    .inconclusive = true});
    add(asked, first, hurt,
        (violation){.finding = "the CPU pushes its frame on a stack that the user chooses",
                    OWN_STACK,
                    .word = "rsp",
                    .inconclusive = asked->seg->entry->is_fred});
}

static void find_pushes(const inquiry *asked, const event *first)
{
    situation_list below = {0}, on_block = {0};
    EACH(each, asked->interrupted) {
        if (each->reads_below || each->is_on_block)
            list_add(asked->seg->pool, each->reads_below ? &below : &on_block, *each);
    }
    find_pushes_for_user(asked, first);
    add(asked, first, below,
        (violation){.finding = "the CPU pushes its frame over what the interrupted code reads below RSP",
                    OWN_STACK,
                    .inconclusive = asked->seg->entry->is_fred});
    add(asked, first, on_block,
        (violation){.finding = "this event can arrive while RSP points into the block that holds a frame, "
                               "and what lies below that is not known; give its gate an IST",
                    .inconclusive = true});
}

static bool is_nmi(const entry_point *entry)
{
    return entry->gate && entry->gate->vector == VECTOR_NMI;
}

static situation_list with_live_stack(const inquiry *asked, stack_top taken)
{
    const entry_point *entry = asked->seg->entry;
    situation_list hurt = {0};
    EACH(each, asked->interrupted) {
        bool is_live = taken.kind == STACK_UNNAMED;
        EACH(used, each->stacks)
            is_live = is_live || stack_tops_meet(*used, taken);
        const bool shares =
            entry->rule.shares_stack == CHOICE_YES && each->inside == VECTOR_NMI && is_nmi(entry) &&
            stack_tops_equal(taken, stack_top_in_tss(&asked->seg->target->tables, entry_ist(entry)));
        if (is_live && shares)
            asked->seg->implicit |= IMPLICIT_NESTED_NMI;
        else if (is_live)
            list_add(asked->seg->pool, &hurt, *each);
    }
    return hurt;
}

/* The interrupted RSP is not known to lie in any one stack, so a test of it leaves the matter open. */
static void find_taken_stack(const inquiry *asked, const event *moment, stack_top taken)
{
    const situation_list hurt = with_live_stack(asked, taken);
    const bool is_nested = hurt.count && hurt.at->inside == VECTOR_NMI && is_nmi(asked->seg->entry);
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

/* A word has a second name on a CPU whose GS base the set-up code shows. */
static bool meets(const inquiry *asked, const named_word *word, const named_word *name)
{
    bool has = named_words_meet(word, name);
    EACH(base, asked->seg->target->gs_bases) {
        const named_word other = {!name->is_per_cpu,
                                  .first = name->first + (name->is_per_cpu ? *base : -*base), name->bytes};
        has = has || (*base && named_words_meet(word, &other));
    }
    return has;
}

static bool has_word(const inquiry *asked, word_set words, const named_word *name, bool surely)
{
    EACH(each, words) {
        if (!(surely && (each->is_unsure || name->is_unsure)) && meets(asked, each, name))
            return true;
    }
    return false;
}

static situation_list with_live_word(const inquiry *asked, const named_word *name, bool surely)
{
    situation_list hurt = {0};
    EACH(each, asked->interrupted) {
        if (has_word(asked, each->words, name, surely))
            list_add(asked->seg->pool, &hurt, *each);
    }
    return hurt;
}

static void add_doubt(const inquiry *asked, const event *moment, term when, const char *finding)
{
    add(asked, moment, asked->interrupted, (violation){.when = when, finding, .inconclusive = true});
}

/* Set-up code that was not seen may yet change the TSS, so this refutes nothing. */
static void doubt_own_stack(const inquiry *asked, const event *first)
{
    const machine_tables *tables = &asked->seg->target->tables;
    const unsigned ist = entry_ist(asked->seg->entry);
    const uint64_t top = tables->stacks[ist];
    if (tables->is_unset[ist] || (top && (int64_t)top > 0 && (int64_t)first->at->address < 0))
        add_doubt(asked, first, NULL, "the TSS is not seen to hold a kernel stack for this gate's IST");
    const named_word used = {.first = top - FRAME_BYTES, .bytes = FRAME_BYTES};
    if (top && (has_word(asked, asked->trusted, &used, false) || with_live_word(asked, &used, false).count))
        add_doubt(asked, first, NULL, "this gate's IST stack lies over a word that an entry uses");
}

static void find_changed_word(const inquiry *asked, const event *moment, const access_arm *store,
                              const named_word *name)
{
    const place at = store->at;
    const situation_list exposed = with_live_word(asked, name, false);
    const named_word tss = {.first = asked->seg->target->tables.tss, .bytes = TSS_SIZE};
    const bool is_pointer =
        has_word(asked, asked->trusted, name, false) || (tss.first && named_words_meet(&tss, name));
    if ((!exposed.count && !is_pointer) || store->value == home_initial_word(asked->seg->space, at))
        return;
    term lasts = footprint_outlasts(asked->seg, store, name, segment_truth(asked->seg, true));
    add(asked, moment, with_live_word(asked, name, true),
        (violation){.when = lasts,
                    "this overwrites a word that the interrupted code has stored, and has yet to read",
                    "Give the event a word of its own, or put the old value back before it returns.",
                    .inconclusive = store->access->in_loop});
    add(asked, moment, exposed,
        (violation){
            .when = lasts,
            "this may change a word that the interrupted code has stored or read, and has yet to read",
            .inconclusive = true});
    if (is_pointer)
        add_doubt(asked, moment, lasts,
                  "this may change a word that an entry or the CPU follows as a pointer");
}

/* How deep the interrupted code has gone is not known. `name` is NULL if the place has none. */
static void doubt_store_in_stack(const inquiry *asked, const event *moment, const access_arm *store,
                                 const named_word *name)
{
    const stack_top loaded = name ? (stack_top){0} : stack_top_loaded(asked->seg, store->at.where);
    situation_list hurt = {0};
    EACH(each, asked->interrupted) {
        bool is_inside = false;
        EACH(used, each->stacks)
            is_inside |= name ? used->kind == STACK_AT &&
                                    named_words_meet(name, &(named_word){used->is_per_cpu,
                                                                         .first = used->number - FRAME_BYTES,
                                                                         FRAME_BYTES})
                              : stack_tops_meet(*used, loaded);
        if (is_inside)
            list_add(asked->seg->pool, &hurt, *each);
    }
    add(asked, moment, hurt,
        (violation){.when = store->path,
                    .finding = "this stores into a stack that the interrupted code has in use",
                    .inconclusive = true});
}

static void examine_store(const inquiry *asked, const event *moment, const access_arm *store)
{
    named_word name;
    const bool is_push =
        store->at.where == place_of(asked->seg->space, moment->snapshot->word[FIELD_RSP]).where;
    const bool is_named = footprint_reach(asked->seg, store, &name) && !(is_push && name.is_unsure);
    if (is_named)
        find_changed_word(asked, moment, store, &name);
    doubt_store_in_stack(asked, moment, store, is_named ? &name : NULL);
}

void overwrites_find(segment *seg, situation_list interrupted, word_set trusted, violation_list *found)
{
    const inquiry asked = {seg, interrupted, trusted, found};
    const event *moment = NULL;
    stack_top last = {STACK_OF_USER, false, 0};
    SEGMENT_EACH(each, seg) {
        const arm_list stores =
            each->kind == EVENT_STORE && moment ? footprint_arms(seg, each) : (arm_list){0};
        EACH(store, stores)
            examine_store(&asked, moment, store);
        if (!event_is_note(each, NOTE_MOMENT))
            continue;
        if (!moment)
            (entry_ist(seg->entry) ? doubt_own_stack : find_pushes)(&asked, each);
        if (entry_ist(seg->entry) && each->snapshot->word[CPU_IF]->ones)
            add_doubt(&asked, each, NULL,
                      "interrupts are on in this gate's code, and the IRETQ of one unblocks NMIs");
        bool is_inherited;
        const stack_top taken = stack_top_of(seg, each->snapshot, &is_inherited);
        const bool is_same = moment && moment->path == each->path && stack_tops_equal(taken, last);
        if (!is_inherited && !is_same &&
            !term_is_true(segment_from_user(seg, each->snapshot->word[FIELD_RSP])))
            find_taken_stack(&asked, each, taken);
        moment = each;
        last = is_inherited ? (stack_top){STACK_OF_USER, false, 0} : taken;
    }
}

void overwrites_find_on_users_stack(segment *seg, situation_list interrupted, violation_list *found)
{
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, NOTE_MOMENT) && !entry_ist(seg->entry)) {
            find_pushes_for_user(&(inquiry){seg, interrupted, .found = found}, each);
            return;
        }
    }
}
