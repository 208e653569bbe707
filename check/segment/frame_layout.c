#include "check/segment/frame_layout.h"

#include "check/proof/callee.h"
#include "check/segment/formula.h"
#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"

#include <string.h>

enum { LARGEST_FRAME = 4096 };

static const field IRET_ORDER[] = {FIELD_RIP, FIELD_CS, FIELD_RFLAGS, FIELD_RSP, FIELD_SS};

/* The words of a stack, from its pointer up; NULL where nothing was stored. */
typedef struct {
    term word[LARGEST_FRAME / 8];
    unsigned count;
} stack_view;

static void save(frame_layout *shape, field which, int64_t offset)
{
    shape->saved |= FIELD_BIT(which);
    shape->offset[which] = offset;
}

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

/* A 32-bit caller's registers may have been saved without their upper halves. */
static bool is_users(const segment *seg, term word, field which)
{
    term value = seg->user.word[which];
    return word && (word == value ||
                    (seg->entry->rule.via != VIA_SYSCALL && word == term_resize(term_resize(value, 32), 64)));
}

static void claim(frame_layout *shape, stack_view *view, field which, unsigned index)
{
    save(shape, which, (int64_t)index * 8);
    view->word[index] = NULL;
}

static void claim_iret_words(const segment *seg, frame_layout *shape, stack_view *view)
{
    for (unsigned i = view->count; i-- > 4;) {
        const term *five = &view->word[i - 4];
        if (is_users(seg, five[0], FIELD_RIP) && five[1] && is_users(seg, five[2], FIELD_RFLAGS) &&
            is_users(seg, five[3], FIELD_RSP) && five[4] &&
            !(five[1]->tags & five[4]->tags & TAINT_USER && seg->entry->rule.via != VIA_INTERRUPT)) {
            for (unsigned j = 0; j < 5; j++)
                claim(shape, view, IRET_ORDER[j], i - 4 + j);
            return;
        }
    }
}

/* Of several copies the oldest is the saved one: a later copy is an argument. A result's slot is left to
 * the exits. */
static void claim_others(const segment *seg, frame_layout *shape, stack_view *view)
{
    for (field each = FIELD_COUNT; each-- > (entry_is_call(seg->entry) ? FIELD_RAX + 1 : FIELD_RAX);) {
        for (unsigned i = view->count; i-- > 0 && !(shape->saved & FIELD_BIT(each));) {
            if (each != FIELD_CS && each != FIELD_SS && is_users(seg, view->word[i], each))
                claim(shape, view, each, i);
        }
    }
}

static bool may_be_slot(const segment *seg, term word)
{
    if (!word || term_is_constant(word))
        return !word || !taint_of(seg->space->sources, word);
    g_autoptr(GPtrArray) variables = term_variables(word);
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (is_users(seg, word, each))
            return true;
    }
    return variables->len == 1 && variables->pdata[0] == seg->user.word[FIELD_RAX];
}

/* Constants and RAX next to the saved registers belong to the frame: the result's slot, a vector, a mark. */
static term infer_on(segment *seg, const state *now, const stack *holder, frame_layout *shape)
{
    g_autofree stack_view *view = g_new0(stack_view, 1);
    view_stack(now, holder, view);
    claim_iret_words(seg, shape, view);
    claim_others(seg, shape, view);
    if (!(shape->saved & FIELD_BIT(FIELD_RIP)))
        return NULL;
    int64_t low = INT64_MAX, high = 0;
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (shape->saved & FIELD_BIT(each)) {
            low = MIN(low, shape->offset[each]);
            high = MAX(high, shape->offset[each] + 8);
        }
    }
    while (low > 0 && may_be_slot(seg, view->word[low / 8 - 1]))
        low -= 8;
    while (high / 8 < view->count && is_users(seg, view->word[high / 8], FIELD_RAX))
        high += 8;
    for (field each = 0; each < FIELD_COUNT; each++)
        shape->offset[each] -= shape->saved & FIELD_BIT(each) ? low : 0;
    shape->size = (uint64_t)(high - low);
    shape->inferred = true;
    return term_with(OP_ADD, place_address(holder->pointer), (uint64_t)low);
}

/* Aligning RSP for the call begins a new stack, below the frame's. */
static term infer(segment *seg, const state *now, frame_layout *shape)
{
    term address = NULL;
    for (unsigned i = now->stack_count; i-- > 0 && !address;) {
        *shape = (frame_layout){0};
        address = infer_on(seg, now, &now->stacks[i], shape);
    }
    return address;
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

static term follow_rule(segment *seg, state *now, const frame_rule *stated, frame_layout *shape)
{
    if (stated->size && !read_offset(seg, stated->size, &shape->size))
        return NULL;
    for (field each = 0; each < FIELD_COUNT; each++) {
        uint64_t offset;
        if (!stated->offset[each])
            continue;
        if (!read_offset(seg, stated->offset[each], &offset))
            return NULL;
        for (field other = 0; other < each; other++) {
            if (shape->saved & FIELD_BIT(other) && shape->offset[other] == (int64_t)offset) {
                ini_fail(stated->offset[each]->setting, &seg->error, "%s has the same offset as %s",
                         field_name(each), field_name(other));
                return NULL;
            }
        }
        save(shape, each, (int64_t)offset);
        shape->size = MAX(shape->size, offset + 8);
    }
    return stated->at ? formula_value(seg, NULL, stated->at, now, NULL) : now->word[FIELD_RSP];
}

static const frame_rule *rule_of_entry(segment *seg)
{
    const char *name = seg->entry->rule.frame;
    const frame_rule *stated = profile_find(seg->target->rules->frames, name ? name : "");
    const ini_section *section = seg->entry->rule.head.section;
    if (name && !stated && !seg->error)
        fail(&seg->error, "%s:%u: there is no [frame %s]", section->file, section->line, name);
    return stated;
}

const char *layout_locate(segment *seg, state *now)
{
    const frame_rule *stated = rule_of_entry(seg);
    frame_layout shape = {0};
    term address = stated ? follow_rule(seg, now, stated, &shape) : infer(seg, now, &shape);
    if (!address)
        return "the user's RIP is not on the stack at the first call; a profile's [frame] can say where it "
               "is";
    shape.known = true;
    shape.unsaved = entry_is_call(seg->entry) ? CALLER_SAVED & ~shape.saved & ~FIELD_BIT(FIELD_RAX) : 0;
    if (seg->layout.known && (seg->layout.saved != shape.saved || seg->layout.size != shape.size ||
                              memcmp(seg->layout.offset, shape.offset, sizeof shape.offset) != 0))
        return "the frame is laid out differently on another path; a profile's [frame] can say how";
    seg->layout = shape;
    now->frame_base = address;
    now->word[GHOST_KERNEL_CR3] = now->word[CPU_CR3];
    const formula *work_flags = seg->target->rules->machine.work_flags;
    if (work_flags && !seg->work_flags)
        seg->work_flags = formula_value(seg, NULL, work_flags, now, NULL);
    layout_audit(seg, now);
    layout_take_reference(seg, now);
    return NULL;
}

void layout_resume(segment *seg, state *now)
{
    const ini_section *section = seg->entry->rule.head.section;
    if (!rule_of_entry(seg) && !seg->error)
        fail(&seg->error, "%s:%u: an entry via resume needs a [frame] that says where the fields are",
             section->file, section->line);
    if (seg->error || layout_locate(seg, now))
        return;
    layout_rewrite(seg, now);
    if (place_of(seg->space, now->frame_base).where == now->stacks[0].pointer.where)
        now->stacks[0].top =
            MAX(now->stacks[0].top, place_of(seg->space, now->frame_base).offset + (int64_t)seg->layout.size);
}

term layout_word(segment *seg, state *now, int64_t offset)
{
    return memory_load(seg->space, now, term_with(OP_ADD, now->frame_base, (uint64_t)offset), 8);
}

void layout_take_reference(segment *seg, state *now)
{
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (seg->layout.saved & FIELD_BIT(each))
            now->word[GHOST_REFERENCE + each] = layout_word(seg, now, seg->layout.offset[each]);
    }
}

void layout_audit(segment *seg, state *now)
{
    const field_set excused =
        (field_set)seg->entry->rule.undefined | (entry_is_call(seg->entry) ? FIELD_BIT(FIELD_RAX) : 0);
    for (field each = 0; each < FIELD_COUNT && seg->entry->rule.via == VIA_INTERRUPT; each++) {
        if (!(seg->layout.saved & ~excused & FIELD_BIT(each)))
            continue;
        term kept =
            term_equal(layout_word(seg, now, seg->layout.offset[each]), now->word[GHOST_REFERENCE + each]);
        if (term_is_true(kept))
            continue;
        event *logged = executor_log(&seg->explored, EVENT_NOTE, term_and(now->path, term_not(kept)));
        logged->code = HAZARD_FRAME_SPOILT;
        logged->text = arena_printf(seg->pool, "at this call the frame no longer holds the interrupted %s",
                                    field_name(each));
    }
}

GPtrArray *layout_rewrite(segment *seg, state *now)
{
    GPtrArray *others = arena_pointers(seg->pool);
    for (int64_t offset = 0; offset < (int64_t)seg->layout.size; offset += 8) {
        field which = 0;
        while (which < FIELD_COUNT &&
               !(seg->layout.saved & FIELD_BIT(which) && seg->layout.offset[which] == offset))
            which++;
        term value =
            segment_variable(seg, 64, which < FIELD_COUNT ? field_name(which) : "frame_word", TAINT_FRAME);
        if (which == FIELD_CS)
            value =
                seg->entry->from_kernel ? term_with(OP_AND, value, ~UINT64_C(3)) : term_with(OP_OR, value, 3);
        if (which == FIELD_COUNT)
            g_ptr_array_add(others, (void *)value);
        else
            now->word[GHOST_REFERENCE + which] = value;
        memory_store(seg->space, now, term_with(OP_ADD, now->frame_base, (uint64_t)offset), value);
    }
    return others;
}

bool layout_holds(const segment *seg, const state *now, term address, int64_t *offset)
{
    if (!now->frame_base)
        return false;
    const place start = place_of(seg->space, now->frame_base), at = place_of(seg->space, address);
    *offset = (int64_t)((uint64_t)at.offset - (uint64_t)start.offset);
    return at.where == start.where && (uint64_t)*offset < seg->layout.size;
}

const char *layout_describe(const segment *seg)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int64_t offset = 0; offset < (int64_t)seg->layout.size; offset += 8) {
        const char *name = seg->result_slot == offset + 1 ? "rax" : "-";
        for (field each = 0; each < FIELD_COUNT; each++) {
            if (seg->layout.saved & FIELD_BIT(each) && seg->layout.offset[each] == offset)
                name = field_name(each);
        }
        g_string_append_printf(text, "%s%s", offset ? " " : "", name);
    }
    return arena_printf(seg->pool, "%s", text->str);
}
