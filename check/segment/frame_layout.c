#include "check/segment/frame_layout.h"

#include "check/segment/formula.h"
#include "exec/abstract/callee_effects.h"
#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"

#include <string.h>

const frame_layout *layout_first(const segment *seg)
{
    static const frame_layout EMPTY;
    return seg->layouts.count ? seg->layouts.at[0] : &EMPTY;
}

const frame_layout *layout_of(const segment *seg, const state *now)
{
    return now->layout ? now->layout : layout_first(seg);
}

uint64_t layout_extent(const frame_layout *layout)
{
    return layout->size - UINT64_C(8) * layout->outlier_count;
}

static term slot_address(const frame_layout *layout, term base, int64_t offset)
{
    const int64_t beyond = offset - (int64_t)layout_extent(layout);
    if (beyond < 0 || offset >= (int64_t)layout->size)
        return term_with(OP_ADD, base, (uint64_t)offset);
    const outlier *apart = &layout->outliers[beyond / 8];
    return term_with(OP_ADD, apart->base ? apart->base : base, (uint64_t)(apart->offset + beyond % 8));
}

term layout_address(const state *now, int64_t offset)
{
    return slot_address(now->layout, now->frame_base, offset);
}

void layout_save(frame_layout *layout, field which, int64_t offset)
{
    layout->saved |= FIELD_BIT(which);
    layout->offset[which] = offset;
}

bool layouts_equal(const frame_layout *a, const frame_layout *b)
{
    return a->saved == b->saved && a->size == b->size &&
           memcmp(a->offset, b->offset, sizeof a->offset) == 0 && a->in_block == b->in_block &&
           a->outlier_count == b->outlier_count &&
           memcmp(a->outliers, b->outliers, a->outlier_count * sizeof(outlier)) == 0;
}

/* A 32-bit caller's registers may have been saved without their upper halves. */
bool layout_is_users(const segment *seg, term word, field which)
{
    term value = seg->user.word[which];
    if (!word || word == value)
        return word;
    if (!word->operand[0] || !(word->tags & value->tags))
        return false;
    if (seg->entry->rule.via != VIA_SYSCALL && word == term_resize(term_resize(value, 32), 64))
        return true;
    if (which == FIELD_RFLAGS &&
        seg->entry->rule.via == VIA_INTERRUPT) { /* which may set RF, to step over a breakpoint */
        word = term_with(OP_OR, word, FLAG_MASK(FLAG_RF));
        value = term_with(OP_OR, value, FLAG_MASK(FLAG_RF));
    }
    const term_list variables = term_variables(word);
    term own = term_only_variable(value);
    return list_has(variables, own) && solver_decide(seg->worker->prover, term_not(term_equal(word, value)),
                                                     NULL) == ANSWER_UNSATISFIABLE;
}

static bool read_offset(segment *seg, const formula *given, uint64_t *offset)
{
    term value = formula_value(seg, NULL, given, NULL, NULL);
    if (value && !seg->error &&
        (!term_is_constant(value) || value->value % 8 || value->value > LARGEST_FRAME))
        ini_fail(given->setting, &seg->error, "%s must be a constant multiple of 8, at most %d",
                 given->setting->key, LARGEST_FRAME);
    *offset = value ? value->value : 0;
    return !seg->error;
}

static term follow_rule(segment *seg, state *now, const frame_rule *stated, frame_layout *layout)
{
    if (stated->size && !read_offset(seg, stated->size, &layout->size))
        return NULL;
    for (field each = 0; each < FIELD_COUNT; each++) {
        uint64_t offset;
        if (!stated->offset[each])
            continue;
        if (!read_offset(seg, stated->offset[each], &offset))
            return NULL;
        for (field other = 0; other < each; other++) {
            if (layout->saved & FIELD_BIT(other) && layout->offset[other] == (int64_t)offset) {
                ini_fail(stated->offset[each]->setting, &seg->error, "%s has the same offset as %s",
                         field_name(each), field_name(other));
                return NULL;
            }
        }
        layout_save(layout, each, (int64_t)offset);
        layout->size = MAX(layout->size, offset + 8);
    }
    uint64_t number = 0;
    if (stated->number && !read_offset(seg, stated->number, &number))
        return NULL;
    layout->number = stated->number ? (int64_t)number + 1 : 0;
    return stated->at ? formula_value(seg, NULL, stated->at, now, NULL) : now->word[FIELD_RSP];
}

const frame_rule *layout_stated(segment *seg)
{
    const char *name = seg->entry->rule.frame;
    const frame_rule *stated = profile_find(seg->target->rules->frames, name ? name : "");
    const ini_section *section = seg->entry->rule.head.section;
    if (name && !stated && !seg->error)
        fail(&seg->error, "%s:%u: there is no [frame %s]", section->file, section->line, name);
    return stated;
}

static bool was_loaded_from(const segment *seg, term word, term address)
{
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_LOAD && each->value[1] == word)
            return each->value[0] == address;
    }
    return false;
}

/* frame-block: the words that the pointer to a block was loaded from, and those that lead to them. */
static void stabilise_way_to(segment *seg, state *now, term pointer, term_list *done)
{
    const term_list variables = term_variables(pointer);
    for (unsigned i = 0; i < now->cell_count; i++) {
        const cell held = now->cells[i];
        term address = place_address(held.at);
        if (held.value->op != OP_VARIABLE || !list_has(variables, held.value) || list_has(*done, address) ||
            !was_loaded_from(seg, held.value, address))
            continue;
        list_add(seg->pool, done, address);
        memory_stabilise(seg->space, now, address);
        stabilise_way_to(seg, now, address, done);
    }
}

static const frame_layout *intern(segment *seg, const frame_layout *layout)
{
    EACH(known, seg->layouts) {
        if (layouts_equal(*known, layout))
            return *known;
    }
    frame_layout *added = ARENA_NEW(seg->pool, frame_layout, 1);
    *added = *layout;
    return *list_add(seg->pool, &seg->layouts, added);
}

static void adopt(segment *seg, state *now, term address, frame_layout layout)
{
    layout.unsaved = entry_is_call(seg->entry) ? CALLER_SAVED & ~layout.saved & ~FIELD_BIT(FIELD_RAX) : 0;
    now->layout = intern(seg, &layout);
    now->frame_base = address;
    seg->implicit |= layout.in_block ? IMPLICIT_FRAME_BLOCK : 0;
    for (int64_t offset = 0; layout.in_block && offset < (int64_t)layout.size; offset += 8) {
        if (!memory_is_on_stack(seg->space, now, layout_address(now, offset)))
            stabilise_way_to(seg, now, layout_address(now, offset), &(term_list){0});
    }
    now->word[GHOST_KERNEL_CR3] = now->word[CPU_CR3];
    const formula *work_flags = seg->target->rules->machine.work_flags;
    if (work_flags && !seg->work_flags)
        seg->work_flags = formula_value(seg, NULL, work_flags, now, NULL);
}

bool layout_stated_is_built(segment *seg, state *now)
{
    frame_layout layout = {0};
    state *scratch = state_copy(seg->space, now);
    term address = follow_rule(seg, scratch, layout_stated(seg), &layout);
    unsigned saved = 0, found = 0;
    for (field each = 0; address && each < FIELD_COUNT; each++) {
        term slot = term_with(OP_ADD, address, (uint64_t)layout.offset[each]);
        saved += layout.saved >> each & 1;
        found += layout.saved & FIELD_BIT(each) &&
                 memory_load(seg->space, scratch, slot, 8) == seg->user.word[each];
    }
    return 2 * found > saved;
}

const char *layout_adopt_stated(segment *seg, state *now)
{
    frame_layout layout = {0};
    term address = follow_rule(seg, now, layout_stated(seg), &layout);
    if (address)
        adopt(seg, now, address, layout);
    return address ? NULL : "the profile's [frame] could not be followed";
}

/* A guess counts only if each slot but the selectors' holds the user's own value of its field. */
const char *layout_adopt_inferred(segment *seg, state *now, term address, const frame_layout *layout)
{
    bool holds = layout->saved & FIELD_BIT(FIELD_RIP);
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (layout->saved & FIELD_BIT(each) && each != FIELD_CS && each != FIELD_SS) {
            term slot = slot_address(layout, address, layout->offset[each]);
            holds = holds && layout_is_users(seg, memory_load(seg->space, now, slot, 8), each);
        }
    }
    if (holds)
        adopt(seg, now, address, *layout);
    return holds ? NULL : "the frame that was inferred does not hold the user's values";
}

static term resumed_frame(segment *seg, state *now, const resumption *taken)
{
    term address = taken->root < CPU_COUNT ? now->word[taken->root] : segment_word(seg, 0);
    for (unsigned i = 0; i < taken->loads; i++) {
        address = term_with(OP_ADD, address, taken->offsets[i]);
        memory_stabilise(seg->space, now, address);
        address = memory_load(seg->space, now, address, 8);
    }
    return term_with(OP_ADD, address, taken->offsets[taken->loads]);
}

void layout_resume(segment *seg, state *now)
{
    const entry_point *entry = seg->entry;
    const ini_section *section = entry->rule.head.section;
    if (entry->resumes)
        adopt(seg, now, resumed_frame(seg, now, entry->resumes), entry->resumes->layout);
    else if (entry->cut_layout)
        adopt(seg, now, now->word[FIELD_RSP], *entry->cut_layout);
    else if (layout_stated(seg))
        layout_adopt_stated(seg, now);
    else if (!seg->error && entry->is_function)
        fail(&seg->error, "a contract needs a [frame]");
    else if (!seg->error)
        fail(&seg->error, "%s:%u: an entry via resume needs a [frame] that says where the fields are",
             section->file, section->line);
    if (seg->error || !now->frame_base)
        return;
    if (!(now->layout->saved & FIELD_BIT(FIELD_CS)) && seg->target->has_star)
        now->word[GHOST_REFERENCE + FIELD_CS] = returns_user_cs(&seg->cpu, EXIT_SYSRETQ);
    if (!(now->layout->saved & FIELD_BIT(FIELD_SS)) && seg->target->has_star)
        now->word[GHOST_REFERENCE + FIELD_SS] = returns_user_ss(&seg->cpu, EXIT_SYSRETQ);
    layout_take_reference(seg, now);
    layout_rewrite(seg, now);
    const place start = place_of(seg->space, now->frame_base);
    if (start.where == now->stacks[0].pointer.where)
        now->stacks[0].top = MAX(now->stacks[0].top, start.offset + (int64_t)layout_extent(now->layout));
}

field layout_field_at(const frame_layout *layout, int64_t offset)
{
    field which = 0;
    while (which < FIELD_COUNT && !(layout->saved & FIELD_BIT(which) && layout->offset[which] == offset))
        which++;
    return which;
}

term layout_word(segment *seg, state *now, int64_t offset)
{
    return memory_load(seg->space, now, layout_address(now, offset), 8);
}

void layout_take_reference(segment *seg, state *now)
{
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (now->layout->saved & FIELD_BIT(each))
            now->word[GHOST_REFERENCE + each] = layout_word(seg, now, now->layout->offset[each]);
    }
}

void layout_rewrite(segment *seg, state *now)
{
    for (int64_t offset = 0; offset < (int64_t)now->layout->size; offset += 8) {
        const field which = layout_field_at(now->layout, offset);
        term value =
            segment_variable(seg, 64, which < FIELD_COUNT ? field_name(which) : "frame_word", TAINT_FRAME);
        if ((which == FIELD_SS || which == FIELD_CS) && seg->entry->from_kernel &&
            seg->entry->rule.via == VIA_INTERRUPT)
            value = seg->user.word[which];
        if (which == FIELD_CS)
            value =
                seg->entry->from_kernel ? term_with(OP_AND, value, ~UINT64_C(3)) : term_with(OP_OR, value, 3);
        if (which < FIELD_COUNT)
            now->word[GHOST_REFERENCE + which] = value;
        else if (now->layout->inferred && !seg->entry->resumes)
            list_add(seg->pool, &seg->marks, {layout_word(seg, now, offset), value});
        memory_store(seg->space, now, layout_address(now, offset), value);
    }
}

/* The frame's own bytes, then each outlier's. Returns how many there are. */
static unsigned spans_of(const segment *seg, const state *now, span spans[FIELD_COUNT + 1])
{
    const int64_t extent = now->layout ? (int64_t)layout_extent(now->layout) : 0;
    const unsigned count = now->layout ? now->layout->outlier_count + 1 : 0;
    for (int64_t i = 0; i < count; i++) {
        spans[i].start =
            place_of(seg->space, i ? layout_address(now, extent + 8 * (i - 1)) : now->frame_base);
        spans[i].end = place_plus(spans[i].start, i ? 8 : extent).offset;
    }
    return count;
}

void layout_havoc_around(segment *seg, state *now)
{
    span spans[FIELD_COUNT + 1];
    memory_havoc(seg->space, now, spans, spans_of(seg, now, spans));
}

bool layout_holds(const segment *seg, const state *now, term address, int64_t *offset)
{
    span spans[FIELD_COUNT + 1];
    const unsigned count = spans_of(seg, now, spans);
    const place at = count ? place_of(seg->space, address) : (place){0};
    for (uint64_t i = 0, before = 0; i < count; i++) {
        const uint64_t into = (uint64_t)at.offset - (uint64_t)spans[i].start.offset,
                       size = (uint64_t)spans[i].end - (uint64_t)spans[i].start.offset;
        *offset = (int64_t)(before + into);
        if (at.where == spans[i].start.where && into < size)
            return true;
        before += size;
    }
    return false;
}

term layout_argument(const segment *seg, const state *now)
{
    static const field ARGUMENTS[] = {FIELD_RDI, FIELD_RSI, FIELD_RDX, FIELD_RCX};
    for (size_t i = 0; i < G_N_ELEMENTS(ARGUMENTS); i++) {
        const place at = place_of(seg->space, now->word[ARGUMENTS[i]]),
                    top = place_of(seg->space, now->word[FIELD_RSP]);
        const place start = place_of(seg->space, now->frame_base);
        int64_t offset;
        if ((at.where == start.where && layout_holds(seg, now, now->word[ARGUMENTS[i]], &offset)) ||
            (at.where == start.where && at.where == top.where && top.offset <= at.offset &&
             at.offset < start.offset))
            return now->word[ARGUMENTS[i]];
    }
    return NULL;
}
