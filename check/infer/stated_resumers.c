#include "check/infer/stated_resumers.h"

#include "check/infer/call_plan.h"
#include "check/infer/code_start.h"
#include "check/infer/live_flags.h"
#include "check/proof/run.h"
#include "check/segment/frame_layout.h"

enum { FEWEST_SHARED = 8 };

/* False for a field that has no slot, or one behind another pointer. */
static bool find_slot(const frame_layout *layout, field which, int64_t *offset)
{
    if (!(layout->saved & FIELD_BIT(which)))
        return false;
    const int64_t beyond = layout->offset[which] - (int64_t)layout_extent(layout);
    const outlier *apart = beyond < 0 ? NULL : &layout->outliers[beyond / 8];
    *offset = apart ? apart->offset : layout->offset[which];
    return !apart || !apart->base;
}

/* Where either has a field that the other lacks, C code is between them to fill it in. So it is where a fast
 * entry leaves RIP, RFLAGS or RSP in the slot of RCX or R11. */
static bool layouts_agree(const frame_layout *saved, const frame_layout *restored, bool is_fast)
{
    unsigned shared = 0;
    int64_t shift = 0;
    for (field each = 0; each < FIELD_COUNT; each++) {
        int64_t own, other;
        if (!find_slot(saved, each, &own) || !find_slot(restored, each, &other))
            continue;
        const field holder = shared ? layout_field_at(restored, own - shift) : FIELD_COUNT;
        if (is_fast && (each >= FIELD_RIP || each == FIELD_RSP) &&
            (holder == FIELD_RCX || holder == FIELD_R11))
            continue;
        if (shared++ && own - other != shift)
            return false;
        shift = own - other;
    }
    return shared >= FEWEST_SHARED;
}

typedef struct {
    stated_resumer stated;
    frame_layout layout;
} resumer_frame;
typedef LIST(resumer_frame) resumer_frame_list;

static void match_saver(check_target *target, check_worker *worker, entry_point *saver,
                        resumer_frame_list resumers)
{
    g_autoptr(segment) seg = segment_run(target, worker, saver, SEGMENT_TO_HANDLER, call_planner(NULL));
    EACH(resumer, resumers) {
        bool agrees = seg->layouts.count;
        EACH(layout, seg->layouts)
            agrees = agrees && (*layout)->in_block &&
                     layouts_agree(*layout, &resumer->layout, entry_is_fast(saver));
        if (agrees)
            list_add(target->pool, &saver->resumers, resumer->stated);
    }
    saver->feeds_resumer = saver->is_resumed = saver->resumers.count;
}

static bool is_entry_code(const check_target *target, check_worker *worker, uint64_t address)
{
    EACH(entry, target->entries) {
        if (cfg_holds(code_cfg(worker->text, entry->address, false), address))
            return true;
    }
    return false;
}

uint64_t resumer_meddler(const check_target *target, check_worker *worker, uint64_t callee,
                         bool has_interrupts_off)
{
    const jump_list jumps = scan_jumps_to_address(target->pool, target->kernel, callee);
    EACH(jump, jumps) {
        const uint64_t caller = code_function_entry(target->kernel, jump->from);
        if (!is_entry_code(target, worker, jump->from) &&
            (machine_changes_before_call(worker, caller, callee) ||
             (has_interrupts_off && sti_reaches_call(worker, caller, callee))))
            return caller;
    }
    return 0;
}

void stated_resumers_match(check_target *target, check_worker *worker)
{
    resumer_frame_list resumers = {0};
    EACH(resumer, target->entries) {
        if (resumer->rule.via != VIA_RESUME || resumer->from_kernel || image_family(target->kernel))
            continue;
        resumer->meddler =
            resumer_meddler(target, worker, resumer->address, resumer->rule.interrupts == INTERRUPTS_OFF);
        g_autoptr(segment) seg = segment_run(target, worker, resumer, SEGMENT_TO_HANDLER, call_planner(NULL));
        list_add(target->pool, &resumers,
                 {{resumer->address, resumer->rule.interrupts == INTERRUPTS_OFF}, *layout_first(seg)});
    }
    EACH(saver, target->entries) {
        if (resumers.count && saver->rule.via != VIA_RESUME && !saver->from_kernel)
            match_saver(target, worker, saver, resumers);
    }
}
