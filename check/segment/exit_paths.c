#include "check/segment/exit_paths.h"

#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

typedef LIST(exit_state) exit_state_list;

frame exit_edited_frame(segment *seg, const event *exit, frame fields)
{
    state *now = exit->snapshot;
    const char *symbol = target_symbol(seg->target, exit->at->address);
    EACH(edit, seg->target->rules->edits) {
        const frame before = fields;
        if (!segment_applies(seg, edit->entries) ||
            (edit->exits && !profile_matches(edit->exits, symbol) &&
             !profile_matches(edit->exits, exit_name(exit->at->decoded->exit))))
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
    state *now = at->snapshot;
    return_pair leaving = {.instruction = at->at->decoded->exit,
                           .clobbers = (field_set)seg->entry->rule.clobbers};
    const formula *on_second_gdt = seg->target->rules->machine.second_gdt_when;
    leaving.on_second_gdt = on_second_gdt ? formula_holds(seg, NULL, on_second_gdt, now, NULL) : NULL;
    const frame left = segment_reference(now);
    if (seg->mode == SEGMENT_ANY_FRAME)
        formula_assume(seg, at->path, &left);
    if (seg->cpu.facts.any_cached_ss)
        relate_cached_ss(seg, at);
    leaving.reference = leaving.live = leaving.popped = exit_edited_frame(seg, at, left);
    const field_set undefined = (field_set)seg->entry->rule.undefined | layout_of(seg, now)->unsaved;
    for (field each = 0; each < FIELD_RIP; each++) {
        leaving.live.word[each] = now->word[each];
        if (undefined & FIELD_BIT(each))
            leaving.reference.word[each] = now->word[each];
    }
    leaving.live.word[FIELD_RFLAGS] = step_rflags(now->word);
    for (size_t i = 0; i < IRET_WORD_COUNT && leaving.instruction == EXIT_IRETQ; i++)
        leaving.popped.word[IRET_WORDS[i]] =
            memory_load(seg->space, now, term_with(OP_ADD, now->word[FIELD_RSP], i * 8), 8);
    return leaving;
}

/* RAX's slot is the profile's, or else the word of the frame that an exit, an IRETQ for choice, leaves in
 * RAX. */
static int64_t result_slot(segment *seg, const frame_layout *layout, exit_state_list all)
{
    if (layout->saved & FIELD_BIT(FIELD_RAX))
        return layout->offset[FIELD_RAX];
    int64_t slot = -1;
    EACH(end, all) {
        state *now = end->at->snapshot;
        for (int64_t offset = 0; now->layout == layout && offset < (int64_t)layout->size; offset += 8) {
            if ((slot < 0 || end->leaving.instruction == EXIT_IRETQ) &&
                layout_field_at(layout, offset) == FIELD_COUNT &&
                layout_word(seg, now, offset) == now->word[FIELD_RAX])
                slot = offset;
        }
    }
    return slot;
}

/* Without a slot, exits that return the same frame must agree with each other. */
static term agreed_result(exit_state_list all, const exit_state *end)
{
    const exit_state *witness = NULL;
    EACH(other, all) {
        if (other->leaving.reference.word[FIELD_RIP] == end->leaving.reference.word[FIELD_RIP] &&
            other->at->snapshot->layout == end->at->snapshot->layout &&
            other->at->at->address != end->at->at->address && !witness &&
            (other->leaving.instruction == EXIT_IRETQ || end->leaving.instruction != EXIT_IRETQ))
            witness = other;
    }
    return (witness && end->at->snapshot->frame_base ? witness : end)->leaving.live.word[FIELD_RAX];
}

static bool stores_below_rsp(const instruction *decoded)
{
    const instruction_operand *to = &decoded->operands[0];
    return decoded->flow == FLOW_CALL || decoded->category == ZYDIS_CATEGORY_PUSH ||
           (to->type == ZYDIS_OPERAND_TYPE_MEMORY && to->mem.base == ZYDIS_REGISTER_RSP && !to->mem.index &&
            to->mem.displacement < 0);
}

/* Once RAX has been restored, its slot may become free stack, which a push or an interrupt overwrites. */
static term result_in_slot(segment *seg, const exit_state *end, int64_t slot)
{
    state *now = end->at->snapshot;
    term stored = layout_word(seg, now, slot), restored = term_truth(seg->store, false);
    for (const event *each = seg->explored.log.at; each < end->at && stored != now->word[FIELD_RAX]; each++) {
        int64_t offset;
        const bool is_slot = (each->kind == EVENT_LOAD || each->kind == EVENT_STORE) &&
                             layout_holds(seg, now, each->value[0], &offset) && (offset & ~7) == slot;
        if (is_slot && each->kind == EVENT_LOAD && each->value[1] == now->word[FIELD_RAX] && !each->in_loop)
            restored = term_or(restored, each->path);
        else if (event_is_note(each, NOTE_SUMMARISED) ||
                 (is_slot && each->kind == EVENT_STORE && !stores_below_rsp(each->at->decoded)))
            restored = term_and(restored, term_not(each->path));
    }
    return term_ite(restored, now->word[FIELD_RAX], stored);
}

static term edited_result(segment *seg, const exit_state *end, term result)
{
    frame left = segment_reference(end->at->snapshot);
    left.word[FIELD_RAX] = result;
    return exit_edited_frame(seg, end->at, left).word[FIELD_RAX];
}

/* A system call's result is stored after the handler has returned, so RAX's slot is read at the exit. */
static void settle_results(segment *seg, exit_state_list all)
{
    EACH(layout, seg->layouts)
        (*layout)->result = result_slot(seg, *layout, all) + 1;
    EACH(end, all) {
        const frame_layout *layout = end->at->snapshot->layout;
        end->leaving.reference.word[FIELD_RAX] =
            layout && layout->result ? edited_result(seg, end, result_in_slot(seg, end, layout->result - 1))
                                     : agreed_result(all, end);
    }
}

const exit_paths *exit_paths_to(const segment *seg, uint64_t address)
{
    EACH(each, seg->exits) {
        if (each->address == address)
            return each;
    }
    return NULL;
}

static exit_paths *paths_of(segment *seg, const exit_state *end)
{
    EACH(each, seg->exits) {
        if (each->address == end->at->at->address && each->instruction == end->leaving.instruction)
            return each;
    }
    return list_add(seg->pool, &seg->exits,
                    {end->at->at->address, end->leaving.instruction, .taken = end->at->path});
}

void exit_paths_gather(segment *seg)
{
    exit_state_list all = {0};
    seg->at_cut.taken = segment_truth(seg, false);
    SEGMENT_EACH(each, seg) {
        if (event_ends(each, END_AT_CUT)) {
            seg->at_cut.taken = term_or(seg->at_cut.taken, each->path);
            list_add(seg->pool, &seg->at_cut.states, {.at = each});
        }
        if (event_ends(each, END_EXIT))
            list_add(seg->pool, &all, {each, return_pair_at(seg, each)});
    }
    if (entry_is_call(seg->entry))
        settle_results(seg, all);
    EACH(end, all) {
        exit_paths *paths = paths_of(seg, end);
        paths->taken = term_or(paths->taken, end->at->path);
        list_add(seg->pool, &paths->states, *end);
    }
}

static void add_if_fast(const segment *seg, vertex_list *found, const vertex *at)
{
    if (at->decoded && at->decoded->flow == FLOW_EXIT && at->decoded->exit != EXIT_IRETQ)
        list_include(seg->pool, found, at);
}

vertex_list exit_fast_vertices(const segment *seg)
{
    vertex_list found = {0};
    const cfg *graph = code_cfg(seg->worker->text, seg->entry->address, false);
    for (unsigned i = 0; i < graph->count; i++)
        add_if_fast(seg, &found, graph->order[i]);
    EACH(paths, seg->exits)
        add_if_fast(seg, &found, paths->states.at[0].at->at);
    return found;
}
