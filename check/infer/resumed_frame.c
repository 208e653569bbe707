#include "check/infer/resumed_frame.h"

#include "check/infer/call_plan.h"
#include "check/proof/other_frame.h"
#include "check/proof/run.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

#include <string.h>

enum { FEWEST_RESTORED = 5 };

static bool is_whole(const frame_layout *layout)
{
    const field_set needed = FIELD_BIT(FIELD_RIP) | FIELD_BIT(FIELD_RFLAGS) | FIELD_BIT(FIELD_RSP);
    bool is_whole = layout->inferred && (layout->saved & needed) == needed;
    for (unsigned i = 0; i < layout->outlier_count; i++)
        is_whole = is_whole && !layout->outliers[i].base;
    return is_whole;
}

saved_frame_list saved_frames_of(check_target *target, check_worker *worker)
{
    saved_frame_list frames = {0};
    for (unsigned i = 0; i < target->entries.count; i++) {
        const entry_point *entry = &target->entries.at[i];
        if (entry->from_kernel || entry->rule.via == VIA_RESUME)
            continue;
        g_autoptr(segment) seg = segment_run(target, worker, entry, SEGMENT_TO_HANDLER, call_planner(NULL));
        EACH(layout, seg->layouts) {
            if (is_whole(*layout) || ((*layout)->in_block && entry_is_fast(entry)))
                list_add(target->pool, &frames, {i, **layout});
        }
    }
    return frames;
}

static call_plan enter_inner(void *context, segment *seg, state *now G_GNUC_UNUSED, const call_site *call)
{
    const address_list *inner = context;
    return (call_plan){.entered = segment_truth(seg, list_has(*inner, call->target))};
}

/* Where the frame would be if the register were restored from its slot; or NULL. */
static term frame_by(const segment *seg, const state *left, const frame_layout *layout, field which)
{
    term source = layout->saved & FIELD_BIT(which) ? unknown_word_source(seg, left->word[which]) : NULL;
    return source ? term_with(OP_SUB, source, (uint64_t)layout->offset[which]) : NULL;
}

/* The address that most of the registers agree on. Returns how many do. */
static unsigned vote(const segment *seg, const state *left, const frame_layout *layout, term *address)
{
    term wanted[FIELD_RIP];
    unsigned most = 0;
    for (field each = 0; each < FIELD_RIP; each++) {
        unsigned votes = 0;
        wanted[each] = frame_by(seg, left, layout, each);
        for (field other = 0; wanted[each] && other <= each; other++)
            votes += wanted[other] == wanted[each];
        *address = votes > most ? wanted[each] : *address;
        most = MAX(most, votes);
    }
    return most;
}

/* False unless the address is a chain of loads from what the function begins with. */
static bool trace(const segment *seg, term address, unsigned depth, resumption *taken)
{
    const place at = place_of(seg->space, address);
    term base = at.where->base, source = unknown_word_source(seg, base);
    if (source && (depth + 1 == G_N_ELEMENTS(taken->offsets) || !trace(seg, source, depth + 1, taken)))
        return false;
    taken->loads = source ? taken->loads + 1 : 0;
    taken->offsets[taken->loads] = (uint64_t)at.offset;
    if (source)
        return true;
    taken->root = base == seg->initial->word[CPU_GS_BASE] ? CPU_GS_BASE : CPU_COUNT;
    for (field each = 0; each < FIELD_RIP; each++)
        taken->root = base == seg->initial->word[each] ? each : taken->root;
    return taken->root != CPU_COUNT || term_is_constant(base);
}

const saved_frame *resumed_frame_guess(const check_target *target, check_worker *worker, uint64_t function,
                                       address_list inner, saved_frame_list frames, resumption *taken)
{
    const entry_point entry = {.name = "", .address = function, .rule.via = VIA_RESUME, .from_kernel = true};
    g_autoptr(segment) seg =
        segment_run(target, worker, &entry, SEGMENT_PROBE, (advisor){enter_inner, .context = &inner});
    const saved_frame *best = NULL;
    unsigned most = FEWEST_RESTORED - 1;
    SEGMENT_EACH(each, seg) {
        for (unsigned i = 0; event_ends(each, END_EXIT) && i < frames.count; i++) {
            term address = NULL;
            resumption found = {.layout = frames.at[i].layout, target->entries.at[frames.at[i].entry].name};
            const unsigned votes = vote(seg, each->snapshot, &found.layout, &address);
            /* What the user gets for the missing fields is a matter of that kernel's ABI. */
            if (!is_whole(&found.layout) && votes >= FEWEST_RESTORED && each->at->decoded->exit != EXIT_IRETQ)
                return NULL;
            if (is_whole(&found.layout) && votes > most && trace(seg, address, 0, &found)) {
                most = votes;
                best = &frames.at[i];
                *taken = found;
            }
        }
    }
    return best;
}

/* What the user gets in each field; NULL where the instruction decides. */
static frame given_to_user(segment *seg, const event *exit)
{
    state *left = exit->snapshot;
    frame given = {0};
    memcpy(given.word, left->word, FIELD_RIP * sizeof(term));
    if (exit->at->decoded->exit == EXIT_IRETQ) {
        for (size_t i = 0; i < IRET_WORD_COUNT; i++)
            given.word[IRET_WORDS[i]] =
                memory_load(seg->space, left, term_with(OP_ADD, left->word[FIELD_RSP], 8 * i), 8);
    } else if (exit->at->decoded->exit == EXIT_SYSRETQ) {
        given.word[FIELD_RIP] = g_steal_pointer(&given.word[FIELD_RCX]);
        given.word[FIELD_RFLAGS] = g_steal_pointer(&given.word[FIELD_R11]);
    }
    return given;
}

/* IRETQ reads its words itself, so the log may have no load of them. */
static term source_of(const segment *seg, const event *exit, term word)
{
    term source = word ? unknown_word_source(seg, word) : NULL;
    for (unsigned i = 0; !source && word && word->op == OP_VARIABLE && i < exit->snapshot->cell_count; i++) {
        const cell *each = &exit->snapshot->cells[i];
        source = each->value == word && g_str_equal(word->name, "memory") ? place_address(each->at) : NULL;
    }
    return source;
}

static bool read_restores(segment *seg, const event *exit, restored_frame *found)
{
    const frame given = given_to_user(seg, exit);
    term anchor = source_of(seg, exit, given.word[FIELD_RIP]);
    frame_layout *layout = &found->taken.layout;
    int64_t lowest = 0;
    for (field each = 0; anchor && each < FIELD_COUNT; each++) {
        term word = given.word[each], source = source_of(seg, exit, word);
        term apart = source ? term_binary(OP_SUB, source, anchor) : NULL;
        if (apart && term_is_constant(apart) && apart->value + LARGEST_FRAME / 2 < LARGEST_FRAME &&
            layout_field_at(layout, (int64_t)apart->value) == FIELD_COUNT) {
            layout_save(layout, each, (int64_t)apart->value);
            lowest = MIN(lowest, (int64_t)apart->value);
        } else if (word && term_is_constant(word) && (each == FIELD_RFLAGS || each == FIELD_RSP)) {
            found->fixed |= FIELD_BIT(each);
            found->constants[each] = word->value;
        }
    }
    for (field each = 0; each < FIELD_COUNT; each++)
        layout->offset[each] -= lowest;
    return anchor && trace(seg, term_with(OP_ADD, anchor, (uint64_t)lowest), 0, &found->taken);
}

static call_plan refuse_call(void *context G_GNUC_UNUSED, segment *seg, state *now G_GNUC_UNUSED,
                             const call_site *call G_GNUC_UNUSED)
{
    return (call_plan){.entered = segment_truth(seg, false),
                       .refusal = "only paths without a call are wanted"};
}

static bool best_restores(const check_target *target, check_worker *worker, uint64_t function, advisor advice,
                          restored_frame *best)
{
    const entry_point entry = {.name = "", .address = function, .rule.via = VIA_RESUME, .from_kernel = true};
    g_autoptr(segment) seg = segment_run(target, worker, &entry, SEGMENT_PROBE, advice);
    int most = 2 * FEWEST_RESTORED - 1;
    bool is_found = false;
    SEGMENT_EACH(each, seg) {
        restored_frame found = {.instruction =
                                    event_ends(each, END_EXIT) ? each->at->decoded->exit : EXIT_IRETQ};
        if (event_ends(each, END_EXIT) && read_restores(seg, each, &found) &&
            __builtin_popcount(found.taken.layout.saved) > most) {
            most = __builtin_popcount(found.taken.layout.saved);
            *best = found;
            is_found = true;
        }
    }
    return is_found;
}

/* A pointer that is loaded anew after a call on some paths is no single chain of loads. */
bool restored_frame_guess(const check_target *target, check_worker *worker, uint64_t function,
                          restored_frame *best)
{
    return best_restores(target, worker, function, (advisor){.plan_call = refuse_call}, best) ||
           best_restores(target, worker, function, (advisor){0}, best);
}
