/* The program that turns a series of experiment requests into an array of their results. */
#include "harness/guest/events.h"
#include "harness/guest/guest.h"
#include "harness/guest/probe.h"
#include "harness/guest/stepper.h"
#include "harness/guest/x86.h"

typedef struct {
    loaded_run run;
    run_result *result;
    const cue_write *writes; /* the next cue's */
    uint64_t verws;
    uint64_t sti; /* the address of the last instruction, if that was an STI which set IF */
} performance;

static run_ending step(performance *work)
{
    const guest_state *const now = &work->result->end.state;
    work->sti = run_is_sti(&work->run, now->rip) && !(now->rflags & RFLAGS_IF) ? now->rip : 0;
    work->verws += run_is_verw(&work->run, now->rip);
    return run_step(&work->run, work->result);
}

static run_ending run_to_cue(performance *work, const cue *next)
{
    const guest_state *const now = &work->result->end.state;
    uint64_t passes = 0;
    for (unsigned steps = 0; steps < RUN_STEP_LIMIT; steps++) {
        const bool is_there = now->rip == next->at;
        if (is_there && passes == next->passes)
            return RUN_UNDER_WAY;
        const run_ending ending = step(work);
        if (ending != RUN_UNDER_WAY)
            return ending;
        passes += is_there && now->rip != next->at;
    }
    return RUN_STRAYED;
}

static void write_bytes(const performance *work, const cue *given)
{
    for (uint64_t i = 0; i < given->write_count; i++)
        run_replace_byte(&work->run, work->writes[i].address, (uint8_t)work->writes[i].byte);
}

static run_ending skip(performance *work, const cue *given)
{
    run_state *const now = &work->result->end, loaded = given->loaded;
    for (unsigned word = 0; word < WORD_COUNT; word++)
        if (given->loads >> word & 1)
            *run_word(now, word) = *run_word(&loaded, word);
    work->sti = given->to == now->state.rip ? work->sti : 0;
    now->state.rip = given->to;
    run_write_machine(now);
    write_bytes(work, given);
    return RUN_UNDER_WAY;
}

/* The page is taken away for one try of the instruction, and the fault names the address. IRETQ's names any
 * of its five words. */
static bool touches_watched(const performance *work)
{
    const uint64_t watch = work->run.request->watch, rip = work->result->end.state.rip;
    const uint64_t rsp = work->result->end.state.general[GUEST_RSP];
    const bool is_iretq = run_byte(&work->run, rip) == 0x48 && run_byte(&work->run, rip + 1) == 0xcf;
    if ((watch ^ rip) < GUEST_PAGE)
        return false;
    guest_state from = work->result->end.state;
    from.rflags |= RFLAGS_TF;
    run_toggle_rights(&work->run, watch, PAGE_PRESENT);
    const guest_trap *const trap = guest_launch(&from);
    run_toggle_rights(&work->run, watch, PAGE_PRESENT);
    write_dr6(0);
    if (trap->vector != VECTOR_PAGE || trap->frame.rip != rip)
        return false;
    return is_iretq ? watch - rsp < sizeof(guest_frame) && read_cr2() - rsp < sizeof(guest_frame)
                    : read_cr2() == watch;
}

static run_ending act(performance *work, const cue *given, cue_result *seen)
{
    guest_state *const now = &work->result->end.state;
    switch (given->action) {
    case CUE_SKIP:
        return skip(work, given);
    case CUE_DELIVER:
        work->sti = 0;
        seen->happened = event_deliver(&work->run, given, now, &seen->frame);
        return seen->happened ? RUN_UNDER_WAY : RUN_UNDELIVERED;
    case CUE_RETURN:
        seen->happened = event_return(&work->run, now, &seen->frame);
        break;
    case CUE_INTERRUPT:
        seen->happened = event_interrupt(&work->run, now, work->sti, given->to, &seen->frame);
        if (seen->happened)
            write_bytes(work, given);
        break;
    case CUE_ACCESS:
        seen->happened = touches_watched(work);
        break;
    default:
        return RUN_UNDER_WAY;
    }
    return seen->happened ? RUN_UNDER_WAY : RUN_REACHED_EXIT;
}

static run_ending follow_cue(performance *work, const cue *given, experiment_result *result)
{
    run_ending ending = run_to_cue(work, given);
    if (ending != RUN_UNDER_WAY)
        return ending;
    cue_result *const seen = &result->cues[result->cues_met++];
    run_read_machine(&work->run, &work->result->end);
    seen->before = work->result->end;
    seen->verws = work->verws;
    ending = act(work, given, seen);
    run_read_machine(&work->run, &work->result->end);
    seen->after = work->result->end;
    work->writes += given->write_count;
    return ending;
}

static run_ending perform(performance *work, const cue *cues, uint64_t count, experiment_result *result)
{
    run_ending ending = run_load(&work->run, work->result) ? RUN_UNDER_WAY : RUN_UNMAPPABLE;
    for (uint64_t i = 0; i < count && ending == RUN_UNDER_WAY; i++)
        ending = follow_cue(work, &cues[i], result);
    for (uint64_t i = 0; i < count; i++)
        event_forget(&cues[i].event);
    return ending == RUN_UNDER_WAY ? RUN_REACHED_EXIT : ending;
}

void guest_main(const void *input, size_t input_size, void *output)
{
    probes_prepare();
    const uint64_t boot_tables = read_cr3();
    const bool has_pcid = run_enable_features();
    const char *const end = (const char *)input + input_size;
    experiment_result *result = output;
    for (const experiment_request *request = input; (const char *)request < end; result++) {
        const cue *const cues = (const cue *)(request + 1);
        const cue_write *const writes = (const cue_write *)(cues + request->cue_count);
        const run_page *const pages = (const run_page *)(writes + request->write_count);
        performance work = {{&request->run, pages, has_pcid}, &result->run, .writes = writes};
        result->cues_met = 0;
        result->run.ending = perform(&work, cues, request->cue_count, result);
        write_cr3(boot_tables);
        request = (const experiment_request *)(pages + request->run.page_count);
    }
}
