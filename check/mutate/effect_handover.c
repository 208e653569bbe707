#include "check/mutate/effect_handover.h"

#include "check/mutate/effect_search.h"
#include "check/mutate/effect_trace.h"
#include "check/mutate/way_in.h"
#include "check/segment/frame_layout.h"

/* The two sides at one handler. */
typedef struct {
    effect_list *effects;
    segment *seg;
    state *original, *mutant;
    term both;
} meeting;

static void add(const meeting *met, effect found, term differs)
{
    found.when = term_and(met->both, differs);
    effect_add(met->seg, met->effects, found);
}

static void compare_word(const meeting *met, effect found, unsigned word)
{
    found.value = met->mutant->word[word];
    if (found.value != met->original->word[word])
        add(met, found, effect_differ(met->original->word[word], found.value));
}

static void compare_flags(const meeting *met)
{
    static const struct {
        const char *name;
        uint64_t mask;
    } groups[] = {{"arithmetic flags", ARITHMETIC_FLAGS},
                  {"IF", FLAG_MASK(FLAG_IF)},
                  {"DF, TF or NT", FORBIDDEN_FLAGS},
                  {"system flags", ~(ARITHMETIC_FLAGS | FLAG_MASK(FLAG_IF) | FORBIDDEN_FLAGS)}};
    term a = step_rflags(met->original->word), b = step_rflags(met->mutant->word);
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        add(met,
            (effect){groups[i].mask == ARITHMETIC_FLAGS ? EFFECT_DEAD_FLAGS : EFFECT_HANDLER_FLAG,
                     groups[i].name, .number = groups[i].mask},
            effect_differ(term_with(OP_AND, a, groups[i].mask), term_with(OP_AND, b, groups[i].mask)));
}

static void compare_cpu(const meeting *met)
{
    for (field each = 0; each < FIELD_RIP; each++) {
        const effect_kind kind = each == FIELD_RSP ? EFFECT_HANDLER_STACK : EFFECT_HANDLER_REGISTER;
        const char *name = arena_printf(met->seg->pool, "the handler's %s", field_name(each));
        compare_word(met, (effect){kind, name, .number = each}, each);
    }
    compare_flags(met);
    compare_word(met, (effect){EFFECT_HANDLER_GS, .name = "the handler's GS base"}, CPU_GS_BASE);
    effect_search_other_bases(met->effects, met->seg, met->original, met->mutant, met->both);
    for (unsigned each = CPU_COUNT; each < STATE_WORDS; each++)
        compare_word(met, (effect){EFFECT_GHOST, .name = "ghost"}, each);
}

static void compare_slot(const meeting *met, field which, int64_t originals, int64_t mutants)
{
    segment *seg = met->seg;
    term a = layout_word(seg, met->original, originals), b = layout_word(seg, met->mutant, mutants);
    const char *name = which == FIELD_COUNT
                           ? arena_printf(seg->pool, "the frame's word at %" PRId64, originals)
                           : arena_printf(seg->pool, "the frame's %s", field_name(which));
    add(met, (effect){EFFECT_SLOT, name, NULL, term_binary(OP_XOR, a, b), which}, effect_differ(a, b));
}

/* Each side's frame is read where it lies. */
static void compare_frames(const meeting *met)
{
    const frame_layout *layout = met->original->layout, *mutants = met->mutant->layout;
    term always = segment_truth(met->seg, true);
    const bool has_frames = met->original->frame_base && met->mutant->frame_base;
    const bool is_alike = has_frames && layouts_equal(layout, mutants);
    if (!is_alike && (met->original->frame_base || met->mutant->frame_base))
        add(met, (effect){EFFECT_SLOT, "the frame's layout", .number = FIELD_COUNT}, always);
    if (!has_frames)
        return;
    add(met, (effect){EFFECT_HANDLER_STACK, "the frame's address", .value = met->mutant->frame_base},
        effect_differ(met->original->frame_base, met->mutant->frame_base));
    for (int64_t offset = 0; offset < (int64_t)layout->size; offset += 8) {
        const field which = layout_field_at(layout, offset);
        if (which < FIELD_COUNT && mutants->saved & FIELD_BIT(which))
            compare_slot(met, which, offset, mutants->offset[which]);
        else if (which < FIELD_COUNT && mutants->unsaved & FIELD_BIT(which))
            add(met,
                (effect){EFFECT_UNSAVED,
                         .name = arena_printf(met->seg->pool, "whether %s is saved", field_name(which))},
                always);
        else if (is_alike)
            compare_slot(met, which, offset, offset);
    }
}

static bool is_same_call(const event *a, const event *b)
{
    const handover *first = a->detail, *second = b->detail;
    return first->handler == second->handler && (a->at->address != b->at->address || !a->at->decoded ||
                                                 instruction_equal(a->at->decoded, b->at->decoded));
}

/* The premise that rules out an event next to SWAPGS is applied where paths have merged, and here fewer do.
 * If both sides are proved, it is all that can have kept the user's base from their handlers. */
static void leave_out_excluded(meeting *met)
{
    segment *seg = met->seg;
    if (!seg->entry->from_kernel || !seg->swaps_gs)
        return;
    term a = segment_is(met->original->word[CPU_GS_BASE], seg->user_gs),
         b = segment_is(met->mutant->word[CPU_GS_BASE], seg->user_gs);
    add(met, (effect){EFFECT_EXCLUDED, .name = "an event that is assumed away"}, effect_differ(a, b));
    met->both = term_and(met->both, term_not(term_or(a, b)));
}

/* When the sides call one handler. */
static term compare_calls(effect_list *effects, segment *seg)
{
    term any = segment_truth(seg, false);
    SEGMENT_EACH(a, seg) {
        if (a->side != SIDE_ORIGINAL || !way_in_ends(a))
            continue;
        SEGMENT_EACH(b, seg) {
            if (b->side != SIDE_MUTANT || !way_in_ends(b) || !term_may_meet(a->path, b->path))
                continue;
            meeting met = {effects, seg, a->snapshot, b->snapshot, term_and(a->path, b->path)};
            if (!is_same_call(a, b)) {
                effect_add(seg, effects, (effect){EFFECT_DISPATCH, "the handler", met.both, NULL, 0});
                continue;
            }
            leave_out_excluded(&met);
            compare_cpu(&met);
            compare_frames(&met);
            any = term_or(any, met.both);
        }
    }
    return any;
}

/* What bears on the verdict, and leaves no mark on the state at the handler. */
static void add_unseen_by_handler(effect_list *effects, segment *seg)
{
    SEGMENT_EACH(each, seg) {
        if (each->side != SIDE_BOTH &&
            (event_is_note(each, NOTE_HAZARD) || event_is_note(each, NOTE_WAIVED) ||
             event_ends(each, END_EXIT) || (event_is_note(each, NOTE_HANDOVER) && !way_in_ends(each))))
            effect_add(seg, effects, (effect){EFFECT_GHOST, "ghost", each->path, NULL, 0});
    }
}

void effect_handover_compare(effect_list *effects, segment *seg)
{
    term both = compare_calls(effects, seg);
    effect_trace_compare(effects, seg, both);
    effect_trace_compare_speculation(effects, seg, both);
    add_unseen_by_handler(effects, seg);
}
