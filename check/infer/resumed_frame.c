#include "check/infer/resumed_frame.h"

#include "check/infer/call_plan.h"
#include "check/proof/other_frame.h"
#include "check/proof/run.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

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

bool resumption_trace(const segment *seg, term address, unsigned depth, resumption *taken)
{
    const place at = place_of(seg->space, address);
    term base = at.where->base, source = unknown_word_source(seg, base);
    if (source &&
        (depth + 1 == G_N_ELEMENTS(taken->offsets) || !resumption_trace(seg, source, depth + 1, taken)))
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
    g_autoptr(segment) seg = segment_run(target, worker, &entry, SEGMENT_PROBE, call_enterer(&inner));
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
            if (is_whole(&found.layout) && votes > most && resumption_trace(seg, address, 0, &found)) {
                most = votes;
                best = &frames.at[i];
                *taken = found;
            }
        }
    }
    return best;
}
