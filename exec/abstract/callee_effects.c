#include "exec/abstract/callee_effects.h"

#include "exec/abstract/disturbance.h"

#include <string.h>

enum { DEPTH_LIMIT = 100, TABLE_LIMIT = 256 };

/* One question, over all the functions that it leads to. */
typedef struct {
    code *text;
    GHashTable *known;
    arena *pool;
    unsigned budget, read;
    unsigned cuts; /* how often a callee was left unread for the budget's or a recursion's sake */
    address_list running;
} inquiry;

typedef struct {
    inquiry *asked;
    abstract_domain domain;
    term return_address;
    abstract_state **before; /* at each vertex of the graph; NULL until it is reached */
    bool *is_stale;
    abstract_state *now;
    GHashTable *loaded;      /* for a variable that was loaded from a fixed or per-CPU word: its address */
    bool has_stashed_return; /* the return address was stored off the stack */
    callee_effects effects;
} analysis;

static callee_effects analyse(inquiry *asked, uint64_t start);

static term bus_load(void *context, term address, unsigned size, bool by_gs G_GNUC_UNUSED)
{
    const analysis *work = context;
    term value = abstract_load(work->now, address);
    if (value)
        return term_resize(value, size * 8);
    value = abstract_unknown(&work->domain, size * 8);
    g_hash_table_insert(work->loaded, (void *)value, (void *)address);
    return value;
}

/* The register whose value on entry this is, plus `*offset`; or REGISTER_COUNT. */
static unsigned entry_register(const analysis *work, term value, uint64_t *offset)
{
    const bool has_offset = value->op == OP_ADD && term_is_constant(value->operand[1]);
    *offset = has_offset ? value->operand[1]->value : 0;
    unsigned which = 0;
    while (which < REGISTER_COUNT && work->domain.entry[which] != (has_offset ? value->operand[0] : value))
        which++;
    return which;
}

static void write_memory(analysis *work, term address, term value, unsigned size)
{
    uint64_t offset;
    const unsigned pointer = entry_register(work, address, &offset);
    offset -= pointer == FIELD_RSP ? 8 : 0; /* RSP at the call is above the return address. */
    for (uint64_t byte = offset; pointer < REGISTER_COUNT && byte != offset + size; byte++)
        work->effects.words_at[pointer] |= byte / 8 < 64 ? UINT64_C(1) << byte / 8 : 0;
    if (abstract_kind(&work->domain, address) & IS_ON_STACK) {
        work->effects.is_unbalanced |= address == work->domain.entry[FIELD_RSP] && !value;
        abstract_store(&work->domain, work->now, address, value, size);
    } else {
        work->effects.stores = true;
        work->has_stashed_return |= value == work->return_address;
    }
}

/* The address or per-CPU offset of the word that the value was loaded from, if that is known. */
static result_effect source_word(const analysis *work, term value)
{
    term address = g_hash_table_lookup(work->loaded, value);
    if (address && term_is_constant(address))
        return (result_effect){RESULT_WORD, address->value};
    term offset = address ? term_binary(OP_SUB, address, work->domain.entry[CPU_GS_BASE]) : NULL;
    return offset && term_is_constant(offset) ? (result_effect){RESULT_PER_CPU_WORD, offset->value}
                                              : (result_effect){.kind = RESULT_OTHER};
}

static void write_msr(analysis *work, term index)
{
    work->effects.disturbs_machine |= disturbs_by_msr(index);
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        work->effects.msr_indices |=
            term_resize(index, 32) == term_resize(work->domain.entry[i], 32) ? FIELD_BIT(i) : 0;
}

static void bus_store(void *context, term address, term value, bool by_gs G_GNUC_UNUSED)
{
    write_memory(context, address, value, value->width / 8);
}

static term bus_arbitrary(void *context, unsigned width, const char *name G_GNUC_UNUSED)
{
    return abstract_unknown(&((analysis *)context)->domain, width);
}

static void bus_write_msr(void *context, term index, term value G_GNUC_UNUSED)
{
    write_msr(context, index);
}

static void havoc_registers(const analysis *work, field_set written)
{
    for (unsigned i = 0; i <= CPU_OF; i++) {
        if (i >= REGISTER_COUNT || written & FIELD_BIT(i))
            work->now->cpu[i] = abstract_unknown(&work->domain, work->now->cpu[i]->width);
    }
}

/* An instruction that the model lacks writes what its operands say. */
static void step_blindly(analysis *work, const instruction *decoded)
{
    havoc_registers(work, instruction_writes(decoded));
    for (unsigned i = 0; i < decoded->decoded.operand_count; i++)
        work->effects.stores |= decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                                decoded->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (decoded->decoded.cpu_flags &&
        (decoded->decoded.cpu_flags->modified | decoded->decoded.cpu_flags->set_1) & ZYDIS_CPUFLAG_IF)
        work->now->cpu[CPU_IF] = abstract_unknown(&work->domain, 1);
}

static step_result run_instruction(analysis *work, const instruction *decoded)
{
    const bus outside = {.load = bus_load,
                         .store = bus_store,
                         .arbitrary = bus_arbitrary,
                         .write_msr = bus_write_msr,
                         .context = work};
    const abstract_state before = *work->now;
    const step_result result = step(decoded, work->now->cpu, &outside);
    /* A routine that writes whichever MSR it is given is not taken to write a base. */
    const bool is_any_msr = decoded->decoded.mnemonic == ZYDIS_MNEMONIC_WRMSR &&
                            !term_is_constant(term_resize(before.cpu[FIELD_RCX], 32));
    for (unsigned i = 0; i < CPU_COUNT && (!result.modelled || is_any_msr); i++)
        work->now->cpu[i] = before.cpu[i];
    if (!result.modelled)
        step_blindly(work, decoded);
    work->effects.enables_interrupts |= !abstract_is_at_most_entry_if(&work->domain, work->now->cpu[CPU_IF]);
    work->effects.disturbs_machine |= disturbs_by_step(&work->domain, decoded, before.cpu, work->now->cpu);
    term tables = work->now->cpu[CPU_CR3];
    work->effects.loads_fixed_cr3 |=
        tables->op == OP_AND && source_word(work, tables->operand[0]).kind != RESULT_OTHER;
    return result;
}

static result_effect result_of(const analysis *work, term value)
{
    if (abstract_kind(&work->domain, value) & IS_ADDRESS)
        return (result_effect){.kind = RESULT_ADDRESS};
    uint64_t offset;
    const unsigned given = entry_register(work, value, &offset);
    return given < REGISTER_COUNT ? (result_effect){RESULT_REGISTER, given}
                                  : source_word(work, offset ? value->operand[0] : value);
}

/* A value that stands for the callee's result here. */
static term result_value(const analysis *work, result_effect result)
{
    const term *cpu = work->now->cpu;
    term value = term_variable(work->domain.store, 64, "result",
                               result.kind == RESULT_ADDRESS ||
                                       (result.kind == RESULT_REGISTER &&
                                        abstract_kind(&work->domain, cpu[result.number]) & IS_ADDRESS)
                                   ? IS_ADDRESS
                                   : 0);
    if (result.kind == RESULT_WORD || result.kind == RESULT_PER_CPU_WORD)
        g_hash_table_insert(
            work->loaded, (void *)value,
            (void *)term_with(OP_ADD, result.kind == RESULT_WORD ? term_like(value, 0) : cpu[CPU_GS_BASE],
                              result.number));
    return value;
}

static void follow_arguments(analysis *work, const callee_effects *called)
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        for (uint64_t word = 0; word < 64 && called->words_at[i] >> word; word++) {
            if (called->words_at[i] >> word & 1)
                write_memory(work, term_with(OP_ADD, work->now->cpu[i], word * 8), NULL, 8);
        }
        if (called->msr_indices & FIELD_BIT(i))
            write_msr(work, work->now->cpu[i]);
    }
}

/* The return address has been popped. False if no path comes back that can be followed. */
static bool run_callee(analysis *work, term target)
{
    const callee_effects called =
        term_is_constant(target) ? analyse(work->asked, target->value) : CALLEE_UNREAD;
    term *cpu = work->now->cpu, enabled = cpu[CPU_IF], result = result_value(work, called.result);
    work->effects.enables_interrupts |= called.enables_interrupts;
    work->effects.stores |= called.stores;
    if (called.is_unbalanced)
        effects_join(&work->effects, &CALLEE_UNREAD);
    effects_add_disturbances(&work->effects, &called);
    follow_arguments(work, &called);
    havoc_registers(work, called.written);
    cpu[FIELD_RAX] = called.written & FIELD_BIT(FIELD_RAX) ? result : cpu[FIELD_RAX];
    if (called.moves_gs)
        cpu[CPU_GS_BASE] = abstract_unknown(&work->domain, 64);
    if (called.interrupts == IF_OFF)
        cpu[CPU_IF] = term_like(enabled, 0);
    else if (called.interrupts == IF_AT_MOST && abstract_is_at_most_entry_if(&work->domain, enabled))
        cpu[CPU_IF] = enabled->zeros ? enabled : work->domain.lowered;
    else if (called.interrupts != IF_KEPT)
        cpu[CPU_IF] = abstract_unknown(&work->domain, 1);
    return called.returns && !called.is_unbalanced;
}

static void note_return(analysis *work)
{
    const term *cpu = work->now->cpu, *entry = work->domain.entry;
    callee_effects found = {.returns = true,
                            .result = result_of(work, cpu[FIELD_RAX]),
                            .moves_gs = cpu[CPU_GS_BASE] != entry[CPU_GS_BASE]};
    found.interrupts = cpu[CPU_IF] == entry[CPU_IF]          ? IF_KEPT
                       : cpu[CPU_IF]->zeros                  ? IF_OFF
                       : cpu[CPU_IF] == work->domain.lowered ? IF_AT_MOST
                                                             : IF_ANY;
    for (field each = 0; each < (field)REGISTER_COUNT; each++)
        found.written |= each != FIELD_RSP && cpu[each] != entry[each] ? FIELD_BIT(each) : 0;
    effects_join(&work->effects, &found);
}

/* Code that a jump leads to, in a state that is not followed there. */
static callee_effects glance_at(analysis *work, uint64_t address)
{
    const callee_effects seen = analyse(work->asked, address);
    effects_add_disturbances(&work->effects, &seen);
    work->effects.moves_gs |= seen.moves_gs;
    return seen;
}

/* A switch jumps by a table of addresses, or of offsets. It is taken to end at an entry that leads to no
 * code. */
static void glance_at_cases(analysis *work, term target)
{
    const bool is_relative = target->op == OP_ADD && target->operand[0]->op == OP_SIGN_EXTEND;
    term address = g_hash_table_lookup(work->loaded, is_relative ? target->operand[0]->operand[0] : target);
    if (!address || address->op != OP_ADD || !term_is_constant(address->operand[1]))
        return;
    const image *kernel = code_image(work->asked->text);
    size_t available = 0;
    const uint8_t *table = image_bytes(kernel, address->operand[1]->value, &available);
    const size_t size = is_relative ? 4 : 8;
    for (size_t i = 0; table && i < MIN(TABLE_LIMIT, available / size); i++) {
        uint64_t entry = 0;
        memcpy(&entry, table + i * size, size);
        entry = is_relative ? target->operand[1]->value + (uint64_t)(int32_t)entry : entry;
        const image_section *section = image_section_at(kernel, entry);
        if (!section || !section->executable)
            return;
        glance_at(work, entry);
    }
}

/* Control leaves the graph for `target`: by a return, a tail call through a pointer, or in a way that is
 * lost. */
static void leave(analysis *work, term target, bool by_return)
{
    term *rsp = &work->now->cpu[FIELD_RSP], start = work->domain.entry[FIELD_RSP];
    term height = term_binary(OP_SUB, *rsp, start), back = abstract_load(work->now, start);
    const bool goes_back = target == work->return_address;
    /* No search for side entries would find a computed jump into exit code. */
    if (term_is_constant(target))
        work->effects.is_unbalanced |= glance_at(work, target->value).exits;
    glance_at_cases(work, target);
    if (goes_back && term_is_constant(height) && height->value == 8) {
        note_return(work);
    } else if (*rsp == start && back == work->return_address && !goes_back && !term_is_constant(target)) {
        *rsp = term_with(OP_ADD, start, 8);
        run_callee(work, target);
        note_return(work);
    } else {
        /* A return through a slot that is merely unknown may be a switch to another task. */
        const bool is_misplaced = height->value == 8
                                      ? by_return && back
                                      : work->has_stashed_return || (by_return && (int64_t)height->value > 8);
        work->effects.is_unbalanced |= term_is_constant(height) && (goes_back || is_misplaced);
        work->effects.moves_gs |= work->now->cpu[CPU_GS_BASE] != work->domain.entry[CPU_GS_BASE];
        effects_join(&work->effects, &CALLEE_UNREAD);
    }
}

/* Paths that join with different stacks come from a call that was wrongly taken to return. */
static void send(analysis *work, const vertex *to)
{
    abstract_state **known = &work->before[to->position];
    if (!*known) {
        *known = abstract_copy(&work->domain, work->now);
        work->is_stale[to->position] = true;
        return;
    }
    term apart = term_binary(OP_SUB, (*known)->cpu[FIELD_RSP], work->now->cpu[FIELD_RSP]);
    if (term_is_constant(apart) && apart->value)
        effects_join(&work->effects, &CALLEE_UNREAD);
    else
        work->is_stale[to->position] |= abstract_join(&work->domain, *known, work->now);
}

/* So do those that run off the end of their function. */
static bool is_last_in_function(const analysis *work, const instruction *call)
{
    const image *kernel = code_image(work->asked->text);
    const image_symbol *own = image_symbol_before(kernel, call->address);
    return own && own->size && instruction_end(call) == own->address + own->size;
}

/* False if control does not go on to the vertex's successors. */
static bool transfer(analysis *work, const vertex *at)
{
    const instruction *decoded = at->decoded;
    if (at->unsupported || (decoded && (decoded->flow == FLOW_EXIT || decoded->flow == FLOW_FOREIGN))) {
        work->effects.exits |= decoded && decoded->flow == FLOW_EXIT;
        effects_join(&work->effects, &CALLEE_UNREAD);
        return false;
    }
    if (!decoded)
        return true;
    const step_result result = run_instruction(work, decoded);
    const bool is_retargeted = at->site && at->site->retargeted && decoded->is_direct;
    if (!result.modelled && decoded->flow != FLOW_NEXT) {
        effects_join(&work->effects, &CALLEE_UNREAD);
        return false;
    }
    term target = is_retargeted ? abstract_unknown(&work->domain, 64) : result.target;
    if (decoded->flow == FLOW_RETURN ||
        (decoded->flow == FLOW_JUMP && (!decoded->is_direct || is_retargeted))) {
        leave(work, target, decoded->flow == FLOW_RETURN);
        return false;
    }
    if (decoded->flow != FLOW_CALL || at->is_local_call)
        return true;
    work->now->cpu[FIELD_RSP] = term_with(OP_ADD, work->now->cpu[FIELD_RSP], 8);
    if (!run_callee(work, target))
        return false;
    if (is_last_in_function(work, decoded))
        effects_join(&work->effects, &CALLEE_UNREAD);
    return !is_last_in_function(work, decoded);
}

static callee_effects read_function(inquiry *asked, const cfg *graph)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(term_store) store = term_store_new();
    analysis work = {
        .asked = asked,
        .domain = {.pool = pool, .store = store, .sources = taints_new(pool, code_image(asked->text))},
        .before = ARENA_NEW(pool, abstract_state *, graph->count),
        .is_stale = ARENA_NEW(pool, bool, graph->count),
        .loaded = arena_table(pool, NULL, NULL)};
    work.now = abstract_entry(&work.domain);
    work.return_address = abstract_load(work.now, work.now->cpu[FIELD_RSP]);
    send(&work, graph->order[0]);
    for (unsigned next = 0; next < graph->count && !term_store_exhausted(store);) {
        const vertex *at = graph->order[next++];
        if (!work.is_stale[at->position])
            continue;
        work.is_stale[at->position] = false;
        work.now = abstract_copy(&work.domain, work.before[at->position]);
        const bool goes_on = transfer(&work, at);
        for (unsigned i = 0; goes_on && i < at->successor_count; i++) {
            send(&work, at->successors[i]);
            next = work.is_stale[at->successors[i]->position] ? MIN(next, at->successors[i]->position) : next;
        }
    }
    return term_store_exhausted(store) ? CALLEE_UNREAD : work.effects;
}

static callee_effects analyse(inquiry *asked, uint64_t start)
{
    const callee_effects *known = g_hash_table_lookup(asked->known, GSIZE_TO_POINTER(start));
    if (known)
        return *known;
    if (asked->read > asked->budget || asked->running.count == DEPTH_LIMIT ||
        list_has(asked->running, start)) {
        asked->cuts++;
        return CALLEE_UNREAD;
    }
    const cfg *graph = code_cfg(asked->text, start, false);
    const unsigned cuts = asked->cuts;
    asked->read += graph->count;
    list_add(asked->pool, &asked->running, start);
    const callee_effects found = read_function(asked, graph);
    asked->running.count--;
    if (asked->cuts == cuts || !asked->running.count) {
        callee_effects *kept = ARENA_NEW(asked->pool, callee_effects, 1);
        *kept = found;
        g_hash_table_insert(asked->known, GSIZE_TO_POINTER(start), kept);
    }
    return found;
}

callee_effects callee_effects_of(code *text, uint64_t start, unsigned budget, GHashTable *known, arena *pool)
{
    return analyse(&(inquiry){.text = text, .known = known, .pool = pool, .budget = budget}, start);
}
