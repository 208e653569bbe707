#include "check/proof/situation.h"

#include "check/obligations/violation.h"
#include "check/segment/frame_layout.h"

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

/* Two slots may hold one address. */
stack_top stack_top_in_tss(const machine_tables *tables, unsigned slot)
{
    return tables->stacks[slot] ? (stack_top){STACK_AT, false, tables->stacks[slot]}
                                : (stack_top){STACK_OF_TSS, false, slot};
}

static stack_top top_in_word(segment *seg, term address)
{
    const machine_tables *tables = &seg->target->tables;
    const place at = place_of(seg->space, address);
    named_word name;
    if (!footprint_name(seg, at, &name))
        return (stack_top){0};
    for (unsigned slot = 0; tables->tss && !name.is_per_cpu && slot <= IST_COUNT; slot++) {
        if ((uint64_t)at.offset == tables->tss + tss_stack_offset(slot))
            return stack_top_in_tss(tables, slot);
    }
    return (stack_top){STACK_IN_WORD, name.is_per_cpu, (uint64_t)at.offset};
}

stack_top stack_top_loaded(segment *seg, const region *where)
{
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_LOAD && each->value[1]->width == 64 &&
            place_of(seg->space, each->value[1]).where == where)
            return top_in_word(seg, each->value[0]);
    }
    return (stack_top){0};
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

/* The part of the log in which a stack or a word holds something that is yet to be read. */
typedef struct {
    const event *from, *until;
    stack_top stack;
    place top;
    named_word word;
} lifetime;

typedef struct {
    arena *pool;
    situation_list *found;
    segment *seg;
    term given;
    int inside;
    LIST(lifetime) stacks, words;
    GHashTable *answers; /* for a condition: 1 + whether it can hold */
} survey;

static bool can_hold(const survey *all, term condition)
{
    if (!all->given)
        return !term_is_false(term_and(condition, all->seg->facts));
    condition = term_and(condition, all->given);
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

static void note_load(survey *all, const event *load, const event *store)
{
    const place at = place_of(all->seg->space, load->value[0]);
    bool is_on_stack = false;
    EACH(known, all->stacks) {
        is_on_stack |= place_lies_below(at, known->top, LARGEST_FRAME);
        known->until = place_lies_below(at, known->top, LARGEST_FRAME) ? load : known->until;
    }
    named_word name;
    if (!is_on_stack && store && !term_is_false(segment_is(load->value[1], store->value[1])) &&
        footprint_name(all->seg, at, &name)) {
        name.by = store->at->address;
        list_add(all->seg->pool, &all->words, {store, load, .word = name});
    }
}

static void find_lifetimes(survey *all)
{
    GHashTable *stores = arena_table(all->seg->pool, NULL, NULL);
    SEGMENT_EACH(each, all->seg) {
        if (event_is_note(each, NOTE_MOMENT))
            note_stack(all, each);
        else if (each->kind == EVENT_STORE)
            g_hash_table_insert(stores, (void *)each->value[0], each);
        else if (each->kind == EVENT_LOAD)
            note_load(all, each, g_hash_table_lookup(stores, each->value[0]));
    }
}

static bool reads_below(const segment *seg, const event *moment)
{
    const place pointer = place_of(seg->space, moment->snapshot->word[FIELD_RSP]);
    const event *end = seg->explored.log.at + seg->explored.log.count;
    for (const event *each = moment + 1;
         each < end && each->at == moment->at && !event_is_note(each, NOTE_MOMENT); each++) {
        const place at = each->kind == EVENT_LOAD ? place_of(seg->space, each->value[0]) : (place){0};
        if (at.where && !at.where->in_image && !(at.where->base->tags & TAINT_MACHINE) &&
            place_lies_below(at, pointer, LARGEST_FRAME))
            return true;
    }
    return false;
}

static situation situation_at(const survey *all, const event *moment)
{
    segment *seg = all->seg;
    const state *now = moment->snapshot;
    situation here = {moment->at->address, .inside = all->inside, .reads_below = reads_below(seg, moment)};
    here.state.stack = stack_top_of(seg, now, &(bool){0});
    here.state.may_have_df = seg->target->lacks_std && !now->word[CPU_DF]->zeros;
    here.is_on_block =
        now->layout && now->layout->in_block && layout_holds(seg, now, now->word[FIELD_RSP], &(int64_t){0});
    list_add(all->pool, &here.stacks, here.state.stack);
    EACH(each, all->stacks) {
        if (each->from < moment && moment < each->until)
            list_add(all->pool, &here.stacks, each->stack);
    }
    EACH(each, all->words) {
        if (each->from < moment && moment < each->until &&
            !term_is_false(term_and(moment->path, each->until->path)))
            list_add(all->pool, &here.words, each->word);
    }
    return here;
}

static term holds_if(term condition, bool wanted)
{
    return wanted ? condition : term_not(condition);
}

/* Adds the situation once for each class that the state may be in. The kernel's own class harms no proof, so
 * the solver is spared that question. */
static void add_classes(const survey *all, state *now, term when, situation here)
{
    segment *seg = all->seg;
    const taint users = seg->swaps_gs ? segment_users_taints(seg) | TAINT_USER_GS : 0;
    term has_users = taint_when(seg->space->sources, now->word[CPU_GS_BASE], users);
    term lacks_other = taint_when(seg->space->sources, now->word[CPU_OTHER_GS_BASE], users);
    const term by_gs[] = {[GS_KERNELS] = term_not(has_users),
                          [GS_USERS] = term_and(has_users, term_not(lacks_other)),
                          [GS_LOST] = term_and(has_users, lacks_other)};
    term on_tables = entry_state_lacks_cr3(seg, now), on_stack = segment_from_user(seg, now->word[FIELD_RSP]);
    const stack_top own = here.state.stack;
    here.state.has_interrupts_off = term_is_true(term_is(now->word[CPU_IF], 0));
    for (unsigned each = 0; each < 4 * G_N_ELEMENTS(by_gs); each++) {
        here.state.gs = each / 4;
        here.state.on_user_cr3 = each & 2;
        here.state.stack = each & 1 ? (stack_top){STACK_OF_USER, false, 0} : own;
        term in_class = term_and(term_and(when, by_gs[each / 4]),
                                 term_and(holds_if(on_tables, each & 2), holds_if(on_stack, each & 1)));
        const bool is_plain =
            !each && !here.raises && !here.reads_below && all->given && term_is_true(all->given);
        if (is_plain ? !term_is_false(in_class) : can_hold(all, in_class))
            list_add(all->pool, all->found, here);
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
static void add_modes(const survey *all, state *now, term when, situation here)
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
static void add_fault_of_eretu(const survey *all, const event *moment)
{
    situation here = {moment->at->address, .inside = NO_SOLE_VECTOR, .raises = VECTOR_GP};
    here.state.stack = stack_top_of(all->seg, moment->snapshot, &(bool){0});
    here.state.faulting = here.address;
    here.state.under_fred = true;
    add_classes(all, moment->snapshot, moment->path, here);
}

/* The words that the CPU has just pushed are valid, so only a frame that something has changed can fault. */
static void add_faults(const survey *all, const exit_state *end)
{
    static const unsigned VECTORS[] = {VECTOR_NP, VECTOR_SS, VECTOR_GP};
    segment *seg = all->seg;
    bool is_as_found = seg->entry->rule.via == VIA_INTERRUPT;
    for (size_t i = 0; i < IRET_WORD_COUNT; i++)
        is_as_found &= IRET_WORDS[i] == FIELD_RFLAGS ||
                       end->leaving.popped.word[IRET_WORDS[i]] == seg->user.word[IRET_WORDS[i]];
    if (end->leaving.instruction != EXIT_IRETQ || end->at->at->decoded->eret || seg->entry->from_kernel ||
        is_as_found)
        return;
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

void situations_add(arena *pool, situation_list *found, segment *seg, term given)
{
    survey all = {pool,
                  found,
                  seg,
                  given,
                  sole_vector(seg->target, seg->entry),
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
}

void situations_of_entry(arena *pool, situation_list *found, segment *seg)
{
    if (seg->target->interfering && !seg->error)
        situations_add(pool, found, seg, seg->target->is_large ? NULL : segment_truth(seg, true));
}
