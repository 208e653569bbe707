#include "check/segment/exit_paths.h"

#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

frame exit_edited_frame(segment *seg, const event *exit, frame fields)
{
    state *now = exit->snapshot;
    const char *symbol = target_symbol(seg->target, exit->at->address);
    const GPtrArray *edits = seg->target->rules->edits;
    for (guint i = 0; i < edits->len; i++) {
        const edit_rule *edit = edits->pdata[i];
        const frame before = fields;
        if (!segment_applies(seg, edit->entries) || (edit->exits && !profile_matches(edit->exits, symbol)))
            continue;
        segment_rely_on(seg, &edit->head);
        for (field each = 0; each < FIELD_COUNT; each++) {
            term value =
                edit->becomes[each] ? formula_value(seg, NULL, edit->becomes[each], now, &before) : NULL;
            fields.word[each] = value ? value : fields.word[each];
        }
    }
    return fields;
}

/* In ring 0, the cached SS is unusable only behind a null selector. */
static void relate_cached_ss(segment *seg, const event *at)
{
    term is_null = term_is(term_with(OP_AND, at->snapshot->word[CPU_SS], 0xfffc), 0);
    seg->facts = term_and(seg->facts, term_implies(at->path, term_or(is_null, seg->cpu.cached_ss_usable)));
}

static return_pair return_pair_at(segment *seg, const event *at)
{
    static const field popped[] = {FIELD_RIP, FIELD_CS, FIELD_RFLAGS, FIELD_RSP, FIELD_SS};
    state *now = at->snapshot;
    return_pair leaving = {.instruction = at->at->decoded->exit,
                           .clobbers = (field_set)seg->entry->rule.clobbers};
    const formula *on_second_gdt = seg->target->rules->machine.second_gdt_when;
    leaving.on_second_gdt = on_second_gdt ? formula_holds(seg, NULL, on_second_gdt, now, NULL) : NULL;
    const frame left = segment_reference(now);
    if (seg->mode == SEGMENT_ANY_FRAME)
        segment_assume(seg, at->path, &left);
    if (seg->cpu.facts.any_cached_ss)
        relate_cached_ss(seg, at);
    leaving.reference = leaving.live = leaving.popped = exit_edited_frame(seg, at, left);
    const field_set undefined =
        (field_set)seg->entry->rule.undefined | (now->frame_base ? seg->layout.unsaved : 0);
    for (field each = 0; each < FIELD_RIP; each++) {
        leaving.live.word[each] = now->word[each];
        if (undefined & FIELD_BIT(each))
            leaving.reference.word[each] = now->word[each];
    }
    leaving.live.word[FIELD_RFLAGS] = step_rflags(now->word);
    for (size_t i = 0; i < G_N_ELEMENTS(popped) && leaving.instruction == EXIT_IRETQ; i++)
        leaving.popped.word[popped[i]] =
            memory_load(seg->space, now, term_with(OP_ADD, now->word[FIELD_RSP], i * 8), 8);
    return leaving;
}

static bool is_field_slot(const frame_layout *shape, int64_t offset)
{
    for (field each = FIELD_RAX + 1; each < FIELD_COUNT; each++) {
        if (shape->saved & FIELD_BIT(each) && shape->offset[each] == offset)
            return true;
    }
    return false;
}

/* RAX's slot is the profile's, or else the word of the frame that an exit, an IRETQ for choice, leaves in
 * RAX. */
static int64_t result_slot(segment *seg, const GArray *exit_states)
{
    int64_t slot = seg->layout.saved & FIELD_BIT(FIELD_RAX) ? seg->layout.offset[FIELD_RAX] : -1;
    for (guint i = 0; i < exit_states->len && !(seg->layout.saved & FIELD_BIT(FIELD_RAX)); i++) {
        const exit_state *end = &g_array_index(exit_states, exit_state, i);
        state *now = end->at->snapshot;
        for (int64_t offset = 0; now->frame_base && offset < (int64_t)seg->layout.size; offset += 8) {
            if ((slot < 0 || end->leaving.instruction == EXIT_IRETQ) &&
                !is_field_slot(&seg->layout, offset) && layout_word(seg, now, offset) == now->word[FIELD_RAX])
                slot = offset;
        }
    }
    return slot;
}

/* Without a slot, exits that return the same frame must agree with each other. */
static term agreed_result(const GArray *exit_states, const exit_state *end)
{
    const exit_state *witness = NULL;
    for (guint i = 0; i < exit_states->len; i++) {
        const exit_state *other = &g_array_index(exit_states, exit_state, i);
        if (other->leaving.reference.word[FIELD_RIP] == end->leaving.reference.word[FIELD_RIP] &&
            other->at->snapshot->frame_base && other->at->at->address != end->at->at->address && !witness &&
            (other->leaving.instruction == EXIT_IRETQ || end->leaving.instruction != EXIT_IRETQ))
            witness = other;
    }
    return (witness && end->at->snapshot->frame_base ? witness : end)->leaving.live.word[FIELD_RAX];
}

/* Once RAX has been popped, its slot is free stack: a push or an interrupt may have overwritten it. */
static term result_in_slot(segment *seg, const exit_state *end, int64_t slot)
{
    state *now = end->at->snapshot;
    term stored = layout_word(seg, now, slot), popped = term_truth(seg->store, false);
    for (const event *each = segment_event(seg, 0); each < end->at && stored != now->word[FIELD_RAX];
         each++) {
        int64_t offset;
        if (each->kind == EVENT_NOTE && each->code == NOTE_SUMMARISED)
            popped = term_and(popped, term_not(each->path));
        if (each->kind == EVENT_LOAD && each->at->decoded->decoded.mnemonic == ZYDIS_MNEMONIC_POP &&
            layout_holds(seg, now, each->value[0], &offset) && offset == slot)
            popped = each->value[1] == now->word[FIELD_RAX] && !each->in_loop
                         ? term_or(popped, each->path)
                         : term_and(popped, term_not(each->path));
    }
    return term_ite(popped, now->word[FIELD_RAX], stored);
}

/* A system call's result is stored after the handler has returned, so RAX's slot is read at the exit. */
static void settle_results(segment *seg, GArray *exit_states)
{
    const int64_t slot = result_slot(seg, exit_states);
    for (guint i = 0; i < exit_states->len; i++) {
        exit_state *end = &g_array_index(exit_states, exit_state, i);
        state *now = end->at->snapshot;
        term *result = &end->leaving.reference.word[FIELD_RAX];
        if (slot >= 0 && now->frame_base)
            *result = result_in_slot(seg, end, slot);
        else
            *result = agreed_result(exit_states, end);
    }
    if (slot >= 0 && seg->layout.inferred)
        seg->result_slot = slot + 1;
}

const exit_paths *exit_paths_to(const GPtrArray *routes, uint64_t address)
{
    for (guint i = 0; i < routes->len; i++) {
        if (((const exit_paths *)routes->pdata[i])->address == address)
            return routes->pdata[i];
    }
    return NULL;
}

static void add_exit_state(segment *seg, GPtrArray *routes, const exit_state *end)
{
    exit_paths *way = NULL;
    for (guint i = 0; i < routes->len; i++) {
        exit_paths *each = routes->pdata[i];
        if (each->address == end->at->at->address && each->instruction == end->leaving.instruction)
            way = each;
    }
    if (!way) {
        way = ARENA_NEW(seg->pool, exit_paths, 1);
        *way = (exit_paths){end->at->at->address, end->leaving.instruction,
                            arena_array(seg->pool, sizeof(exit_state)), end->at->path};
        g_ptr_array_add(routes, way);
    }
    way->taken = term_or(way->taken, end->at->path);
    g_array_append_val(way->exit_states, *end);
}

GPtrArray *exit_paths_of(segment *seg)
{
    GArray *exit_states = arena_array(seg->pool, sizeof(exit_state));
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_EXIT) {
            const exit_state end = {each, return_pair_at(seg, each)};
            g_array_append_val(exit_states, end);
        }
    }
    if (entry_is_call(seg->entry))
        settle_results(seg, exit_states);
    GPtrArray *routes = arena_pointers(seg->pool);
    for (guint i = 0; i < exit_states->len; i++)
        add_exit_state(seg, routes, &g_array_index(exit_states, exit_state, i));
    return routes;
}

const exit_state *exit_state_under(const GPtrArray *routes, model *values)
{
    for (guint i = 0; i < routes->len; i++) {
        EXIT_STATE_EACH(end, (const exit_paths *)routes->pdata[i]) {
            if (model_value(values, end->at->path))
                return end;
        }
    }
    return NULL;
}
