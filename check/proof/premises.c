#include "check/proof/premises.h"

#include "exec/memory/memory.h"
#include "spec/x86/msr.h"

static void belie(segment *seg, const state *now, term when, const char *text)
{
    event *logged = segment_note(seg, now, NOTE_BELIED, when);
    if (logged)
        logged->text = text;
}

static bool overlaps_code(const segment *seg, const event *store)
{
    const uint64_t address = store->value[0]->value, size = store->value[1]->width / 8;
    const image_section *section = image_section_at(seg->target->kernel, address);
    if (!section || !section->executable)
        return false;
    const uint64_t starts[] = {seg->entry->address, seg->explored.calls ? seg->explored.calls->target : 0};
    for (unsigned is_callee = 0; is_callee < 2 && starts[is_callee]; is_callee++) {
        const cfg *graph = code_cfg(seg->worker->text, starts[is_callee], is_callee);
        for (unsigned i = 0; i < graph->count; i++) {
            const instruction *each = graph->order[i]->decoded;
            if (each && address < instruction_end(each) && each->address < address + size)
                return true;
        }
    }
    return false;
}

void premises_watch_store(segment *seg, state *now, const event *store)
{
    if (seg->mode != SEGMENT_PROBE && term_is_constant(store->value[0]) &&
        (memory_is_constant(seg->space, store->value[0], store->value[1]->width / 8) ||
         overlaps_code(seg, store)))
        belie(seg, now, NULL, "this writes to the image's code or constants");
}

void premises_watch_step(segment *seg, state *now, const term *before)
{
    if (seg->explored.at->decoded->decoded.mnemonic != ZYDIS_MNEMONIC_WRMSR)
        return;
    term index = term_extract(before[FIELD_RCX], 0, 32);
    belie(
        seg, now,
        term_or(term_is(index, MSR_SYSENTER_CS), term_or(term_is(index, MSR_EFER), term_is(index, MSR_STAR))),
        "this may write EFER, STAR or SYSENTER_CS, which the proof takes as fixed");
}
