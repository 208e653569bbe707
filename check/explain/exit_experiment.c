#include "check/explain/exit_experiment.h"

#include "check/explain/script.h"
#include "check/explain/staging.h"

typedef struct {
    arena *pool;
    segment *seg;
    const violation *broken;
    model *values;
    const event *hazard; /* or NULL */
    const walk *taken;
    unsigned last; /* the index of its last stride */
    script *out;
} plan;

static const event *hazard_of(const violation *broken, model *values)
{
    SEGMENT_EACH(each, broken->seg) {
        if (event_is_note(each, NOTE_HAZARD) && each->text == broken->finding && each->at == broken->at &&
            model_value(values, each->path))
            return each;
    }
    return NULL;
}

/* The walk begins after the last summarised call before the fault. */
static bool stage(plan *work, const char *shows, const event *until, bool wants_interrupts)
{
    segment *seg = work->seg;
    const event *from = walk_last_call(seg, work->hazard ? work->hazard : until, work->values);
    term_list wanted = {0};
    staging_want_machine(&wanted, seg, seg, work->values);
    if (wants_interrupts && from)
        staging_want(&wanted, from->snapshot->word[CPU_IF], 1);
    staging_want_entry(&wanted, seg);
    const walk *found = walk_under(work->pool, seg, from, until, work->values);
    term condition = found ? term_and(term_and(work->broken->when, seg->facts), found->whole.path) : NULL;
    work->taken =
        found ? staging_walk(work->pool, seg, from, until, condition, wanted, 0, &work->values) : NULL;
    if (!work->taken)
        return false;
    work->last = work->taken->strides.count - 1;
    work->out = script_new(work->pool, shows, work->taken->strides.at[0].at->address,
                           work->taken->start->word, work->values);
    script_enter(work->out, work->taken, work->values);
    return true;
}

static void follow(const plan *work, unsigned first, unsigned end)
{
    script_follow(work->out, work->taken, first, end, work->values);
}

static node *cue_at(const plan *work, const char *action, unsigned index)
{
    return script_cue(work->out, action, work->taken->strides.at[index].at->address);
}

/* The register is wrong if it is found as the last switch left it, which the model knows for the user's. */
static void name_word(const plan *work)
{
    const char *word = work->broken->word;
    const cpu_register which = g_str_equal(word, "rsp")   ? (cpu_register)FIELD_RSP
                               : g_str_equal(word, "cr3") ? CPU_CR3
                                                          : CPU_GS_BASE;
    node *element = script_element(work->out);
    node_set(element, "word", word);
    node_set_hex(element, "users",
                 model_value(work->values, work->taken->strides.at[work->last].latest->word[which]));
    if (which == CPU_GS_BASE)
        node_set_hex(element, "sound", model_value(work->values, work->seg->kernel_gs));
}

/* STI holds an interrupt back over a call, so that it comes at the callee's first instruction. */
static bool interrupt_callee(const plan *work, const stride *call, node *cue)
{
    const instruction *decoded = call->at->decoded;
    const bool is_loaded = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY && call->accesses.count;
    if (decoded->flow != FLOW_CALL || !model_value(work->values, call->latest->word[CPU_IF]) ||
        !(decoded->is_direct || is_loaded))
        return false;
    EACH(each, call->accesses)
        script_access(work->out, each, work->values);
    node_set_hex(cue, "to",
                 is_loaded ? model_value(work->values, call->accesses.at[0].value) : decoded->target);
    return true;
}

static void show_window(plan *work)
{
    if (!stage(work, "window", work->hazard, false))
        return;
    const stride *last = &work->taken->strides.at[work->last];
    name_word(work);
    follow(work, 0, work->last);
    node *cue = cue_at(work, "interrupt", work->last);
    if (!last->is_interruptible && !interrupt_callee(work, last, cue))
        script_refuse(work->out, "an interrupt could come only inside a callee, and no callee is run");
}

/* A hazard is noted right after its access. */
static void watch_access(const plan *work, unsigned index)
{
    const event *access = work->hazard;
    while (access->kind == EVENT_NOTE)
        access--;
    if (access->kind != EVENT_LOAD && access->kind != EVENT_STORE) {
        script_refuse(work->out, "the access is none of an instruction's");
        return;
    }
    const uint64_t address = model_value(work->values, access->value[0]);
    node_set_hex(script_element(work->out), "watch", address);
    if (!script_peek(work->out, address, 1, &(uint64_t){0}))
        script_load(work->out, address, model_value(work->values, access->value[1]), 1);
    cue_at(work, "access", index);
}

static void show_use_of_gs(plan *work)
{
    const instruction *decoded = work->hazard->at->decoded;
    const bool is_call = decoded && (decoded->flow == FLOW_CALL || decoded->flow == FLOW_JUMP);
    if (!stage(work, is_call ? "state" : "access", work->hazard, false))
        return;
    /* Under the kernel's base, the address was made from a copy of the user's. */
    if (is_call || model_value(work->values, work->taken->strides.at[work->last].latest->word[CPU_GS_BASE]) !=
                       model_value(work->values, work->seg->kernel_gs))
        name_word(work);
    else
        node_set_hex(script_element(work->out), "users", model_value(work->values, work->seg->user_gs));
    follow(work, 0, work->last);
    if (is_call)
        cue_at(work, "stop", work->last);
    else
        watch_access(work, work->last);
}

/* Runs to the last instruction before which an interrupt can come, and offers one. Gives the index reached.
 */
static unsigned interrupt_last(const plan *work, node **cue)
{
    for (unsigned i = work->last + 1; i-- > 0;) {
        if (work->taken->strides.at[i].is_interruptible) {
            follow(work, 0, i);
            *cue = cue_at(work, "interrupt", i);
            return i;
        }
    }
    return 0;
}

static bool has_verw(const walk *taken)
{
    EACH(each, taken->strides) {
        if (each->at->decoded->mnemonic == ZYDIS_MNEMONIC_VERW &&
            each->at->decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return true;
    }
    return false;
}

static void show_uncleared(plan *work)
{
    const event *end = work->broken->until;
    if (!stage(work, "uncleared", end, !work->hazard))
        return;
    unsigned reached = 0;
    if (work->hazard) {
        reached = walk_index(work->taken, work->hazard);
        follow(work, 0, reached);
        watch_access(work, reached);
    } else if (has_verw(work->taken)) {
        node *cue = NULL;
        reached = interrupt_last(work, &cue);
        if (!cue)
            script_refuse(work->out, "VERW runs on this path, and no interrupt can come after it");
    }
    follow(work, reached, work->last);
    cue_at(work, "stop", work->last);
}

/* What the next load from that stride on is predicted to find in the byte. */
static bool next_load(const plan *work, unsigned first, uint64_t address, uint64_t *byte)
{
    for (unsigned i = first; i < work->last; i++) {
        EACH(each, work->taken->strides.at[i].accesses) {
            const uint64_t offset = address - model_value(work->values, each->address);
            if (offset < each->value->width / 8 && !each->is_store) {
                *byte = model_value(work->values, each->value) >> offset * 8 & 0xff;
                return true;
            }
        }
    }
    return false;
}

/* The last interrupt that can come sets the flag. With none, it is set from the start, unless the code sets
 * it. */
static void set_work_flag(const plan *work, uint64_t address, uint64_t bit)
{
    node *cue = NULL;
    const unsigned reached = interrupt_last(work, &cue);
    uint64_t byte = 0;
    if (cue && !script_peek(work->out, address, 1, &byte))
        script_load(work->out, address, 0, 1);
    if (cue)
        script_let_write(work->out, cue);
    if (!next_load(work, reached, address, &byte))
        byte |= bit;
    script_load(work->out, address, byte, 1);
    follow(work, reached, work->last);
    if (!script_peek(work->out, address, 1, &byte) || !(byte & bit))
        script_refuse(work->out, "the flag that may be set is not so on this path");
}

static void show_pending_work(plan *work)
{
    const event *end = work->broken->until;
    if (!work->seg->work_flags || !stage(work, "work", end, true))
        return;
    const uint64_t flags = model_value(work->values, work->seg->work_flags);
    const uint64_t pending =
        model_value(work->values, end->snapshot->word[GHOST_UNSEEN_WORK]) & work->seg->work_mask;
    const unsigned bit = pending ? (unsigned)__builtin_ctzll(pending) : 0;
    node_set_hex(script_element(work->out), "watch", flags);
    node_set_hex(script_element(work->out), "flags", pending & -pending);
    set_work_flag(work, flags + bit / 8, 1U << bit % 8);
    for (unsigned i = 0; i < 8; i++) {
        if (!script_peek(work->out, flags + i, 1, &(uint64_t){0}))
            script_load(work->out, flags + i, 0, 1);
    }
    cue_at(work, "stop", work->last);
}

void exit_experiment_record(node *example, obligation which, const violation *broken, model *values)
{
    const event *noted = hazard_of(broken, values);
    void (*show)(plan *) = which == OBLIGATION_NO_IRQ_WINDOW && noted ? show_window
                           : which == OBLIGATION_USER_GS && noted     ? show_use_of_gs
                           : which == OBLIGATION_BUFFERS_CLEARED      ? show_uncleared
                           : which == OBLIGATION_NO_PENDING_WORK      ? show_pending_work
                                                                      : NULL;
    if (!show || broken->seg->entry->is_fred || broken->seg->target->options->is_brief)
        return;
    g_autoptr(arena) pool = arena_new();
    plan work = {pool, broken->seg, broken, model_copy(values), .hazard = noted};
    show(&work);
    if (work.out)
        script_finish(work.out, example);
    else
        node_set(example, "no-experiment",
                 "the fault lies at a jump to a callee, or on a pass of a loop that goes round again");
    model_free(work.values);
}
