#include "check/infer/frame_inference.h"

#include "check/segment/frame_layout.h"
#include "smt/term/rewrite.h"

/* The words of a stack, from its pointer up; NULL where nothing was stored. */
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
            each->operands[0].reg.value == ZYDIS_REGISTER_RAX)
            pushed += (each->decoded.mnemonic == ZYDIS_MNEMONIC_PUSH) -
                      (each->decoded.mnemonic == ZYDIS_MNEMONIC_POP);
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
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (layout_is_users(seg, word, each))
            return true;
    }
    return term_only_variable(word) == seg->user.word[FIELD_RAX];
}

/* Constants and RAX next to the saved registers belong to the frame: the result's slot, a vector, a mark. */
static term infer_on(segment *seg, const state *now, const stack *holder, frame_layout *layout)
{
    g_autofree stack_view *view = g_new0(stack_view, 1);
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
    layout->inferred = true;
    return term_with(OP_ADD, place_address(holder->pointer), (uint64_t)low);
}

/* Aligning RSP for the call begins a new stack, below the frame's. */
term frame_infer(segment *seg, const state *now, frame_layout *layout)
{
    term address = NULL;
    for (unsigned i = now->stack_count; i-- > 0 && !address;) {
        *layout = (frame_layout){0};
        address = infer_on(seg, now, &now->stacks[i], layout);
    }
    return address;
}
