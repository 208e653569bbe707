#include "check/proof/interrupted.h"

#include "check/segment/frame_layout.h"
#include "exec/flow/scan.h"
#include "exec/memory/memory.h"
#include "image/fixup.h"
#include "smt/term/rewrite.h"

static const uint64_t HIGH_HALF = 0xffffffff00000000;

/* What a comparison is made of, but for the conditions that choose among its operands. */
typedef struct {
    arena *pool;
    GHashTable *seen;
    address_list constants;
} comparison;

static void gather(comparison *parts, term value, bool is_operand)
{
    if (!value || !g_hash_table_add(parts->seen, (void *)value))
        return;
    if (term_is_constant(value) && value->width >= 32) {
        list_include(parts->pool, &parts->constants, value->value);
        list_include(parts->pool, &parts->constants, -value->value);
    }
    for (unsigned i = is_operand && value->op == OP_ITE; i < 3; i++)
        gather(parts, value->operand[i], is_operand || value->op == OP_EQUAL);
}

/* Some processors report such a fault with the upper half of RIP cleared. */
static bool is_instruction_at(const image *kernel, uint64_t address, instruction *there)
{
    address = image_section_at(kernel, address) || address >> 32 ? address : address | HIGH_HALF;
    const image_section *section = image_section_at(kernel, address);
    return section && section->executable && scan_instruction_over(kernel, address, there) == SWEEP_SURE &&
           there->address == address;
}

bool interrupted_loads_gs(const instruction *decoded)
{
    return decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           decoded->operands[0].reg == ZYDIS_REGISTER_GS;
}

/* These faults are iret-fault's to follow, or else assumed. With no exception table, the premise for a load
 * of GS is `gs-loads`. */
static bool faults_on_users_gs(segment *seg, uint64_t address)
{
    instruction there;
    if (!is_instruction_at(seg->target->kernel, address, &there))
        return false;
    if (!interrupted_loads_gs(&there))
        return there.flow == FLOW_EXIT;
    if (image_has_fixups(seg->target->kernel))
        list_include(seg->pool, &seg->gs_loads, there.address);
    else
        seg->implicit |= IMPLICIT_GS_LOAD;
    return true;
}

/* When the saved RIP is this address. The entry may have edited it on some paths, before the instruction read
 * it. */
static term is_at(const segment *seg, term rip, uint64_t address)
{
    const event *last = &seg->explored.log.at[seg->explored.log.count - 1];
    const bool has_read = last->kind == EVENT_LOAD && last->value[1]->op == OP_ITE &&
                          !term_is_false(segment_is(last->value[1], rip));
    return term_is(has_read ? last->value[1] : rip, address);
}

static const image_symbol *entry_code_at(const check_target *target, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(target->kernel, address);
    return g_hash_table_contains(target->entry_code, symbol) ? symbol : NULL;
}

/* When RIP is in the stretch of entry code around the address. */
static term in_entry_code(const segment *seg, term rip, uint64_t address)
{
    const image_symbol *first = entry_code_at(seg->target, address);
    first = first ? first : entry_code_at(seg->target, address - 1);
    if (!first)
        return segment_truth(seg, false);
    uint64_t end = first->address;
    while (entry_code_at(seg->target, end))
        end++;
    while (entry_code_at(seg->target, first->address - 1))
        first = entry_code_at(seg->target, first->address - 1);
    term inside = term_below(term_with(OP_SUB, rip, first->address), term_like(rip, end - first->address));
    return address < end ? term_or(inside, term_is(rip, address)) : inside;
}

/* By `no-exceptions`, and with NMI, #MC and #DB left to nmi-safe, only an interrupt arrives in entry code.
 * Whether IF is set at a place there is not known here, so what would go wrong at one is no refutation. */
void interrupted_watch_comparison(segment *seg, state *now)
{
    term rip = now->word[GHOST_REFERENCE + FIELD_RIP];
    if (!(now->word[CPU_ZF]->tags & rip->tags))
        return;
    const bool is_exception = seg->entry->gate && seg->entry->gate->vector < FIRST_INTERRUPT;

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    comparison parts = {seg->pool, seen, {0}};
    gather(&parts, now->word[CPU_ZF], false);
    if (!g_hash_table_contains(seen, rip))
        return;
    /* RIP less an address carries a slid copy, which keeps a length from being added back into the range's
     * end. */
    gather(&parts, taint_unpaired(now->word[CPU_ZF]), false);
    EACH(address, parts.constants) {
        if (faults_on_users_gs(seg, *address))
            path_end(&seg->explored, now, is_at(seg, rip, *address), END_EXCLUDED, NULL);
        else if (is_exception)
            path_end(&seg->explored, now, in_entry_code(seg, rip, *address), END_EXCLUDED, NULL);
        else
            seg->certain = term_and(seg->certain, term_not(in_entry_code(seg, rip, *address)));
    }
}

void interrupted_watch_stack(segment *seg, state *now, const term *before)
{
    const uint64_t low = seg->stack_size - 1;
    term block = seg->stack_size ? term_with(OP_AND, seg->stack, ~low) : NULL;
    for (field each = 0; block && each < FIELD_RIP; each++) {
        if (now->word[each] == before[each] ||
            !list_has(place_of(seg->space, before[FIELD_RSP]).where->roots, seg->user.word[FIELD_RSP]))
            continue;
        if (now->word[each] == term_with(OP_OR, before[FIELD_RSP], low))
            now->word[each] = term_with(OP_ADD, block, low);
        else if (now->word[each] == term_with(OP_AND, before[FIELD_RSP], ~low))
            now->word[each] = block;
    }
}

/* The gate gives back all but the GS bases as it found them, which iret-fault proves. */
uint64_t interrupted_fault_at_load(void *context, state *now)
{
    segment *seg = context;
    const load_fault *taken = seg->entry->fault;
    if (seg->explored.at->address != taken->load)
        return 0;
    const term *found = seg->initial->word;
    term *word = now->word;
    const bool is_in_class =
        word[CPU_GS_BASE] == seg->user_gs && word[CPU_OTHER_GS_BASE] == seg->kernel_gs &&
        word[CPU_CR3] == found[CPU_CR3] &&
        place_of(seg->space, word[FIELD_RSP]).where == place_of(seg->space, found[FIELD_RSP]).where;
    path_end(&seg->explored, now, is_in_class ? segment_noted(seg, NOTE_AT_LOAD, NULL) : NULL, END_INCOMPLETE,
             "this load is made twice, or in another state than its gates are run from");
    segment_note(seg, now, NOTE_AT_LOAD, NULL);
    if (taken->swaps) {
        word[CPU_GS_BASE] = seg->kernel_gs;
        word[CPU_OTHER_GS_BASE] = seg->user_gs;
    }
    return taken->fixup;
}

void interrupted_take_fixup(segment *seg, state *now)
{
    const uint64_t fixup = seg->entry->interrupts ? seg->entry->interrupts->fixup : 0;
    if (!fixup || !now->frame_base || !(now->layout->saved & FIELD_BIT(FIELD_RIP)) ||
        !layout_argument(seg, seg->summaries.at[seg->summaries.count - 1].before))
        return;
    seg->implicit |= IMPLICIT_FIXUP;
    now->word[GHOST_REFERENCE + FIELD_RIP] = segment_word(seg, fixup);
    memory_store(seg->space, now, layout_address(now, now->layout->offset[FIELD_RIP]),
                 segment_word(seg, fixup));
}

/* ERETU faults with the frame, the GS bases and the user's registers as FRED's delivery leaves them. The
 * entry from user mode is proved from every such state. */
void interrupted_expect_reentry(const check_target *target, interruption *found)
{
    const image_fixup *listed = image_fixup_at(target->kernel, found->faulting);
    EACH(entry, target->entries) {
        if (listed && listed->kind == FIXUP_REENTERS && entry->is_fred && !entry->from_kernel &&
            entry->address == listed->target)
            found->fixup = listed->target;
    }
    if (!found->fixup && image_has_fixups(target->kernel))
        found->unrecovered = "the exception table does not send it to FRED's entry from user mode";
    found->lost[true] = "FRED's entry from user mode is given the user's GS base";
}
