#include "check/proof/premises.h"

#include "check/segment/formula.h"
#include "exec/memory/home.h"
#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"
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

/* fixed-code. A direct store among code makes its word a variable, and is caught if that word is run. */
void premises_watch_store(segment *seg, state *now, const event *store)
{
    term address = store->value[0];
    const unsigned size = store->value[1]->width / 8;
    const image_section *section =
        term_is_constant(address) ? image_section_at(seg->target->kernel, address->value) : NULL;
    if (section && ((section->constant && !section->executable) ||
                    memory_is_constant(seg->space, address, size) || overlaps_code(seg, store)))
        belie(seg, now, NULL, "this writes to the image's code or constants");
}

/* kernel-state: the next entry swaps this base in. A missing SWAPGS is user-gs's to report. */
static void watch_other_gs(segment *seg, const state *now)
{
    const bool swaps_yet = seg->explored.at->decoded->eret == ERETU;
    term other = now->word[swaps_yet ? CPU_GS_BASE : CPU_OTHER_GS_BASE];
    term spoilt = term_or(taint_when(seg->space->sources, other, segment_doubtful_taints(seg)),
                          segment_is(other, segment_word(seg, 0)));
    spoilt = term_and(spoilt, term_not(segment_is(other, seg->kernel_gs)));
    belie(seg, now,
          term_and(spoilt, segment_is(now->word[swaps_yet ? CPU_OTHER_GS_BASE : CPU_GS_BASE], seg->user_gs)),
          "the next entry would swap in a GS base that is not the kernel's, which belies `kernel-state`");
}

/* no-exceptions. The faults of a return to user mode are no-kernel-fault's to report. */
static void watch_fred(segment *seg, state *now, const instruction *decoded)
{
    if (decoded->mnemonic == ZYDIS_MNEMONIC_SWAPGS)
        path_end(&seg->explored, now, seg->fred, END_INCOMPLETE,
                 "SWAPGS is undefined while FRED is on; if this path tells the modes apart, say how with "
                 "`fred` under [machine]");
    else if (decoded->eret && seg->entry->from_kernel)
        path_end(&seg->explored, now, decoded->eret == ERETU ? NULL : term_not(seg->fred), END_INCOMPLETE,
                 "this return to kernel mode faults: FRED's is ERETS, and needs FRED to be on");
}

void premises_watch_arrival(segment *seg, state *now)
{
    const instruction *decoded = seg->explored.at->decoded;
    const uint64_t writer = seg->mode == SEGMENT_PROBE
                                ? 0
                                : store_index_find(seg->target->stores, decoded->address, decoded->length);
    if (writer)
        belie(seg, now, NULL,
              arena_printf(seg->pool, "%s writes to this code, which belies `fixed-code`",
                           target_locate(seg->target, seg->pool, writer)));
    if (seg->fred)
        watch_fred(seg, now, decoded);
    if (decoded->flow != FLOW_EXIT || seg->entry->from_kernel)
        return;
    if (seg->entry->meddler)
        belie(seg, now, NULL,
              arena_printf(seg->pool,
                           "%s changes GS, a selector or the flags before it calls %s, and was not followed; "
                           "name it as the entry",
                           target_locate(seg->target, seg->pool, seg->entry->meddler), seg->entry->name));
    if (seg->target->belied)
        belie(seg, now, NULL, seg->target->belied);
    if (seg->swaps_gs)
        watch_other_gs(seg, now);
    if (decoded->exit != EXIT_IRETQ || decoded->eret)
        belie(seg, now, term_not(term_is(now->word[GHOST_KERNEL_SELECTORS], 0)),
              "a data segment register holds a selector of ring 0, which IRETQ would make null; this belies "
              "`data-selectors`");
}

/* An interrupt is taken to write only below RSP. One whose gate names the IST begins at its top again. */
void premises_watch_interrupt(segment *seg, const state *now)
{
    const unsigned ist = entry_ist(seg->entry);
    const region *own = seg->initial->stacks[0].pointer.where;
    if (!ist || !(regions_related(now->stacks[0].pointer.where, own) ||
                  (now->frame_base && regions_related(place_of(seg->space, now->frame_base).where, own))))
        return;
    /* A summarised callee keeps its caller's stack, and so has not let one in. */
    term is_enabled = term_is(now->word[CPU_IF], 1);
    EACH(call, seg->summaries) {
        EACH(output, call->outputs) {
            if (g_str_equal((*output)->name, "interrupts"))
                is_enabled = term_substitute(is_enabled, *output, term_like(*output, 0));
        }
    }
    EACH(each, seg->target->tables.gates) {
        if (each->vector >= FIRST_INTERRUPT && each->through.ist == ist) {
            belie(seg, now, is_enabled,
                  arena_printf(seg->pool,
                               "interrupts may be on while IST %u is in use, and one of vector %u would "
                               "begin at its top again",
                               ist, (unsigned)each->vector));
            return;
        }
    }
}

/* resumes: a run-to-user function is proved from a machine on which the user's part is as the entry found it.
 */
void premises_watch_handover(segment *seg, const state *now)
{
    term rsp = now->word[FIELD_RSP];
    if (seg->entry->address >> 63 && term_is_constant(rsp) && !(rsp->value >> 63))
        belie(seg, now, NULL, "this handler's stack is in the lower half, which belies `regions`");
    if (!seg->entry->feeds_resumer)
        return;
    term base = now->word[seg->swaps_gs ? CPU_OTHER_GS_BASE : CPU_GS_BASE];
    belie(seg, now, term_not(term_or(segment_is(base, seg->user_gs), term_equal(base, seg->user_gs))),
          "the user's GS base is not where the function that resumes this frame expects it");
    belie(seg, now, term_not(term_is(now->word[GHOST_KERNEL_SELECTORS], 0)),
          "a data segment register holds a selector of ring 0, and the function that resumes this frame may "
          "leave it "
          "so; this belies `data-selectors`");
}

void premises_watch_resumer(segment *seg, state *now, const stated_resumer *reached)
{
    const uint64_t clear = FLAG_MASK(FLAG_TF) | FLAG_MASK(FLAG_NT) | FLAG_MASK(FLAG_DF) |
                           (reached->has_interrupts_off ? FLAG_MASK(FLAG_IF) : 0);
    premises_watch_handover(seg, now);
    belie(seg, now, term_not(term_is(term_with(OP_AND, step_rflags(now->word), clear), 0)),
          "this run-to-user function is taken to find TF, NT and DF clear, and IF under `interrupts = off`; "
          "one may be set here");
    if (seg->swaps_gs)
        belie(seg, now, term_not(segment_is(now->word[CPU_GS_BASE], seg->kernel_gs)),
              "this run-to-user function is reached without the kernel's GS base");
}

static term is_entry(const segment *seg, term address, choice via)
{
    term any = segment_truth(seg, false);
    EACH(entry, seg->target->entries)
        any = entry->rule.via == via ? term_or(any, term_is(address, entry->address)) : any;
    return any;
}

/* msrs. EFER has no value that is known to be right, and SYSENTER_ESP any that the user does not choose. */
static void watch_msr(segment *seg, const state *now, term index, term value)
{
    const check_target *target = seg->target;
    const struct {
        uint32_t index;
        const char *name;
        term is_right;
    } watched[] = {
        {MSR_EFER, "EFER", segment_truth(seg, false)},
        {MSR_FRED_CONFIG, "FRED_CONFIG", segment_truth(seg, !target->has_fred)},
        {MSR_STAR, "STAR", term_is(term_extract(value, 32, 32), target->facts.star >> 32)},
        {MSR_FMASK, "FMASK", term_is(term_resize(value, 32), target->fmask)},
        {MSR_LSTAR, "LSTAR", is_entry(seg, value, VIA_SYSCALL)},
        {MSR_CSTAR, "CSTAR", is_entry(seg, value, VIA_SYSCALL32)},
        {MSR_SYSENTER_CS, "SYSENTER_CS", term_is(term_resize(value, 16), target->facts.sysenter_cs)},
        {MSR_SYSENTER_EIP, "SYSENTER_EIP", is_entry(seg, value, VIA_SYSENTER)},
        {MSR_SYSENTER_ESP, "SYSENTER_ESP",
         term_not(taint_when(seg->space->sources, value, segment_doubtful_taints(seg)))},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++) {
        term changes = term_and(term_is(index, watched[i].index), term_not(watched[i].is_right));
        if (!term_is_false(changes))
            belie(seg, now, changes,
                  arena_printf(seg->pool, "this may change %s, which the proof takes as fixed",
                               watched[i].name));
    }
}

/* A selector that was saved from the user, or that is not known, is as `data-selectors` says. */
static term is_kernel_selector(const segment *seg, const state *now, term selector)
{
    if (selector->op == OP_ITE)
        return term_ite(selector->operand[0], is_kernel_selector(seg, now, selector->operand[1]),
                        is_kernel_selector(seg, now, selector->operand[2]));
    selector = term_resize(selector, 16);
    term was_kernels = g_hash_table_lookup(seg->selectors_read, selector);
    if (!term_is_constant(selector))
        return was_kernels ? was_kernels
                           : segment_truth(seg, selector == term_resize(now->word[CPU_SS], 16) ||
                                                    seg->entry->cut_layout);
    const uint64_t user_data = returns_user_ss(&seg->cpu, EXIT_SYSRETQ)->value;
    return segment_truth(seg, selector->value > 3 && (selector->value & 3) != 3 &&
                                  (selector->value | 3) != user_data);
}

/* Its bit of GHOST_KERNEL_SELECTORS; 0 for any other operand. */
static unsigned data_segment_bit(const instruction_operand *operand)
{
    static const ZydisRegister DATA[] = {ZYDIS_REGISTER_DS, ZYDIS_REGISTER_ES, ZYDIS_REGISTER_FS,
                                         ZYDIS_REGISTER_GS};
    for (unsigned i = 0; i < G_N_ELEMENTS(DATA); i++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg == DATA[i])
            return 1U << i;
    }
    return 0;
}

static term is_set_by_code(term value, unsigned bit)
{
    if (value->op == OP_ITE)
        return term_ite(value->operand[0], is_set_by_code(value->operand[1], bit),
                        is_set_by_code(value->operand[2], bit));
    return term_truth(value->store, value->ones >> bit & 1);
}

/* no-exceptions: without PCIDs, the bit that asks to keep the TLB is reserved. */
static void watch_cr3(segment *seg, const state *now, term value)
{
    term keeps_tlb = seg->entry->cut_layout ? term_bit(value, 63) : is_set_by_code(value, 63);
    term has_pcids = term_is(seg->pcids, 1);
    if (seg->target->lacks_pcids ||
        (!term_is_false(keeps_tlb) && !term_may_meet(term_and(now->path, keeps_tlb), has_pcids)))
        belie(seg, now, term_and(keeps_tlb, term_not(has_pcids)),
              "this sets bit 63 of CR3 while PCIDs are off, which faults and belies `no-exceptions`");
}

/* What an operand holds: a register of `cpu`, or else the word that was just loaded or stored. */
static term operand_value(const segment *seg, const instruction_operand *operand, const term *cpu)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return cpu[instruction_register(operand->reg)];
    const event *access = &seg->explored.log.at[seg->explored.log.count - 1];
    while (access->kind != EVENT_LOAD && access->kind != EVENT_STORE)
        access--;
    return access->value[1];
}

/* kernel-state: a gate that reads the GS base may tell whose it is by its sign. */
static void relate_gs_bases(segment *seg, state *now)
{
    const check_target *target = seg->target;
    const formula *stated = target->rules->machine.fsgsbase;
    term is_free =
        stated
            ? formula_holds(seg, NULL, stated, now, NULL)
            : segment_truth(seg, (target->tables.cr4_set | target->tables.cr4_unknown) >> CR4_FSGSBASE & 1);
    /* The sign follows from the bound. Spelt out, it lets the gate's own test of it fold. */
    term is_low = term_and(term_below(seg->user_gs, segment_word(seg, UINT64_C(1) << 56)),
                           term_not(term_bit(seg->user_gs, 63)));
    if (!seg->swaps_gs || !is_free)
        return;
    segment_assume(seg,
                   term_and(term_or(is_free, is_low), seg->entry->address >> 63 ? term_bit(seg->kernel_gs, 63)
                                                                                : segment_truth(seg, true)));
    if (!stated && !(target->tables.cr4_set >> CR4_FSGSBASE & 1))
        seg->certain = term_and(seg->certain, is_low);
}

/* Code that reads its GS base may count on the one that its set-up loads. */
static void doubt_other_bases(segment *seg)
{
    const address_list bases = seg->target->gs_bases;
    term is_other = segment_truth(seg, bases.count && seg->swaps_gs && !seg->target->is_large);
    EACH(base, bases)
        is_other = term_and(is_other, term_not(term_is(seg->kernel_gs, *base)));
    space_note_slack(
        seg->space, is_other,
        "this goes wrong if some CPU has another GS base than the constant that set-up is seen to load");
}

/* True if an instruction close by has stored through the pointer. */
static bool is_walking(const segment *seg, place pointer)
{
    enum { NEAR = 64 };
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_STORE &&
            each->at->address - seg->explored.at->address + NEAR <= UINT64_C(2) * NEAR &&
            regions_related(place_of(seg->space, each->value[0]).where, pointer.where))
            return true;
    }
    return false;
}

static bool branches_inclusively(const vertex *next)
{
    const ZydisMnemonic name = next->decoded ? next->decoded->mnemonic : ZYDIS_MNEMONIC_INVALID;
    return name == ZYDIS_MNEMONIC_JBE || name == ZYDIS_MNEMONIC_JNBE || name == ZYDIS_MNEMONIC_JLE ||
           name == ZYDIS_MNEMONIC_JNLE;
}

/* regions: a pointer from memory that a loop walks up to a live word of the stack is into that stack. */
static void watch_comparison(segment *seg, const state *now, const instruction *decoded)
{
    const place top = now->stacks[now->stack_count - 1].pointer;
    for (unsigned first = 0; first < 2; first++) {
        const instruction_operand *walker = &decoded->operands[first], *bound = &decoded->operands[!first];
        if (walker->type != ZYDIS_OPERAND_TYPE_REGISTER || bound->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ||
            bound->size != 64)
            continue;
        place end = place_of(seg->space, operand_value(seg, bound, now->word));
        end.where = home_is_reloaded(seg->space, end.where, top.where) ? top.where : end.where;
        const int64_t least = branches_inclusively(seg->explored.at->successors[0]) ? 0 : 1;
        if (end.where != top.where || !places_apart_by(end, top, least, LARGEST_FRAME))
            continue;
        const place pointer = place_of(seg->space, now->word[instruction_register(walker->reg)]);
        if (!regions_related(pointer.where, top.where) && is_walking(seg, pointer))
            belie(seg, now, NULL,
                  "this loop stores through a pointer up to a word of the stack that is in use, which "
                  "belies `regions`");
    }
}

void premises_watch_step(segment *seg, state *now, const term *before)
{
    const instruction *decoded = seg->explored.at->decoded;
    const instruction_operand *to, *from;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_CMP && now->frame_base && !seg->entry->is_coarse)
        watch_comparison(seg, now, decoded);
    if (decoded->mnemonic == ZYDIS_MNEMONIC_WRMSR)
        watch_msr(seg, now, term_resize(before[FIELD_RCX], 32),
                  term_concat(term_resize(before[FIELD_RDX], 32), term_resize(before[FIELD_RAX], 32)));
    const bool reads_base = decoded->mnemonic == ZYDIS_MNEMONIC_RDMSR &&
                            term_is_true(term_is(term_resize(before[FIELD_RCX], 32), MSR_GS_BASE));
    if (reads_base && seg->entry->rule.via == VIA_INTERRUPT)
        relate_gs_bases(seg, now);
    if (reads_base)
        doubt_other_bases(seg);
    if (before[CPU_GS_BASE] == seg->kernel_gs && !seg->entry->from_kernel &&
        term_is_constant(now->word[CPU_GS_BASE]) && now->word[CPU_GS_BASE]->value &&
        list_has(seg->target->gs_bases, now->word[CPU_GS_BASE]->value))
        space_note_slack(
            seg->space, now->path,
            "this goes wrong unless the constant GS base that the entry loads is the one that it had");
    if (g_str_has_prefix(ZydisMnemonicGetString(decoded->mnemonic), "xsave"))
        seg->implicit |= IMPLICIT_XSAVE;
    if (!instruction_moves(decoded, &to, &from))
        return;
    if (to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->reg == ZYDIS_REGISTER_GS && seg->target->has_flat_gs) {
        now->word[CPU_GS_BASE] = seg->user_gs;
        seg->implicit |= IMPLICIT_FLAT_GS;
    }
    term *held = &now->word[GHOST_KERNEL_SELECTORS];
    if (data_segment_bit(from)) {
        g_hash_table_insert(seg->selectors_read, (void *)term_resize(operand_value(seg, to, now->word), 16),
                            (void *)term_not(term_is(term_with(OP_AND, *held, data_segment_bit(from)), 0)));
    } else if (data_segment_bit(to)) {
        *held = term_ite(is_kernel_selector(seg, now, operand_value(seg, from, before)),
                         term_with(OP_OR, *held, data_segment_bit(to)),
                         term_with(OP_AND, *held, ~data_segment_bit(to)));
    } else if (to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->reg == ZYDIS_REGISTER_CR3) {
        watch_cr3(seg, now, operand_value(seg, from, before));
    } else if (from->type == ZYDIS_OPERAND_TYPE_REGISTER && from->reg == ZYDIS_REGISTER_CR4) {
        term *read = &now->word[instruction_register(to->reg)];
        *read = term_concat(term_extract(*read, CR4_PCIDE + 1, 63 - CR4_PCIDE),
                            term_concat(seg->pcids, term_resize(*read, CR4_PCIDE)));
        if (seg->fred && seg->target->has_fred)
            segment_assume(seg, term_implies(now->path, term_equal(term_bit(*read, CR4_FRED), seg->fred)));
    }
}
