#include "check/proof/summary.h"

#include "check/obligations/violation.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/home.h"
#include "exec/memory/memory.h"

static term output(segment *seg, unsigned width, const char *name, taint source)
{
    summary *latest = &seg->summaries.at[seg->summaries.count - 1];
    return *list_add(seg->pool, &latest->outputs, segment_variable(seg, width, name, source));
}

/* A result is the user's to have, unless the callee's code always returns a kernel address. */
static bool returns_address(segment *seg, const state *now, result_effect result)
{
    if (result.kind == RESULT_REGISTER)
        return space_is_pointer(seg->space, now->word[result.number]);
    if (result.kind != RESULT_WORD && result.kind != RESULT_PER_CPU_WORD)
        return result.kind == RESULT_ADDRESS;
    term base = result.kind == RESULT_WORD ? segment_word(seg, 0) : now->word[CPU_GS_BASE];
    return home_holds_pointer(seg->space, place_of(seg->space, term_with(OP_ADD, base, result.number)));
}

bool rule_gives_any_frame(const call_rule *stated)
{
    return stated->result && g_str_equal(stated->result->setting->value, "any_frame");
}

/* The given frame, rewritten, stands for another thread's. That may be of the other ring, so nothing that
 * outlasts the call may tell of this one. */
static void return_frame(segment *seg, state *now, term given)
{
    term switches = term_bit(output(seg, 1, "switches", TAINT_KERNEL), 0);
    for (field each = 0; each < FIELD_RIP; each++) {
        if (each != FIELD_RSP && each != FIELD_RAX)
            now->word[each] = term_ite(switches, output(seg, 64, "scratch", TAINT_KERNEL), now->word[each]);
    }
    now->word[FIELD_RAX] = given;
    space_note_slack(seg->space, switches,
                     "this goes wrong if the handler returns another thread's frame, for which the registers "
                     "that outlast the call are wrong: go by the frame that is returned. Only if the handler "
                     "never switches threads, say `result = rdi` under [call NAME]");
}

static bool returns_frame(const segment *seg, const state *now, const call_rule *stated)
{
    return seg->plan.returns_frame && !(stated->keeps & (KEEPS_FRAME | KEEPS_MEMORY)) && now->frame_base &&
           layout_argument(seg, now) == now->word[FIELD_RDI];
}

/* A compiler that has seen the callee keeps values in the registers that it does not write. Entry code must
 * not. */
static void clobber_registers(segment *seg, state *now, const call_rule *stated,
                              const callee_effects *effects)
{
    term result = stated->result && !rule_gives_any_frame(stated)
                      ? formula_value(seg, NULL, stated->result, now, NULL)
                      : NULL;
    const bool is_compiled = seg->explored.calls || seg->mode == SEGMENT_PROBE;
    const field_set clobbered =
        (effects->written | (is_compiled ? 0 : CALLER_SAVED)) & ~(field_set)stated->keeps;
    const taint of_result = returns_address(seg, now, effects->result) ? TAINT_KERNEL : TAINT_RESULT;
    term given = effects->result.kind == RESULT_REGISTER ? now->word[effects->result.number] : NULL;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (clobbered & FIELD_BIT(each))
            now->word[each] = each == FIELD_RAX ? output(seg, 64, "result", of_result)
                                                : output(seg, 64, "scratch", TAINT_KERNEL);
    }
    if (given && clobbered & FIELD_BIT(FIELD_RAX))
        space_inherit(seg->space, now->word[FIELD_RAX], given);
    if (result)
        now->word[FIELD_RAX] = result;
    for (cpu_register each = CPU_CF; each <= CPU_OF; each++)
        now->word[each] = output(seg, 1, "flag", TAINT_KERNEL);
    if (seg->cpu.facts.any_cached_ss) /* A task switch may bring the null SS of an interrupt. */
        now->word[CPU_SS] = term_resize(segment_variable(seg, 16, "kernel_ss", TAINT_MACHINE), 64);
}

static bool is_ever_stored(const segment *seg, term address)
{
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_STORE && each->value[0] == address)
            return true;
    }
    return false;
}

/* A slot that the entry leaves empty, as for the result, is the handler's to fill even in an untouched frame.
 */
static void fill_empty_slots(segment *seg, state *now)
{
    const char *name = !now->layout->inferred      ? "frame_word"
                       : layout_argument(seg, now) ? EMPTY_SLOT
                                                   : STALE_SLOT;
    for (int64_t offset = 0; offset < (int64_t)now->layout->size; offset += 8) {
        const field saved = layout_field_at(now->layout, offset);
        term address = layout_address(now, offset), held = layout_word(seg, now, offset);
        if ((saved == FIELD_RAX || saved == FIELD_COUNT) && held->op == OP_VARIABLE &&
            held->tags == TAINT_KERNEL && !is_ever_stored(seg, address))
            memory_store(seg->space, now, address, segment_variable(seg, 64, name, TAINT_FRAME));
    }
}

/* The caller's own stack outlasts a call, but for the words that the callee is seen to write. One that it is
 * given a pointer to is one more result. */
static void clobber_locals(segment *seg, state *now, field pointer, uint64_t words)
{
    for (uint64_t word = 0; word < 64 && words >> word; word++) {
        term address = term_with(OP_ADD, now->word[pointer], word * 8);
        int64_t offset;
        if (words >> word & 1 && memory_is_on_stack(seg->space, now, address) &&
            !layout_holds(seg, now, address, &offset))
            memory_store(seg->space, now, address,
                         output(seg, 64, "local", pointer == FIELD_RSP ? TAINT_KERNEL : TAINT_RESULT));
    }
}

static void clobber_memory(segment *seg, state *now, const call_rule *stated, const callee_effects *effects)
{
    if (!(stated->keeps & KEEPS_MEMORY))
        layout_havoc_around(seg, now);
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        clobber_locals(seg, now, i, effects->words_at[i]);
    if (!now->frame_base || stated->keeps & KEEPS_FRAME)
        return;
    if (seg->mode == SEGMENT_ANY_FRAME)
        layout_rewrite(seg, now);
    else if (seg->mode == SEGMENT_UNTOUCHED)
        fill_empty_slots(seg, now);
}

static term interrupts_after(segment *seg, term before, const call_rule *stated, interrupt_effect effect)
{
    if (stated->interrupts == INTERRUPTS_OFF || effect == IF_OFF)
        return term_like(before, 0);
    if (effect == IF_KEPT || (effect == IF_AT_MOST && before->zeros))
        return before;
    term any = output(seg, 1, "interrupts", TAINT_KERNEL);
    return effect == IF_AT_MOST ? term_binary(OP_AND, before, any) : any;
}

void summary_apply(segment *seg, state *now, const call_rule *stated, callee_effects effects)
{
    const bool is_vouched_for = stated->interrupts || seg->target->rules->machine.enter_by_name == CHOICE_YES;
    if (effects.enables_interrupts || !state_interrupts_off(now))
        obligations_step(seg, now,
                         (transition){AT_INTERRUPT, .enabled = effects.enables_interrupts
                                                                   ? segment_truth(seg, true)
                                                                   : NULL});
    obligations_step(seg, now, (transition){AT_SUMMARY, .stores = effects.stores && !is_vouched_for});
    clobber_memory(seg, now, stated, &effects);
    term given = returns_frame(seg, now, stated) ? now->word[FIELD_RDI] : NULL;
    clobber_registers(seg, now, stated, &effects);
    if (given)
        return_frame(seg, now, given);
    if (given && !stated->result)
        seg->implicit |= IMPLICIT_RETURNED_FRAME;
    now->word[CPU_IF] = interrupts_after(seg, now->word[CPU_IF], stated, effects.interrupts);
    if (effects.flags_raised)
        step_set_rflags(now->word, term_binary(OP_OR, step_rflags(now->word),
                                               term_with(OP_AND, output(seg, 64, "flags", TAINT_KERNEL),
                                                         effects.flags_raised)));
    now->word[GHOST_KERNEL_CR3] = now->word[CPU_CR3];
}
