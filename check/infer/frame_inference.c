#include "check/infer/frame_inference.h"

#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"

/* Fewer of the user's values than this in a block are scratch, and the frame is yet to be built. */
enum { FEWEST_IN_BLOCK = 8, LONGEST_GAP = 16 };

/* The words of a stack from its pointer up, or of a block; NULL where nothing was stored. */
typedef struct {
    term word[LARGEST_FRAME / 8];
    unsigned count;
} stack_view;

static void view_stack(const state *now, const stack *current, stack_view *view)
{
    for (unsigned i = 0; i < now->cell_count; i++) {
        const place at = now->cells[i].at;
        const uint64_t index = ((uint64_t)at.offset - (uint64_t)current->pointer.offset) / 8;
        if (at.where == current->pointer.where && at.offset < current->top &&
            index < G_N_ELEMENTS(view->word)) {
            view->word[index] = now->cells[i].value;
            view->count = (unsigned)index + 1;
        }
    }
}

static void claim(frame_layout *layout, stack_view *view, field which, unsigned index)
{
    layout_save(layout, which, (int64_t)index * 8);
    view->word[index] = NULL;
}

static void claim_iret_words(const segment *seg, frame_layout *layout, stack_view *view)
{
    for (unsigned i = view->count; i-- > 4;) {
        const term *five = &view->word[i - 4];
        if (layout_is_users(seg, five[0], FIELD_RIP) && five[1] &&
            layout_is_users(seg, five[2], FIELD_RFLAGS) && layout_is_users(seg, five[3], FIELD_RSP) &&
            five[4] &&
            !(five[1]->tags & five[4]->tags & TAINT_USER && seg->entry->rule.via != VIA_INTERRUPT)) {
            for (unsigned j = 0; j < IRET_WORD_COUNT; j++)
                claim(layout, view, IRET_WORDS[j], i - 4 + j);
            return;
        }
    }
}

/* Clang aligns the stack of an interrupt handler by a first push of RAX, which it never pops. */
static bool pads_with_rax(const segment *seg)
{
    const cfg *graph = code_cfg(seg->worker->text, seg->entry->address, false);
    int pushed = 0;
    for (unsigned i = 0; i < graph->count; i++) {
        const instruction *each = graph->order[i]->decoded;
        if (each && each->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            each->operands[0].reg == ZYDIS_REGISTER_RAX)
            pushed += (each->mnemonic == ZYDIS_MNEMONIC_PUSH) - (each->mnemonic == ZYDIS_MNEMONIC_POP);
    }
    return pushed > 0;
}

static void claim_newest_rax(const segment *seg, frame_layout *layout, stack_view *view)
{
    for (unsigned i = 0; i < view->count && !(layout->saved & FIELD_BIT(FIELD_RAX)); i++) {
        if (layout_is_users(seg, view->word[i], FIELD_RAX))
            claim(layout, view, FIELD_RAX, i);
    }
}

/* Of several copies the oldest is the saved one: a later copy is an argument. A result's slot is left to
 * the exits. */
static void claim_others(const segment *seg, frame_layout *layout, stack_view *view)
{
    for (field each = FIELD_COUNT; each-- > (entry_is_call(seg->entry) ? FIELD_RAX + 1 : FIELD_RAX);) {
        for (unsigned i = view->count; i-- > 0 && !(layout->saved & FIELD_BIT(each));) {
            if (each != FIELD_CS && each != FIELD_SS && layout_is_users(seg, view->word[i], each))
                claim(layout, view, each, i);
        }
    }
}

static bool may_be_slot(const segment *seg, term word)
{
    if (!word || term_is_constant(word))
        return !word || !taint_of(seg->space->sources, word);
    const term_list variables = word->op == OP_ITE ? term_variables(word) : (term_list){0};
    EACH(variable, variables) {
        if (g_str_equal((*variable)->name, SAVED_STATE)) /* XSAVE leaves a thousand of these */
            return false;
    }
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (layout_is_users(seg, word, each))
            return true;
    }
    return term_only_variable(word) == seg->user.word[FIELD_RAX];
}

/* Constants and RAX next to the saved registers belong to the frame: the result's slot, a vector, a mark. */
static term infer_on(segment *seg, const state *now, const stack *used, frame_layout *layout)
{
    const int64_t excess = used->top - used->pointer.offset - LARGEST_FRAME; /* such as an area for XSAVE */
    const stack *holder = &(stack){place_plus(used->pointer, MAX(excess, 0)), used->top};
    g_autofree stack_view *view = g_new0(stack_view, 1);
    *layout = (frame_layout){.inferred = true};
    view_stack(now, holder, view);
    claim_iret_words(seg, layout, view);
    if (!entry_is_call(seg->entry) && pads_with_rax(seg))
        claim_newest_rax(seg, layout, view);
    claim_others(seg, layout, view);
    if (!(layout->saved & FIELD_BIT(FIELD_RIP)))
        return NULL;
    int64_t low = INT64_MAX, high = 0;
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (layout->saved & FIELD_BIT(each)) {
            low = MIN(low, layout->offset[each]);
            high = MAX(high, layout->offset[each] + 8);
        }
    }
    while (low > 0 && may_be_slot(seg, view->word[low / 8 - 1]))
        low -= 8;
    while (high / 8 < view->count && layout_is_users(seg, view->word[high / 8], FIELD_RAX))
        high += 8;
    for (field each = 0; each < FIELD_COUNT; each++)
        layout->offset[each] -= layout->saved & FIELD_BIT(each) ? low : 0;
    layout->size = (uint64_t)(high - low);
    return term_with(OP_ADD, place_address(holder->pointer), (uint64_t)low);
}

/* Aligning RSP for the call begins a new stack, below the frame's. */
static term infer_on_stacks(segment *seg, const state *now, frame_layout *layout)
{
    term address = NULL;
    for (unsigned i = now->stack_count; i-- > 0 && !address;)
        address = infer_on(seg, now, &now->stacks[i], layout);
    return address;
}

static bool is_shared(const region *where)
{
    return where->in_image || where->base->tags & TAINT_MACHINE;
}

static bool is_in_block(const segment *seg, const state *now, place at)
{
    const place pointer = now->stacks[now->stack_count - 1].pointer;
    return term_is_false(at.where->user_controlled) &&
           !memory_is_on_stack(seg->space, now, place_address(at)) &&
           !places_apart_by(at, pointer, -LARGEST_FRAME, 0);
}

/* A gap among per-CPU or global words is another variable. */
static bool adjoin(const segment *seg, const cell *low, const cell *high)
{
    return low->at.where == high->at.where &&
           high->at.offset - low->at.offset <= (is_shared(low->at.where) ? 8 : 8 + LONGEST_GAP) &&
           may_be_slot(seg, low->value) && may_be_slot(seg, high->value);
}

static unsigned saved_count(const frame_layout *layout)
{
    return (unsigned)__builtin_popcount(layout->saved);
}

/* Of the runs of slots that hold the user's RIP, the fullest. */
static term infer_in_blocks(segment *seg, const state *now, frame_layout *layout)
{
    term best = NULL;
    const cell *end = now->cells + now->cell_count;
    for (const cell *first = now->cells, *last = first; first < end; first = ++last) {
        if (!is_in_block(seg, now, first->at) || !may_be_slot(seg, first->value))
            continue;
        while (last + 1 < end && adjoin(seg, last, last + 1))
            last++;
        frame_layout found;
        term address = infer_on(seg, now, &(stack){first->at, last->at.offset + 8}, &found);
        if (address && (!best || saved_count(&found) > saved_count(layout))) {
            best = address;
            *layout = found;
            layout->in_block = true;
        }
    }
    return best;
}

typedef struct {
    segment *seg;
    const state *now;
    place start;
    frame_layout *layout;
    bool is_on_stack;
    field_set outlying;
} gathering;

/* What the CPU pushed on a stack that has been left is no part of a frame on another. */
static bool is_left_behind(const gathering *work)
{
    const term_list variables = term_variables(work->start.where->base);
    return list_has(variables, work->seg->stack);
}

/* RCX and R11 are copies of RIP and the flags, of which a call may leave several about. */
static bool may_lie_at(const gathering *work, field which, place at)
{
    const bool is_beside = at.where == work->start.where;
    if (is_beside && (uint64_t)(at.offset - work->start.offset) < layout_extent(work->layout))
        return false;
    if (!is_in_block(work->seg, work->now, at))
        return !work->is_on_stack && !is_left_behind(work) &&
               memory_is_on_stack(work->seg->space, work->now, place_address(at)) &&
               !(entry_is_fast(work->seg->entry) && (which == FIELD_RCX || which == FIELD_R11));
    return (is_beside && !work->is_on_stack) || (work->outlying & FIELD_BIT(which) && !is_shared(at.where));
}

static bool is_claimed(const frame_layout *layout, outlier slot)
{
    for (unsigned i = 0; i < layout->outlier_count; i++) {
        if (layout->outliers[i].base == slot.base && layout->outliers[i].offset == slot.offset)
            return true;
    }
    return false;
}

static void claim_outlier(const gathering *work, field which)
{
    frame_layout *layout = work->layout;
    for (const cell *each = work->now->cells + work->now->cell_count; each-- > work->now->cells;) {
        const outlier slot = each->at.where == work->start.where
                                 ? (outlier){NULL, each->at.offset - work->start.offset}
                                 : (outlier){each->at.where->base, each->at.offset};
        if (!may_lie_at(work, which, each->at) || is_claimed(layout, slot) ||
            !layout_is_users(work->seg, each->value, which))
            continue;
        layout_save(layout, which, (int64_t)layout->size);
        layout->size += 8;
        layout->outliers[layout->outlier_count++] = slot;
        layout->in_block = true;
        return;
    }
}

static void claim_outliers(segment *seg, const state *now, term address, frame_layout *layout,
                           field_set outlying)
{
    const gathering work = {seg, now, place_of(seg->space, address), layout, !layout->in_block, outlying};
    for (field each = FIELD_COUNT; each-- > (entry_is_call(seg->entry) ? FIELD_RAX + 1 : FIELD_RAX);) {
        if (!(layout->saved & FIELD_BIT(each)) && each != FIELD_CS && each != FIELD_SS &&
            (!work.is_on_stack || outlying & FIELD_BIT(each)))
            claim_outlier(&work, each);
    }
}

/* A register that was pushed on the stack in use, and found no slot, shows that the frame is being built
 * there from words that the model does not know to be the CPU's. */
static bool misses_pushed_register(segment *seg, const state *now, const frame_layout *layout)
{
    const region *current = now->stacks[now->stack_count - 1].pointer.where;
    unsigned missed = 0;
    SEGMENT_EACH(each, seg) {
        if (each->kind != EVENT_STORE || place_of(seg->space, each->value[0]).where != current)
            continue;
        for (field which = 0; which < FIELD_RIP; which++)
            missed |= each->value[1] == seg->user.word[which] ? FIELD_BIT(which) & ~layout->saved : 0;
    }
    return __builtin_popcount(missed) >= FEWEST_IN_BLOCK;
}

term frame_infer(segment *seg, const state *now, frame_hints hints, frame_layout *layout)
{
    frame_layout in_block;
    term address = infer_on_stacks(seg, now, layout), block = infer_in_blocks(seg, now, &in_block);
    if (block && (!address || saved_count(&in_block) > saved_count(layout))) {
        claim_outliers(seg, now, block, &in_block, hints.outlying);
        if (saved_count(&in_block) >= FEWEST_IN_BLOCK && !misses_pushed_register(seg, now, &in_block)) {
            address = block;
            *layout = in_block;
        }
    }
    if (address && address != block)
        claim_outliers(seg, now, address, layout, hints.outlying);
    layout->saved &= ~hints.padding;
    return address;
}
