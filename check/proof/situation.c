#include "check/proof/situation.h"

#include "check/obligations/violation.h"
#include "check/proof/interrupted.h"
#include "check/proof/live_words.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

bool stack_tops_meet(stack_top a, stack_top b)
{
    const uint64_t reach = a.kind == STACK_AT ? FRAME_BYTES : 0;
    return a.kind == b.kind && a.kind > STACK_OF_USER && a.is_per_cpu == b.is_per_cpu &&
           a.number - b.number + reach <= 2 * reach;
}

bool stack_tops_equal(stack_top a, stack_top b)
{
    return a.kind == b.kind && a.is_per_cpu == b.is_per_cpu && a.number == b.number;
}

bool interruptions_equal(const interruption *a, const interruption *b)
{
    return a->gs == b->gs && a->under_fred == b->under_fred && a->on_user_cr3 == b->on_user_cr3 &&
           a->may_have_df == b->may_have_df && a->has_interrupts_off == b->has_interrupts_off &&
           a->faulting == b->faulting && stack_tops_equal(a->stack, b->stack);
}

static bool says_same(const situation *a, const situation *b)
{
    bool is_same = interruptions_equal(&a->state, &b->state) && a->inside == b->inside &&
                   a->raises == b->raises && a->reads_below == b->reads_below &&
                   a->is_on_block == b->is_on_block && a->stacks.count == b->stacks.count &&
                   a->words.count == b->words.count;
    for (unsigned i = 1; is_same && i < a->stacks.count; i++)
        is_same = stack_tops_equal(a->stacks.at[i], b->stacks.at[i]);
    for (unsigned i = 0; is_same && i < a->words.count; i++) {
        const named_word *own = &a->words.at[i], *other = &b->words.at[i];
        is_same = own->is_per_cpu == other->is_per_cpu && own->first == other->first &&
                  own->bytes == other->bytes && own->is_unsure == other->is_unsure;
    }
    return is_same;
}

static gboolean is_same_situation(const void *left, const void *right)
{
    const situation *a = left, *b = right;
    return a->address == b->address && says_same(a, b);
}

static guint hash_situation(const void *key)
{
    const situation *at = key;
    const interruption *found = &at->state;
    const uint64_t counts = (at->stacks.count * 31 + at->words.count) * 31 + (unsigned)at->inside;
    return (guint)(((at->address + found->stack.number + counts) * 31 + found->gs) * 4 +
                   (unsigned)(found->on_user_cr3 * 2 + found->has_interrupts_off));
}

GHashTable *situation_set_new(arena *pool)
{
    return arena_table(pool, hash_situation, is_same_situation);
}

/* Two slots may hold one address. */
stack_top stack_top_in_tss(const machine_tables *tables, unsigned slot)
{
    return tables->stacks[slot] ? (stack_top){STACK_AT, false, tables->stacks[slot]}
                                : (stack_top){STACK_OF_TSS, false, slot};
}

static stack_top top_in_word(segment *seg, place at)
{
    const machine_tables *tables = &seg->target->tables;
    named_word name;
    if (!footprint_name(seg, at, &name))
        return (stack_top){0};
    for (unsigned slot = 0; tables->tss && !name.is_per_cpu && slot <= IST_COUNT; slot++) {
        if ((uint64_t)at.offset == tables->tss + tss_stack_offset(slot))
            return stack_top_in_tss(tables, slot);
    }
    return (stack_top){STACK_IN_WORD, name.is_per_cpu, (uint64_t)at.offset};
}

static stack_top find_load_of(segment *seg, const region *where)
{
    SEGMENT_EACH(each, seg) {
        const bool may_be =
            each->kind == EVENT_LOAD && each->value[1]->width == 64 &&
            (each->value[1]->op == OP_ITE || place_of(seg->space, each->value[1]).where == where);
        const arm_list loads = may_be ? footprint_arms(seg, each) : (arm_list){0};
        EACH(load, loads) {
            const stack_top found = place_of(seg->space, load->value).where == where
                                        ? top_in_word(seg, load->at)
                                        : (stack_top){0};
            if (found.kind)
                return found;
        }
    }
    return (stack_top){0};
}

stack_top stack_top_loaded(segment *seg, const region *where)
{
    stack_top *known = g_hash_table_lookup(seg->stack_tops, where);
    if (!known) {
        known = ARENA_NEW(seg->pool, stack_top, 1);
        *known = find_load_of(seg, where);
        g_hash_table_insert(seg->stack_tops, (void *)where, known);
    }
    return *known;
}

/* Aligning RSP begins a new stack in the state, and none in the machine. */
static place top_place(const state *now)
{
    unsigned first = now->stack_count - 1;
    while (first && regions_related(now->stacks[first - 1].pointer.where, now->stacks[first].pointer.where))
        first--;
    return (place){now->stacks[first].pointer.where, now->stacks[first].top};
}

stack_top stack_top_of(segment *seg, const state *now, bool *is_inherited)
{
    const entry_point *entry = seg->entry;
    const place top = top_place(now);
    const unsigned ist = entry_ist(entry);
    const bool is_first = top.where == top_place(seg->initial).where &&
                          (!top.where->in_image || top.offset == top_place(seg->initial).offset);
    *is_inherited =
        entry->from_kernel && ((is_first && !ist) || list_has(top.where->roots, seg->user.word[FIELD_RSP]));
    named_word name;
    if (*is_inherited)
        return entry->interrupts && entry->interrupts->stack.kind != STACK_OF_USER ? entry->interrupts->stack
                                                                                   : (stack_top){0};
    if (is_first && entry->rule.via == VIA_INTERRUPT && !entry->is_fred)
        return stack_top_in_tss(&seg->target->tables, ist);
    if (footprint_name(seg, top, &name))
        return (stack_top){STACK_AT, name.is_per_cpu, (uint64_t)top.offset};
    return stack_top_loaded(seg, top.where);
}

/* The part of the log in which a stack, or a word on it, holds something that is yet to be read. */
typedef struct {
    const event *from, *until;
    stack_top stack;
    place top;
    term value; /* of a word on a stack, whose place is `top` */
} lifetime;

/* A class's number is 4 times its GS bases, and these. */
enum { ON_USER_STACK = 1, ON_USER_CR3 = 2, CLASS_COUNT = 4 * (GS_LOST + 1) };

typedef struct {
    arena *pool;
    segment *seg;
    term given; /* NULL for a coarse survey, which keeps no address but the landmark */
    uint64_t landmark;
    int inside;
    LIST(lifetime) stacks, on_stacks;
    unsigned
        ended; /* so many of `on_stacks`, from the first, are over at this moment and at all later ones */
    word_survey words;
    situation_list found;
    GHashTable *known;
    situation spare;     /* whose lists are used again at each instruction */
    GHashTable *answers; /* for a condition: 1 + whether it can hold */
    struct {
        term gs, other_gs, cr3, is_foreign, on_stack;
        term in_class[CLASS_COUNT];
    } last; /* These seldom change, and their formulas are costly. */
} survey;

static bool can_hold(const survey *all, term path, term condition)
{
    if (!all->given)
        return term_may_meet(path, term_and(condition, all->seg->facts));
    condition = term_and(term_and(path, condition), all->given);
    unsigned known =
        term_is_false(condition) ? 1 : GPOINTER_TO_UINT(g_hash_table_lookup(all->answers, condition));
    known = known ? known : 1 + (segment_decide(all->seg, condition) != ANSWER_UNSATISFIABLE);
    g_hash_table_insert(all->answers, (void *)condition, GUINT_TO_POINTER(known));
    return known > 1;
}

static void note_stack(survey *all, const event *moment)
{
    const place top = top_place(moment->snapshot);
    EACH(known, all->stacks) {
        if (known->top.where == top.where && (!top.where->in_image || known->top.offset == top.offset))
            return;
    }
    list_add(all->seg->pool, &all->stacks,
             {moment, moment, stack_top_of(all->seg, moment->snapshot, &(bool){0}), .top = top});
}

/* `store` is the last one to that place, or NULL. */
static void note_access(survey *all, const access_arm *access, const access_arm *store)
{
    const bool is_load = access->access->kind == EVENT_LOAD;
    bool is_on_stack = false;
    EACH(known, all->stacks) {
        const bool is_on_it = place_lies_below(access->at, known->top, LARGEST_FRAME);
        is_on_stack |= is_on_it;
        known->until = is_on_it && is_load ? access->access : known->until;
    }
    if (!is_on_stack)
        word_survey_add(&all->words, all->seg, access, store);
    else if (is_load)
        list_add(all->seg->pool, &all->on_stacks,
                 {store ? store->access : NULL, access->access, .top = access->at, .value = access->value});
}

static void note_popped(survey *all, GHashTable *stores, const exit_state *end)
{
    for (size_t i = 0; i < IRET_WORD_COUNT && end->leaving.instruction == EXIT_IRETQ; i++) {
        const place at =
            place_of(all->seg->space, term_with(OP_ADD, end->at->snapshot->word[FIELD_RSP], 8 * i));
        const access_arm *store = g_hash_table_lookup(stores, place_address(at));
        list_add(all->seg->pool, &all->on_stacks,
                 {store ? store->access : NULL, end->at, .top = at,
                  .value = end->leaving.popped.word[IRET_WORDS[i]]});
    }
}

static void find_lifetimes(survey *all)
{
    GHashTable *stores = arena_table(all->seg->pool, NULL, NULL);
    SEGMENT_EACH(each, all->seg) {
        if (event_is_note(each, NOTE_MOMENT))
            note_stack(all, each);
        const arm_list arms = footprint_arms(all->seg, each);
        EACH(arm, arms) {
            note_access(all, arm, g_hash_table_lookup(stores, place_address(arm->at)));
            if (each->kind == EVENT_STORE)
                g_hash_table_insert(stores, (void *)place_address(arm->at), arm);
        }
    }
    EACH(paths, all->seg->exits) {
        EACH(end, paths->states)
            note_popped(all, stores, end);
    }
}

/* True if a word below RSP is yet to be read, as it stands now. */
static bool reads_below(survey *all, const event *moment)
{
    segment *seg = all->seg;
    const place pointer = place_of(seg->space, moment->snapshot->word[FIELD_RSP]);
    if (pointer.where->in_image || pointer.where->base->tags & TAINT_MACHINE)
        return false;
    while (all->ended < all->on_stacks.count && all->on_stacks.at[all->ended].until < moment)
        all->ended++;
    for (unsigned i = all->ended; i < all->on_stacks.count; i++) {
        const lifetime *each = &all->on_stacks.at[i];
        if ((each->from && each->from > moment) || each->until < moment ||
            !place_lies_below(each->top, pointer, LARGEST_FRAME))
            continue;
        term held = memory_peek(moment->snapshot, place_plus(each->top, -(each->top.offset & 7)));
        term is_read = held && each->value->width == 64 && !(each->top.offset & 7)
                           ? segment_is(each->value, held)
                           : segment_truth(seg, held);
        if (!term_is_false(is_read) && term_may_meet(term_and(moment->path, each->until->path), is_read))
            return true;
    }
    return false;
}

/* Its lists last until the next. */
static situation situation_at(survey *all, const event *moment)
{
    segment *seg = all->seg;
    const state *now = moment->snapshot;
    situation here = {moment->at->address, .inside = all->inside, .reads_below = reads_below(all, moment)};
    here.state.stack = stack_top_of(seg, now, &(bool){0});
    here.state.may_have_df = seg->target->lacks_std && !now->word[CPU_DF]->zeros;
    here.is_on_block =
        now->layout && now->layout->in_block && layout_holds(seg, now, now->word[FIELD_RSP], &(int64_t){0});
    all->spare.stacks.count = all->spare.words.count = 0;
    list_add(seg->pool, &all->spare.stacks, here.state.stack);
    EACH(each, all->stacks) {
        if (each->from < moment && moment < each->until)
            list_add(seg->pool, &all->spare.stacks, each->stack);
    }
    EACH(each, all->words.found) {
        if (each->from < moment && moment < each->until && term_may_meet(moment->path, each->until->path))
            list_add(seg->pool, &all->spare.words, each->word);
    }
    here.stacks = all->spare.stacks;
    here.words = all->spare.words;
    return here;
}

static void add_situation(survey *all, situation added)
{
    if (!all->given && added.address != all->landmark)
        added.address = ANY_ADDRESS;
    if (g_hash_table_contains(all->known, &added))
        return;
    situation *kept = ARENA_NEW(all->seg->pool, situation, 1);
    *kept = added;
    kept->stacks = (stack_list){0};
    kept->words = (word_set){0};
    EACH(each, added.stacks)
        list_add(all->pool, &kept->stacks, *each);
    EACH(each, added.words)
        list_add(all->pool, &kept->words, *each);
    g_hash_table_add(all->known, kept);
    list_add(all->pool, &all->found, *kept);
}

static term holds_if(term condition, bool wanted)
{
    return wanted ? condition : term_not(condition);
}

/* Any GS base that is not the kernel's counts as the user's, which may be anything. */
static term is_foreign_base(segment *seg, term base)
{
    return base == seg->kernel_gs
               ? segment_truth(seg, false)
               : term_or(taint_when(seg->space->sources, base, seg->swaps_gs ? TAINT_USER_GS : 0),
                         entry_state_lacks_gs(seg, base));
}

/* When the state is in each class. */
static const term *classes_of(survey *all, state *now)
{
    segment *seg = all->seg;
    const term *word = now->word, on_stack = segment_from_user(seg, word[FIELD_RSP]);
    if (all->last.gs == word[CPU_GS_BASE] && all->last.other_gs == word[CPU_OTHER_GS_BASE] &&
        all->last.cr3 == word[CPU_CR3] && all->last.is_foreign == word[GHOST_FOREIGN_CR3] &&
        all->last.on_stack == on_stack)
        return all->last.in_class;
    all->last = (typeof(all->last)){word[CPU_GS_BASE], word[CPU_OTHER_GS_BASE], word[CPU_CR3],
                                    word[GHOST_FOREIGN_CR3], .on_stack = on_stack};
    term has_users = is_foreign_base(seg, word[CPU_GS_BASE]);
    term lacks_other = is_foreign_base(seg, word[CPU_OTHER_GS_BASE]);
    const term by_gs[] = {[GS_KERNELS] = term_not(has_users),
                          [GS_USERS] = term_and(has_users, term_not(lacks_other)),
                          [GS_LOST] = term_and(has_users, lacks_other)};
    term on_tables = entry_state_lacks_cr3(seg, now);
    for (unsigned each = 0; each < CLASS_COUNT; each++)
        all->last.in_class[each] =
            term_and(by_gs[each / 4], term_and(holds_if(on_tables, each & ON_USER_CR3),
                                               holds_if(on_stack, each & ON_USER_STACK)));
    return all->last.in_class;
}

/* Adds the situation once for each class that the state may be in. The kernel's own class harms no proof, so
 * the solver is spared that question. */
static void add_classes(survey *all, state *now, term when, situation here)
{
    const term *classes = classes_of(all, now);
    const stack_top own = here.state.stack;
    here.entry = all->seg->entry;
    here.advice = all->seg->advice;
    here.state.has_interrupts_off = term_is_true(term_is(now->word[CPU_IF], 0));
    for (unsigned each = 0; each < CLASS_COUNT; each++) {
        term in_class = classes[each];
        g_assert(in_class);
        if (term_is_false(in_class))
            continue;
        here.state.gs = each / 4;
        here.state.on_user_cr3 = each & ON_USER_CR3;
        here.state.stack = each & ON_USER_STACK ? (stack_top){STACK_OF_USER, false, 0} : own;
        const bool is_plain =
            !each && !here.raises && !here.reads_below && all->given && term_is_true(all->given);
        if (is_plain ? term_may_meet(when, in_class) : can_hold(all, when, in_class))
            add_situation(all, here);
    }
}

/* A gate with no IST pushes on the stack in use. If that cannot be written, the fault arrives as #DF. */
static unsigned delivered_as(const segment *seg, const state *now, unsigned vector)
{
    const alias *mirror = space_mirror_of(seg->space, now->word[FIELD_RSP], &(term){NULL});
    bool escalates = mirror && mirror->is_read_only && seg->target->interfering >> VECTOR_DF & 1;
    EACH(each, seg->target->tables.gates)
        escalates = escalates && (each->vector != vector || !each->through.ist);
    return escalates ? VECTOR_DF : vector;
}

/* Once for each mode that the path may be in. */
static void add_modes(survey *all, state *now, term when, situation here)
{
    term fred = all->seg->fred;
    for (unsigned is_on = 0; is_on < 2; is_on++) {
        term in_mode = fred ? term_and(when, holds_if(fred, is_on)) : when;
        here.state.under_fred = is_on;
        if (!term_is_false(in_mode))
            add_classes(all, now, in_mode, here);
    }
}

/* ERETU faults on more frames than IRETQ does, with #GP, and before it has swapped GS. */
static void add_fault_of_eretu(survey *all, const event *moment)
{
    situation here = {moment->at->address, .inside = NO_SOLE_VECTOR, .raises = VECTOR_GP};
    here.state.stack = stack_top_of(all->seg, moment->snapshot, &(bool){0});
    here.state.faulting = here.address;
    here.state.under_fred = true;
    interrupted_expect_reentry(all->seg->target, &here.state);
    add_classes(all, moment->snapshot, moment->path, here);
}

/* The words that the CPU has just pushed are valid, so only a frame that something has changed can fault. */
static void add_faults(survey *all, const exit_state *end)
{
    static const unsigned VECTORS[] = {VECTOR_NP, VECTOR_SS, VECTOR_GP};
    segment *seg = all->seg;
    bool is_as_found = seg->entry->rule.via == VIA_INTERRUPT;
    for (size_t i = 0; i < IRET_WORD_COUNT; i++)
        is_as_found &= IRET_WORDS[i] == FIELD_RFLAGS ||
                       end->leaving.popped.word[IRET_WORDS[i]] == seg->user.word[IRET_WORDS[i]];
    if (end->leaving.instruction != EXIT_IRETQ || end->at->at->decoded->eret || seg->entry->from_kernel)
        return;
    if (is_as_found) {
        seg->implicit |= seg->target->interfering & IRET_FAULT_VECTORS ? IMPLICIT_PUSHED_FRAME : 0;
        return;
    }

    const outcome ran = return_pair_exit_outcome(&seg->cpu, &end->leaving);
    for (const unsigned *vector = VECTORS; vector < VECTORS + G_N_ELEMENTS(VECTORS); vector++) {
        situation here = {end->at->at->address, .inside = NO_SOLE_VECTOR,
                          .raises = delivered_as(seg, end->at->snapshot, *vector)};
        here.state.stack = stack_top_of(seg, end->at->snapshot, &(bool){0});
        here.state.faulting = here.address;
        if (seg->target->interfering >> *vector & 1)
            add_classes(all, end->at->snapshot,
                        term_and(end->at->path, term_and(ran.faults, term_is(ran.vector, *vector))), here);
    }
}

static int sole_vector(const check_target *target, const entry_point *entry)
{
    EACH(other, target->tables.gates) {
        if (entry->gate && other->through.address == entry->address &&
            other->through.ist == entry->gate->through.ist && other->vector != entry->gate->vector)
            return NO_SOLE_VECTOR;
    }
    const bool is_unmasked =
        entry->gate && entry->gate->vector < FIRST_INTERRUPT && UNMASKED_VECTORS >> entry->gate->vector & 1;
    return is_unmasked ? (int)entry->gate->vector : NO_SOLE_VECTOR;
}

static situation_list find_all(arena *pool, segment *seg, term given, uint64_t landmark)
{
    survey all = {pool,
                  seg,
                  given,
                  landmark,
                  sole_vector(seg->target, seg->entry),
                  .known = situation_set_new(seg->pool),
                  .answers = arena_table(seg->pool, NULL, NULL)};
    find_lifetimes(&all);
    SEGMENT_EACH(each, seg) {
        if (!event_is_note(each, NOTE_MOMENT))
            continue;
        add_modes(&all, each->snapshot, each->path, situation_at(&all, each));
        if (each->at->decoded->eret == ERETU && !seg->entry->from_kernel)
            add_fault_of_eretu(&all, each);
    }
    EACH(paths, seg->exits) {
        EACH(end, paths->states)
            add_faults(&all, end);
    }
    return all.found;
}

situation_list situations_of(arena *pool, segment *seg, term given)
{
    return find_all(pool, seg, given, ANY_ADDRESS);
}

situation_list situations_coarse(arena *pool, segment *seg, uint64_t landmark)
{
    return find_all(pool, seg, NULL, landmark);
}
