#include "check/infer/tables_found.h"

#include "check/infer/boot_run.h"
#include "check/infer/choices.h"
#include "exec/flow/scan.h"
#include "smt/term/rewrite.h"

enum { GATE_PRESENT = 47 };
/* The bits of a gate's two words that the CPU reads. */
#define LOW_WORD_USED UINT64_C(0xffffff07ffffffff)
#define HIGH_WORD_USED UINT64_C(0xffffffff)

void found_doubt(found_tables *found, const char *format, ...)
{
    if (found->target->tables.doubt)
        return;
    va_list arguments;
    va_start(arguments, format);
    found->target->tables.doubt =
        arena_adopt(found->target->pool, g_strdup_vprintf(format, arguments), g_free);
    va_end(arguments);
}

void found_forget_gates(found_tables *found)
{
    machine_tables *tables = &found->target->tables;
    tables->gates = (typeof(tables->gates)){0};
    tables->doubt = NULL;
    found->allocated_at = 0;
    found->idts = (typeof(found->idts)){0};
}

static const char *place(const found_tables *found, uint64_t address)
{
    return target_locate(found->target, found->target->pool, address);
}

static bool same_gate(gate a, gate b)
{
    return a.address == b.address && a.type == b.type && a.dpl == b.dpl && a.ist == b.ist &&
           a.selector == b.selector;
}

static void add_gate(found_tables *found, installed_gate added)
{
    machine_tables *tables = &found->target->tables;
    EACH(known, tables->gates) {
        if (known->vector == added.vector && same_gate(known->through, added.through))
            return;
    }
    list_add(found->target->pool, &tables->gates, added);
}

static bool is_known(term value, uint64_t bits)
{
    return ((value->zeros | value->ones) & bits) == bits;
}

static uint64_t first_constant(const boot_state *state, term when, term value)
{
    const choice_list cases = choices_of(state->data->pool, (value_choice){when, {value}});
    EACH(each, cases) {
        if (term_is_constant(each->values[0]))
            return each->values[0]->value;
    }
    return 0;
}

static term word_at(const boot_state *state, uint64_t address)
{
    return boot_state_load(state, term_constant(state->data->store, 64, address), 8);
}

static term without_own_cs(term original, void *context G_GNUC_UNUSED)
{
    if (original->width == 0 || !(original->tags & BOOT_OWN_CS))
        return original;
    return original->op == OP_VARIABLE ? term_like(original, SELECTOR_OF_SETUP) : NULL;
}

static choice_list gate_cases(const boot_state *state, term when, term address)
{
    g_autoptr(rewriter) pass = rewriter_new(when->store, without_own_cs, NULL);
    term low = rewrite(pass, boot_state_load(state, address, 8));
    term high = boot_state_load(state, term_with(OP_ADD, address, 8), 8);
    return choices_of(state->data->pool, (value_choice){when, {low, high}});
}

/* Left over from a 32-bit port. Long mode raises #GP for it, so it leads nowhere. */
static bool is_task_gate(term low)
{
    enum { TYPE = 40, TYPE_BITS = 5, TASK_GATE = 5 };
    term type = term_extract(low, TYPE, TYPE_BITS);
    return type == term_like(type, TASK_GATE);
}

static void read_vector(found_tables *found, const boot_state *state, term when, uint64_t idt,
                        unsigned vector)
{
    const uint64_t address = idt + (uint64_t)vector * GATE_SIZE;
    const choice_list cases = gate_cases(state, when, term_constant(when->store, 64, address));
    EACH(each, cases) {
        term low = each->values[0], high = each->values[1];
        if (low->zeros >> GATE_PRESENT & 1 || is_task_gate(low))
            continue;
        const uint64_t writer = first_constant(state, each->when, boot_gate_writer(state, address));
        if (is_known(low, LOW_WORD_USED) && is_known(high, HIGH_WORD_USED))
            add_gate(found, (installed_gate){vector, gate_decode(low->ones, high->ones), writer});
        else if (writer)
            found_doubt(found, "the gate of vector %u, written at %s, is not constant", vector,
                        place(found, writer));
        else
            found_doubt(found, "what the gate of vector %u holds, at %s, is not known", vector,
                        place(found, address));
    }
}

void found_gates(found_tables *found, const boot_state *state, term when, loaded_table idt)
{
    bool is_new = true;
    EACH(known, found->idts)
        is_new = is_new && known->bytes.start != idt.bytes.start;
    if (is_new)
        list_add(found->target->pool, &found->idts, idt);
    EACH(table, state->data->watched) {
        if (table->doubt && extent_holds(idt.bytes, table->bytes.start))
            found_doubt(found, "%s", table->doubt);
    }
    for (unsigned vector = 0; vector < MIN(idt.bytes.size / GATE_SIZE, VECTOR_COUNT); vector++)
        read_vector(found, state, when, idt.bytes.start, vector);
}

void found_new_gates(found_tables *found, const boot_state *before, const boot_state *after, uint64_t idt)
{
    for (unsigned word = 0; word < 2 * VECTOR_COUNT; word++) {
        if (word_at(before, idt + 8 * (uint64_t)word) != word_at(after, idt + 8 * (uint64_t)word))
            read_vector(found, after, after->path, idt, word / 2);
    }
}

/* Of a table that is allocated, or that each CPU has its own of. False if a gate is not known. */
static bool read_unplaced_gates(found_tables *found, const boot_state *state, value_choice table,
                                uint64_t loaded_at)
{
    const uint64_t count = MIN((table.values[1]->value + 1) / GATE_SIZE, VECTOR_COUNT);
    bool is_whole = true;
    for (unsigned vector = 0; vector < count; vector++) {
        term address = term_with(OP_ADD, table.values[0], (uint64_t)vector * GATE_SIZE);
        const choice_list cases = gate_cases(state, table.when, address);
        EACH(each, cases) {
            term low = each->values[0], high = each->values[1];
            if (low->ones >> GATE_PRESENT & 1 && is_known(low, LOW_WORD_USED) &&
                is_known(high, HIGH_WORD_USED))
                add_gate(found, (installed_gate){vector, gate_decode(low->ones, high->ones), loaded_at});
            else
                is_whole = is_whole && low->zeros >> GATE_PRESENT & 1;
        }
    }
    return is_whole;
}

/* True of an allocator's result that no other code can have, unless it asks the CPU. */
static bool is_private(const found_tables *found, const boot_state *state, term base)
{
    if (base->op != OP_VARIABLE || base->tags != BOOT_ALLOCATED)
        return false;
    EACH(each, state->data->shared) {
        if (*each == base || (*each)->tags & BOOT_WIDENED)
            return false;
    }
    return !scan_instructions(state->data->pool, found->target->kernel, "\x0f\x01", ZYDIS_MNEMONIC_SIDT)
                .count;
}

void found_loaded_gates(found_tables *found, const boot_state *state)
{
    const term *cpu = state->cpu;
    const choice_list cases =
        choices_of(state->data->pool, (value_choice){state->path, {cpu[BOOT_IDT_BASE], cpu[BOOT_IDT_LIMIT]}});
    EACH(each, cases) {
        term base = each->values[0], limit = each->values[1];
        if (limit == term_like(limit, 0))
            continue;
        const uint64_t loaded_at = first_constant(state, each->when, cpu[BOOT_IDT_LOADED_AT]);
        if (term_is_constant(base) && term_is_constant(limit))
            found_gates(found, state, each->when,
                        (loaded_table){{base->value, limit->value + 1}, true, loaded_at});
        else if (term_is_constant(limit) && read_unplaced_gates(found, state, *each, loaded_at) &&
                 is_private(found, state, base))
            found->allocated_at = loaded_at;
        else
            found_doubt(found, "the LIDT at %s loads a table whose %s is not known", place(found, loaded_at),
                        term_is_constant(base) ? "limit" : "address");
    }
}

void found_stacks(found_tables *found, const boot_state *state, uint64_t tss)
{
    machine_tables *tables = &found->target->tables;
    const watched_table *watched = boot_data_table_at(state->data, tss);
    tables->tss = tss;
    for (unsigned i = 0; i <= IST_COUNT; i++) {
        term slot = word_at(state, tss + tss_stack_offset(i));
        const choice_list cases = choices_of(state->data->pool, (value_choice){state->path, {slot}});
        EACH(each, cases) {
            const uint64_t stack = each->values[0]->ones;
            found->stack_varies[i] |= !term_is_constant(each->values[0]) || boot_stack_holds(stack) ||
                                      (stack && tables->stacks[i] && stack != tables->stacks[i]);
            tables->stacks[i] = stack ? stack : tables->stacks[i];
        }
        const bool is_known = !found->stack_varies[i] && !(watched && watched->doubt);
        tables->stacks[i] = is_known ? tables->stacks[i] : 0;
        tables->is_unset[i] = is_known && !tables->stacks[i];
    }
}

static int by_vector(const void *left, const void *right)
{
    const installed_gate *a = left, *b = right;
    return (int)a->vector - (int)b->vector;
}

static void describe_idt(const found_tables *found)
{
    check_target *target = found->target;
    const unsigned count = target->tables.gates.count;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%u gate%s", count, count == 1 ? "" : "s");
    EACH(idt, found->idts)
        g_string_append_printf(text, "%s at %s, loaded at %s", idt == found->idts.at ? "" : ", or",
                               place(found, idt->bytes.start), place(found, idt->loaded_at));
    if (found->allocated_at)
        g_string_append_printf(text, " in an allocated table whose address is not kept, loaded at %s",
                               place(found, found->allocated_at));
    if (found->idts.count || count)
        list_add(target->pool, &target->inferred, {"idt", arena_printf(target->pool, "%s", text->str)});
}

/* A stack's top is the end of its object, and may be the start of any other. */
static const char *name_stack(const found_tables *found, uint64_t top)
{
    const image_symbol *at = image_symbol_before(found->target->kernel, top);
    const image_symbol *below = image_symbol_before(found->target->kernel, top - 1);
    if (below && (below->size ? below->address + below->size >= top : !at || at->size))
        return arena_printf(found->target->pool, "%s+0x%" PRIx64, below->name, top - below->address);
    return place(found, top);
}

static void describe_stacks(const found_tables *found)
{
    check_target *target = found->target;
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i <= IST_COUNT; i++) {
        const uint64_t top = target->tables.stacks[i];
        const bool is_poison =
            (uint64_t)((int64_t)top >> 56) + 1 > 1; /* not canonical, for an IST that is not used */
        if (top && !is_poison)
            g_string_append_printf(text, "%s%s%u at %s", text->len ? ", " : "", i ? "IST" : "RSP", i,
                                   name_stack(found, top));
    }
    if (text->len)
        list_add(target->pool, &target->inferred, {"stacks", arena_printf(target->pool, "%s", text->str)});
}

void found_finish(found_tables *found)
{
    machine_tables *tables = &found->target->tables;
    list_sort(tables->gates, by_vector);
    tables->idt = found->idts.count ? found->idts.at[0].bytes.start : 0;
    describe_idt(found);
    describe_stacks(found);
}
