#include "check/infer/boot_step.h"

#include "check/infer/boot_vector.h"
#include "check/infer/choices.h"
#include "exec/isa/isa.h"
#include "exec/isa/step.h"
#include "exec/isa/table.h"
#include "smt/term/rewrite.h"

enum {
    POINTER_SIZE = 10,
    POINTER_PARTS = 256,
    NEAR_STACK = 4096,
    LARGEST_FRAME = 65536,
    STRING_CHUNK = 2048,
    LONGEST_STRING = 64 * STRING_CHUNK
};
/* No kernel's tables lie this low unless its image does, and small numbers are not to be taken for pointers.
 */
enum { LOWEST_TABLE = 0x10000 };
/* A gate's writer is kept in memory too, so that it merges as the gate does: at a non-canonical address. */
#define WRITER_BIT (UINT64_C(1) << 62)

typedef struct {
    boot_state *state;
    boot_log *log;
    const instruction *decoded;
} stepping;

const char *boot_locate(const boot_data *data, uint64_t address)
{
    return arena_adopt(data->pool, image_locate(data->kernel, address), g_free);
}

static term number(const boot_state *state, uint64_t value)
{
    return term_constant(state->data->store, 64, value);
}

static choice_list cases_of(const boot_state *state, term first, term second)
{
    return choices_of(state->data->pool, (value_choice){state->path, {first, second}});
}

static choice_list pointer_cases(const boot_state *state, term pointer)
{
    return choices_of_pointer(state->data->pool, state->path, pointer);
}

static bool is_writable(const boot_state *state, uint64_t address)
{
    const image_section *section = image_section_at(state->data->kernel, address);
    return section && !section->constant;
}

static bool is_on_stack(const boot_state *state, uint64_t address)
{
    const uint64_t top = address_offset(state->cpu[FIELD_RSP]);
    /* A stack in the image lies among variables. */
    const uint64_t reach = image_section_at(state->data->kernel, top) ? NEAR_STACK : LARGEST_FRAME;
    return address - top + reach < 2 * reach;
}

static void note_effect(const stepping *now, boot_effect effect, uint32_t tags)
{
    now->log->effects |= effect;
    if (!(tags & BOOT_ARGUMENT))
        now->log->own_effects |= effect;
    if (effect != EFFECT_CR4) {
        now->log->needs_caller |= tags & BOOT_ARGUMENT;
        now->log->changes++;
        boot_state_begin_epoch(now->state);
    }
}

static void doubt_table(const boot_state *state, watched_table *table, const char *before, uint64_t at,
                        const char *after)
{
    if (!table->doubt)
        table->doubt =
            arena_printf(state->data->pool, "%s %s %s", before, boot_locate(state->data, at), after);
}

static term load_from(const stepping *now, term address, unsigned size)
{
    if (term_is_constant(address) && !is_on_stack(now->state, address->value) &&
        is_writable(now->state, address->value))
        list_add(now->state->data->pool, &now->log->reads, {address->value, size});
    return boot_state_load(now->state, address, size);
}

static term load(void *context, term address, unsigned size, bool by_gs G_GNUC_UNUSED)
{
    const stepping *now = context;
    if (term_is_constant(address))
        return load_from(now, address, size);
    const choice_list cases = pointer_cases(now->state, address);
    term value = NULL;
    EACH(each, cases) {
        term loaded = load_from(now, each->values[0], size);
        g_hash_table_insert(now->log->loaded, (void *)loaded, (void *)each->values[0]);
        value = value ? term_ite(each->when, loaded, value) : loaded;
    }
    return value ? value : boot_data_unknown(now->state->data, 8 * size);
}

static term writer_address(const boot_state *state, uint64_t gate_address)
{
    return number(state, gate_address ^ WRITER_BIT);
}

term boot_gate_writer(const boot_state *state, uint64_t gate_address)
{
    return boot_state_load(state, writer_address(state, gate_address), 8);
}

static void store_if(boot_state *state, term condition, term address, term value)
{
    if (condition != state->path)
        value = term_ite(condition, value, boot_state_load(state, address, value->width / 8));
    boot_state_store(state, address, value);
}

static void note_bytes(GHashTable *written, uint64_t address, term value)
{
    for (unsigned i = 0; written && i < value->width / 8; i++) {
        const uint64_t byte = term_is_constant(value) ? value->value >> 8 * i & 0xff : 0x100;
        g_hash_table_add(written, GSIZE_TO_POINTER((address + i) << 9 | byte));
    }
}

static void note_table_store(const stepping *now, watched_table *table, term when, term address, term value)
{
    boot_state *state = now->state;
    note_effect(now, table->is_idt ? EFFECT_WRITES_IDT : EFFECT_OTHER_TABLE, address->tags | value->tags);
    now->log->is_vague |= !term_is_constant(address);
    if (!term_is_constant(address)) {
        doubt_table(state, table, "the store at", now->decoded->address,
                    "writes a gate whose vector is not known");
        return;
    }
    note_bytes(now->log->written, address->value, value);
    if (!table->is_idt)
        return;
    const uint64_t vector = (address->value - table->bytes.start) / GATE_SIZE;
    now->log->gate_written[vector] = true;
    now->log->gate_by_argument[vector] |= value->tags & BOOT_ARGUMENT;
    store_if(state, when, writer_address(state, table->bytes.start + vector * GATE_SIZE),
             number(state, now->decoded->address));
}

static watched_table *table_within(const boot_state *state, term pointer, unsigned *budget)
{
    if (!*budget || (pointer->op != OP_ITE && pointer->op != OP_ADD))
        return term_is_constant(pointer) ? boot_data_table_at(state->data, pointer->value) : NULL;
    --*budget;
    const unsigned first = pointer->op == OP_ITE;
    watched_table *table = table_within(state, pointer->operand[first + 1], budget);
    return table ? table : table_within(state, pointer->operand[first], budget);
}

/* A table that the pointer may lead into, also where its cases are too many to take apart. */
static watched_table *table_of(const boot_state *state, term pointer)
{
    return table_within(state, pointer, &(unsigned){POINTER_PARTS});
}

bool boot_points_into_idt(const boot_state *state, term value)
{
    const watched_table *table = table_of(state, value);
    return table && table->is_idt;
}

static bool is_near_idt(const boot_state *state, uint64_t address)
{
    enum { MARGIN = 4 * GATE_SIZE };
    EACH(table, state->data->watched) {
        const uint64_t start = extent_of_object(state->data->kernel, table->bytes.start).start - MARGIN;
        if (extent_holds((extent){start, table->bytes.start + table->bytes.size + MARGIN - start}, address))
            return true;
    }
    return false;
}

static bool may_lead_to_idt(const boot_state *state, term value)
{
    const uint64_t offset = address_offset(value);
    return table_of(state, value) || (is_writable(state, offset) && is_near_idt(state, offset));
}

bool boot_has_idt_at_hand(const boot_state *state)
{
    term base = state->cpu[BOOT_IDT_BASE];
    const bool is_placed =
        term_is_constant(base) && (!base->value || image_section_at(state->data->kernel, base->value));
    return !is_placed || boot_state_holds_any(state, may_lead_to_idt);
}

static void store_to(const stepping *now, term when, term address, term value)
{
    boot_state *state = now->state;
    const uint64_t offset = address_offset(address);
    if (!term_is_constant(address) || !is_on_stack(state, offset))
        boot_data_share(state->data, value);
    if (address->tags & BOOT_ALLOCATED && term_with(OP_SUB, address, offset)->op != OP_VARIABLE)
        boot_data_share(state->data, address);
    /* A long loop that clears .bss before anything is set up changes nothing. */
    if (!term_is_constant(address) && !state->since && value == term_like(value, 0) &&
        is_writable(state, offset)) {
        store_if(state, when, address, value);
        return;
    }
    watched_table *table = table_of(state, address);
    if (table)
        note_table_store(now, table, when, address, value);
    else if (!term_is_constant(address) && is_writable(state, offset))
        boot_data_distrust(state->data, extent_of_object(state->data->kernel, offset));
    else if (!is_on_stack(state, offset) && is_writable(state, offset))
        list_add(state->data->pool, &now->log->writes, {offset, value->width / 8});
    const watched_table *pointed = table_of(state, value);
    if (pointed && pointed->is_idt && !is_on_stack(state, offset) && is_writable(state, offset))
        list_include(state->data->pool, &now->log->pointers, offset);
    now->log->needs_caller |= pointed && pointed->is_idt && address->tags & BOOT_ARGUMENT;
    store_if(state, when, address, value);
}

static void store(void *context, term address, term value, bool by_gs G_GNUC_UNUSED)
{
    const stepping *now = context;
    if (term_is_constant(address)) {
        store_to(now, now->state->path, address, value);
        return;
    }
    const choice_list cases = pointer_cases(now->state, address);
    EACH(each, cases)
        store_to(now, each->when, each->values[0], value);
}

static bool reads_cr4(const instruction *decoded)
{
    const instruction_operand *source = &decoded->operands[1];
    return source->type == ZYDIS_OPERAND_TYPE_REGISTER && source->reg == ZYDIS_REGISTER_CR4;
}

static term any_value(void *context, unsigned width, const char *name G_GNUC_UNUSED)
{
    const stepping *now = context;
    const bool reads_msr = now->decoded->mnemonic == ZYDIS_MNEMONIC_RDMSR;
    return term_variable(now->state->data->store, width, "",
                         reads_cr4(now->decoded) ? BOOT_OLD_CR4
                         : reads_msr             ? BOOT_OLD_MSR
                                                 : 0);
}

static void write_msr(void *context, term index, term value)
{
    const stepping *now = context;
    list_add(now->state->data->pool, &now->log->msrs,
             {now->state->path, index, value, now->decoded->address, now->log->through});
}

static term without_old_cr4(term original, void *context G_GNUC_UNUSED)
{
    if (original->width == 0 || !(original->tags & BOOT_OLD_CR4))
        return original;
    return original->op == OP_VARIABLE ? term_like(original, 0) : NULL;
}

static void write_control(void *context, unsigned which, term value)
{
    const stepping *now = context;
    if (which != 4)
        return;
    note_effect(now, EFFECT_CR4, value->tags);
    g_autoptr(rewriter) pass = rewriter_new(value->store, without_old_cr4, NULL);
    const choice_list cases = cases_of(now->state, value, NULL);
    EACH(each, cases) {
        term added = rewrite(pass, each->values[0]);
        now->log->cr4_set |= added->ones;
        now->log->cr4_unknown |= ~(added->ones | added->zeros);
        now->log->cr4_by_argument |= added->tags & BOOT_ARGUMENT;
    }
}

static void note_table(const stepping *now, extent bytes, bool is_idt)
{
    if (bytes.start >= LOWEST_TABLE || image_section_at(now->state->data->kernel, bytes.start))
        list_add(now->state->data->pool, &now->log->tables, {bytes, is_idt, now->decoded->address});
}

/* Address 0 serves to reset the machine, or to go back to real mode. */
static bool is_null_table(const boot_state *state, term base)
{
    const uint64_t gate_address = (uint64_t)VECTOR_GP * GATE_SIZE;
    return base == term_like(base, 0) && !image_section_at(state->data->kernel, 0) &&
           boot_state_load(state, number(state, gate_address), 8) ==
               boot_data_word(state->data, NULL, gate_address);
}

/* LIDT or LGDT. An IDT that is too short for a gate only serves to reset the machine, and is passed over. */
static void load_table(const stepping *now, execution *run, bool is_idt)
{
    term *cpu = now->state->cpu, operand = operand_offset(run, 0);
    term limit = term_resize(operand_load(run, 0, 0, 16), 64), base = operand_load(run, 0, 2, 64);
    if (term_is_constant(operand) && !is_on_stack(now->state, operand->value) &&
        is_writable(now->state, operand->value))
        note_table(now, (extent){operand->value, POINTER_SIZE}, false);
    term is_empty = term_below(limit, term_like(limit, GATE_SIZE - 1));
    if (term_is_true(is_empty))
        return;
    if (is_idt && is_null_table(now->state, base)) {
        now->log->loads_null = now->decoded->address;
        return;
    }
    const choice_list cases = cases_of(now->state, base, limit);
    EACH(each, cases) {
        const uint64_t size = MIN(~each->values[1]->zeros + 1, (uint64_t)VECTOR_COUNT * GATE_SIZE);
        if (term_is_constant(each->values[0]) && size >= GATE_SIZE)
            note_table(now, (extent){each->values[0]->value, size}, is_idt);
    }
    note_effect(now, is_idt ? EFFECT_LOADS_IDT : EFFECT_OTHER_TABLE, base->tags);
    now->log->is_vague |= !term_is_constant(base);
    if (!is_idt) {
        cpu[BOOT_GDT_BASE] = base;
        return;
    }
    cpu[BOOT_IDT_BASE] = term_ite(is_empty, cpu[BOOT_IDT_BASE], base);
    cpu[BOOT_IDT_LIMIT] = term_ite(is_empty, cpu[BOOT_IDT_LIMIT], limit);
    cpu[BOOT_IDT_LOADED_AT] = number(now->state, now->decoded->address);
}

uint64_t boot_tss_base(const boot_state *state)
{
    const choice_list cases = cases_of(state, state->cpu[BOOT_GDT_BASE], state->cpu[BOOT_TSS_SELECTOR]);
    EACH(each, cases) {
        if (!term_is_constant(each->values[1]) || !each->values[1]->value)
            continue;
        term descriptor = term_with(OP_ADD, each->values[0], each->values[1]->value & ~UINT64_C(7));
        term low = boot_state_load(state, descriptor, 8);
        term base = term_concat(boot_state_load(state, term_with(OP_ADD, descriptor, 8), 4),
                                term_concat(term_extract(low, 56, 8), term_extract(low, 16, 24)));
        const choice_list bases = choices_of(state->data->pool, (value_choice){each->when, {base}});
        EACH(found, bases) {
            if (term_is_constant(found->values[0]) && found->values[0]->value)
                return found->values[0]->value;
        }
    }
    return 0;
}

static void load_task_register(const stepping *now, execution *run)
{
    term selector = term_resize(operand_read(run, 0), 64);
    now->state->cpu[BOOT_TSS_SELECTOR] = selector;
    note_effect(now, EFFECT_OTHER_TABLE, selector->tags);
    if (!now->log->tss)
        now->log->tss = boot_tss_base(now->state);
}

static void store_table_register(execution *run, term limit, term base)
{
    operand_store(run, 0, 0, term_resize(limit, 16));
    operand_store(run, 0, 2, base);
}

/* The instructions on the registers that locate tables. */
static bool step_table_register(const stepping *now, execution *run)
{
    switch (now->decoded->mnemonic) {
    case ZYDIS_MNEMONIC_LIDT:
        load_table(now, run, true);
        return true;
    case ZYDIS_MNEMONIC_LGDT:
        if (!now->state->data->only_idt)
            load_table(now, run, false);
        return true;
    case ZYDIS_MNEMONIC_LTR:
        if (!now->state->data->only_idt)
            load_task_register(now, run);
        return true;
    case ZYDIS_MNEMONIC_SIDT:
        now->log->asks_for_idt = true;
        store_table_register(run, run->cpu[BOOT_IDT_LIMIT], run->cpu[BOOT_IDT_BASE]);
        return true;
    case ZYDIS_MNEMONIC_SGDT:
        store_table_register(run, arbitrary(run, 16, "limit"), run->cpu[BOOT_GDT_BASE]);
        return true;
    case ZYDIS_MNEMONIC_RDGSBASE:
        operand_write(run, 0, term_resize(run->cpu[CPU_GS_BASE], run->width));
        return true;
    case ZYDIS_MNEMONIC_WRGSBASE:
        run->cpu[CPU_GS_BASE] = term_resize(operand_read(run, 0), 64);
        return true;
    default:
        return false;
    }
}

static bool is_repeated_store(const instruction *decoded)
{
    return decoded->row && decoded->category == ZYDIS_CATEGORY_STRINGOP &&
           isa_has_prefix(decoded, PREFIX_REP) && decoded->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           decoded->operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

/* `step` takes only a short constant count. With any other, one element is stored at an unknown distance. */
static void step_string(const stepping *now, const bus *outside)
{
    term *cpu = now->state->cpu, count = cpu[FIELD_RCX];
    const bool is_known = term_is_constant(count) && count->value <= LONGEST_STRING;
    if (!is_known) {
        cpu[FIELD_RDI] = term_binary(OP_ADD, cpu[FIELD_RDI], boot_data_unknown(now->state->data, 64));
        cpu[FIELD_RSI] = now->decoded->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY
                             ? boot_data_unknown(now->state->data, 64)
                             : cpu[FIELD_RSI];
    }
    for (uint64_t left = is_known ? count->value : 1; left; left -= MIN(left, STRING_CHUNK)) {
        cpu[FIELD_RCX] = term_like(count, MIN(left, STRING_CHUNK));
        step(now->decoded, cpu, outside);
    }
}

static void havoc_registers(boot_state *state, field_set registers)
{
    for (unsigned i = 0; i <= CPU_OF; i++) {
        if (i >= CPU_CF || registers & FIELD_BIT(i))
            state->cpu[i] = boot_data_unknown(state->data, state->cpu[i]->width);
    }
}

/* Whatever an instruction without a meaning may write becomes unknown. */
static void step_blindly(const stepping *now, execution *run)
{
    const instruction *decoded = now->decoded;
    for (unsigned i = 0; i < decoded->operand_count_visible; i++) {
        const instruction_operand *operand = &decoded->operands[i];
        if (!operand_is_memory(run, i) || !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) ||
            operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
            continue;
        for (unsigned done = 0; done < operand->size; done += 64)
            operand_store(run, i, done / 8, arbitrary(run, MIN(operand->size - done, 64), "unmodelled"));
    }
    const ZydisMnemonic name = decoded->mnemonic;
    if (name == ZYDIS_MNEMONIC_PUSH || name == ZYDIS_MNEMONIC_POP)
        run->cpu[FIELD_RSP] = term_with(OP_ADD, run->cpu[FIELD_RSP], name == ZYDIS_MNEMONIC_POP ? 8 : -8UL);
    havoc_registers(now->state, instruction_writes(decoded) & ~FIELD_BIT(FIELD_RSP));
}

step_result boot_step(boot_state *state, boot_log *log, const instruction *decoded)
{
    stepping now = {state, log, decoded};
    const bus outside = {load, store, any_value, write_msr, &now, .write_control = write_control};
    void *key = GSIZE_TO_POINTER(decoded->address);
    log->steps++;
    if (!g_hash_table_contains(log->ran, key))
        g_hash_table_insert(log->ran, key, GUINT_TO_POINTER(log->steps));
    step_result result = {.modelled = true};
    execution run = {.decoded = decoded,
                     .cpu = state->cpu,
                     .outside = &outside,
                     .store = state->data->store,
                     .width = decoded->operand_width};
    if (is_repeated_store(decoded))
        step_string(&now, &outside);
    else if (!step_table_register(&now, &run) && !boot_vector_step(state, &run))
        result = step(decoded, state->cpu, &outside);
    if (decoded->flow == FLOW_NEXT && !result.modelled)
        step_blindly(&now, &run);
    const instruction_operand *first = &decoded->operands[0];
    if (first->type == ZYDIS_OPERAND_TYPE_REGISTER && first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
        first->reg >= ZYDIS_REGISTER_EAX && first->reg <= ZYDIS_REGISTER_R15)
        state->fresh |= FIELD_BIT(instruction_register(first->reg));
    return result;
}

static bool is_named(const image *kernel, uint64_t address, const char *name)
{
    const image_symbol *symbol = image_symbol_named(kernel, name);
    return symbol && symbol->address == address;
}

/* Compilers call these by name and take their meaning for granted. Run byte by byte, they would use up the
 * budget. */
bool boot_step_library(boot_state *state, boot_log *log, const instruction *call, uint64_t callee)
{
    enum { MOST_BYTES = 4 * VECTOR_COUNT * GATE_SIZE };
    const image *kernel = state->data->kernel;
    term to = state->cpu[FIELD_RDI], from = state->cpu[FIELD_RSI], count = state->cpu[FIELD_RDX];
    const bool fills = is_named(kernel, callee, "memset");
    if (!term_is_constant(count) || count->value > MOST_BYTES ||
        !(fills || is_named(kernel, callee, "memcpy") || is_named(kernel, callee, "memmove")))
        return false;
    stepping now = {state, log, call};
    term filler = term_with(OP_MUL, term_with(OP_AND, from, 0xff), UINT64_MAX / 0xff);
    g_autofree term *words = g_new(term, count->value / 8 + 1);
    for (uint64_t at = 0; at < count->value; at += 8) {
        const unsigned size = (unsigned)MIN(8, count->value - at);
        words[at / 8] =
            fills ? term_resize(filler, 8 * size) : load(&now, term_with(OP_ADD, from, at), size, false);
    }
    for (uint64_t at = 0; at < count->value; at += 8)
        store(&now, term_with(OP_ADD, to, at), words[at / 8], false);
    state->cpu[FIELD_RAX] = to;
    state->cpu[FIELD_RSP] = term_with(OP_ADD, state->cpu[FIELD_RSP], 8);
    return true;
}

/* An IDT that is a later member of the object which the pointer leads into. */
static watched_table *idt_after(const boot_state *state, uint64_t address)
{
    EACH(table, state->data->watched) {
        if (table->is_idt && address < table->bytes.start && is_writable(state, address) &&
            extent_holds(extent_of_object(state->data->kernel, table->bytes.start), address))
            return table;
    }
    return NULL;
}

/* The table that the pointer leads to, perhaps through the first members of a local, as a closure's does. */
static watched_table *table_behind(const boot_state *state, term pointer, unsigned depth)
{
    enum { MEMBERS = 4, DEEPEST = 2 };
    watched_table *table = table_of(state, pointer);
    table = table ? table : idt_after(state, address_offset(pointer));
    const bool is_local = term_is_constant(pointer) && is_on_stack(state, pointer->value);
    for (uint64_t i = 0; !table && is_local && depth < DEEPEST && i < MEMBERS; i++)
        table = table_behind(state, boot_state_load(state, term_with(OP_ADD, pointer, 8 * i), 8), depth + 1);
    return table;
}

/* Nothing tells a local's size. Where there is room for a table, the callee may have filled one. */
static void forget_local(boot_state *state, uint64_t address, uint64_t frame_end)
{
    enum { SMALLEST_TABLE = 16 * GATE_SIZE };
    const uint64_t room = frame_end - address;
    const uint64_t size = room >= SMALLEST_TABLE && room < LARGEST_FRAME ? room : 8;
    for (uint64_t done = 0; done + 8 <= MIN(size, (uint64_t)VECTOR_COUNT * GATE_SIZE); done += 8)
        boot_state_store(state, number(state, address + done), boot_data_unknown(state->data, 64));
}

static void pass_pointer(boot_state *state, term pointer, uint64_t at, uint64_t frame_end)
{
    const uint64_t offset = address_offset(pointer);
    boot_data_share(state->data, pointer);
    watched_table *table = table_behind(state, pointer, 0);
    if (table)
        doubt_table(state, table, "the call at", at,
                    "is given the table's address, and could not be followed");
    else if (term_is_constant(pointer) && is_on_stack(state, offset))
        forget_local(state, offset, frame_end);
    else if (is_writable(state, offset))
        boot_data_distrust(state->data, extent_of_object(state->data->kernel, offset));
}

static const field ARGUMENTS[] = {FIELD_RDI, FIELD_RSI, FIELD_RDX, FIELD_RCX, FIELD_R8, FIELD_R9};

boot_given boot_arguments(const boot_state *state)
{
    boot_given most = GIVEN_NOTHING;
    for (size_t i = 0; i < G_N_ELEMENTS(ARGUMENTS); i++) {
        term value = state->cpu[ARGUMENTS[i]];
        if (!(state->fresh & FIELD_BIT(ARGUMENTS[i])))
            continue;
        if (table_behind(state, value, 0))
            return GIVEN_TABLE;
        most = term_is_constant(value) && is_on_stack(state, value->value) ? GIVEN_LOCAL : most;
    }
    return most;
}

/* A compiler may keep a value in a scratch register that it knows the callee to spare. A lost address of a
 * table or a function would hide stores, and a stale one is never read. */
static field_set held_across_call(const boot_state *state)
{
    field_set held = 0;
    for (unsigned each = 0; each < REGISTER_COUNT; each++) {
        term value = state->cpu[each];
        const image_section *section =
            term_is_constant(value) ? image_section_at(state->data->kernel, value->value) : NULL;
        if (each != FIELD_RAX && ((section && section->is_text) || may_lead_to_idt(state, value)))
            held |= FIELD_BIT(each);
    }
    return held;
}

static void forget_spoilt(boot_state *state, uint64_t callee)
{
    EACH(each, state->data->spoilers) {
        term address = each->function == callee ? number(state, each->bytes.start) : NULL;
        const unsigned size = (unsigned)each->bytes.size;
        if (address && !may_lead_to_idt(state, boot_state_load(state, address, size)))
            boot_state_store(state, address, boot_data_unknown(state->data, 8 * size));
    }
}

void boot_step_over(boot_state *state, uint64_t at, uint64_t callee, uint64_t frame_end)
{
    field_set lost = FIELD_BIT(FIELD_RAX) | FIELD_BIT(FIELD_R10) | FIELD_BIT(FIELD_R11);
    for (size_t i = 0; i < G_N_ELEMENTS(ARGUMENTS); i++) {
        lost |= FIELD_BIT(ARGUMENTS[i]);
        const choice_list cases = state->fresh & FIELD_BIT(ARGUMENTS[i])
                                      ? pointer_cases(state, state->cpu[ARGUMENTS[i]])
                                      : (choice_list){0};
        EACH(each, cases)
            pass_pointer(state, each->values[0], at, frame_end);
    }
    havoc_registers(state, lost & ~held_across_call(state));
    boot_vector_forget(state);
    forget_spoilt(state, callee);
}
