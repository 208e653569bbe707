#include "check/proof/interrupted.h"

#include "exec/flow/scan.h"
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

/* A return's fault is iret-fault's to follow, or else assumed. The premise for a load of GS is `gs-loads`. */
static bool faults_on_users_gs(segment *seg, uint64_t address)
{
    instruction there;
    if (!is_instruction_at(seg->target->kernel, address, &there))
        return false;
    const bool loads_gs = there.operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                          there.operands[0].reg.value == ZYDIS_REGISTER_GS;
    seg->implicit |= loads_gs ? IMPLICIT_GS_LOAD : 0;
    return there.flow == FLOW_EXIT || loads_gs;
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
