#include "check/segment/exit_paths.h"

#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

frame route_edited(trial *run, const event *exit, frame fields)
{
    state *now = exit->snapshot;
    const char *symbol = plan_symbol(run->course, exit->at->address);
    const GPtrArray *edits = run->course->rules->edits;
    for (guint i = 0; i < edits->len; i++) {
        const edit_rule *edit = edits->pdata[i];
        const frame before = fields;
        if (!trial_applies(run, edit->entries) || (edit->exits && !profile_matches(edit->exits, symbol)))
            continue;
        trial_rely_on(run, &edit->head);
        for (field each = 0; each < FIELD_COUNT; each++) {
            term value =
                edit->becomes[each] ? names_value(run, NULL, edit->becomes[each], now, &before) : NULL;
            fields.word[each] = value ? value : fields.word[each];
        }
    }
    return fields;
}

/* In ring 0, the cached SS is unusable only behind a null selector. */
static void relate_cached_ss(trial *run, const event *at)
{
    term is_null = term_is(term_with(OP_AND, at->snapshot->word[CPU_SS], 0xfffc), 0);
    run->facts = term_and(run->facts, term_implies(at->path, term_or(is_null, run->cpu.cached_ss_usable)));
}

static departure departure_at(trial *run, const event *at)
{
    static const field popped[] = {FIELD_RIP, FIELD_CS, FIELD_RFLAGS, FIELD_RSP, FIELD_SS};
    state *now = at->snapshot;
    departure leaving = {.instruction = at->at->decoded->exit,
                         .clobbers = (field_set)run->way->rule.clobbers};
    const formula *on_second_gdt = run->course->rules->machine.second_gdt_when;
    leaving.on_second_gdt = on_second_gdt ? names_truth(run, NULL, on_second_gdt, now, NULL) : NULL;
    const frame left = trial_reference(now);
    if (run->mode == TRIAL_ANY_FRAME)
        trial_assume(run, at->path, &left);
    if (run->cpu.facts.any_cached_ss)
        relate_cached_ss(run, at);
    leaving.reference = leaving.live = leaving.popped = route_edited(run, at, left);
    const field_set undefined = (field_set)run->way->rule.undefined | (now->anchor ? run->shape.unsaved : 0);
    for (field each = 0; each < FIELD_RIP; each++) {
        leaving.live.word[each] = now->word[each];
        if (undefined & FIELD_BIT(each))
            leaving.reference.word[each] = now->word[each];
    }
    leaving.live.word[FIELD_RFLAGS] = step_rflags(now->word);
    for (size_t i = 0; i < G_N_ELEMENTS(popped) && leaving.instruction == EXIT_IRETQ; i++)
        leaving.popped.word[popped[i]] =
            memory_load(run->space, now, term_with(OP_ADD, now->word[FIELD_RSP], i * 8), 8);
    return leaving;
}

static bool is_field_slot(const layout *shape, int64_t offset)
{
    for (field each = FIELD_RAX + 1; each < FIELD_COUNT; each++) {
        if (shape->saved & FIELD_BIT(each) && shape->offset[each] == offset)
            return true;
    }
    return false;
}

/* RAX's slot is the profile's, or else the word of the frame that an exit, an IRETQ for choice, leaves in
 * RAX. */
static int64_t result_slot(trial *run, const GArray *endings)
{
    int64_t slot = run->shape.saved & FIELD_BIT(FIELD_RAX) ? run->shape.offset[FIELD_RAX] : -1;
    for (guint i = 0; i < endings->len && !(run->shape.saved & FIELD_BIT(FIELD_RAX)); i++) {
        const ending *end = &g_array_index(endings, ending, i);
        state *now = end->at->snapshot;
        for (int64_t offset = 0; now->anchor && offset < (int64_t)run->shape.size; offset += 8) {
            if ((slot < 0 || end->leaving.instruction == EXIT_IRETQ) && !is_field_slot(&run->shape, offset) &&
                layout_word(run, now, offset) == now->word[FIELD_RAX])
                slot = offset;
        }
    }
    return slot;
}

/* Without a slot, exits that return the same frame must agree with each other. */
static term agreed_result(const GArray *endings, const ending *end)
{
    const ending *witness = NULL;
    for (guint i = 0; i < endings->len; i++) {
        const ending *other = &g_array_index(endings, ending, i);
        if (other->leaving.reference.word[FIELD_RIP] == end->leaving.reference.word[FIELD_RIP] &&
            other->at->snapshot->anchor && other->at->at->address != end->at->at->address && !witness &&
            (other->leaving.instruction == EXIT_IRETQ || end->leaving.instruction != EXIT_IRETQ))
            witness = other;
    }
    return (witness && end->at->snapshot->anchor ? witness : end)->leaving.live.word[FIELD_RAX];
}

/* Once RAX has been popped, its slot is free stack: a push or an interrupt may have overwritten it. */
static term result_in_slot(trial *run, const ending *end, int64_t slot)
{
    state *now = end->at->snapshot;
    term stored = layout_word(run, now, slot), popped = term_truth(run->store, false);
    for (const event *each = trial_event(run, 0); each < end->at && stored != now->word[FIELD_RAX]; each++) {
        int64_t offset;
        if (each->kind == EVENT_NOTE && each->code == NOTE_SUMMARISED)
            popped = term_and(popped, term_not(each->path));
        if (each->kind == EVENT_LOAD && each->at->decoded->decoded.mnemonic == ZYDIS_MNEMONIC_POP &&
            layout_holds(run, now, each->value[0], &offset) && offset == slot)
            popped = each->value[1] == now->word[FIELD_RAX] && !each->in_loop
                         ? term_or(popped, each->path)
                         : term_and(popped, term_not(each->path));
    }
    return term_ite(popped, now->word[FIELD_RAX], stored);
}

/* A system call's result is stored after the handler has returned, so RAX's slot is read at the exit. */
static void settle_results(trial *run, GArray *endings)
{
    const int64_t slot = result_slot(run, endings);
    for (guint i = 0; i < endings->len; i++) {
        ending *end = &g_array_index(endings, ending, i);
        state *now = end->at->snapshot;
        term *result = &end->leaving.reference.word[FIELD_RAX];
        if (slot >= 0 && now->anchor)
            *result = result_in_slot(run, end, slot);
        else
            *result = agreed_result(endings, end);
    }
    if (slot >= 0 && run->shape.inferred)
        run->result_slot = slot + 1;
}

const route *route_to(const GPtrArray *routes, uint64_t address)
{
    for (guint i = 0; i < routes->len; i++) {
        if (((const route *)routes->pdata[i])->address == address)
            return routes->pdata[i];
    }
    return NULL;
}

static void add_ending(trial *run, GPtrArray *routes, const ending *end)
{
    route *way = NULL;
    for (guint i = 0; i < routes->len; i++) {
        route *each = routes->pdata[i];
        if (each->address == end->at->at->address && each->instruction == end->leaving.instruction)
            way = each;
    }
    if (!way) {
        way = ARENA_NEW(run->pool, route, 1);
        *way = (route){end->at->at->address, end->leaving.instruction, arena_array(run->pool, sizeof(ending)),
                       end->at->path};
        g_ptr_array_add(routes, way);
    }
    way->taken = term_or(way->taken, end->at->path);
    g_array_append_val(way->endings, *end);
}

GPtrArray *routes_of(trial *run)
{
    GArray *endings = arena_array(run->pool, sizeof(ending));
    TRIAL_EACH(each, run) {
        if (each->kind == EVENT_EXIT) {
            const ending end = {each, departure_at(run, each)};
            g_array_append_val(endings, end);
        }
    }
    if (way_is_call(run->way))
        settle_results(run, endings);
    GPtrArray *routes = arena_pointers(run->pool);
    for (guint i = 0; i < endings->len; i++)
        add_ending(run, routes, &g_array_index(endings, ending, i));
    return routes;
}

const ending *ending_under(const GPtrArray *routes, model *values)
{
    for (guint i = 0; i < routes->len; i++) {
        ROUTE_EACH(end, (const route *)routes->pdata[i]) {
            if (model_value(values, end->at->path))
                return end;
        }
    }
    return NULL;
}
