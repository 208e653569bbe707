#include "check/infer/tables_cr4.h"

#include "check/infer/boot_run.h"
#include "check/infer/boot_trust.h"
#include "check/infer/code_start.h"
#include "exec/flow/scan.h"
#include "spec/x86/msr.h"

#include <string.h>

enum { CALLER_DEPTH = 5, RUN_LIMIT = 4, RUN_BUDGET = 60000 };

typedef struct {
    machine_tables *tables;
    boot_data *data;
    const references *index;
    boot_options options;
    GHashTable *probed;
    bool any_settled;
    uint64_t uncalled; /* the bits that wrappers without a caller would leave open */
} search;

address_list tables_find_cr4_writes(arena *pool, const image *kernel)
{
    const address_list moves = scan_instructions(pool, kernel, "\x0f\x22", ZYDIS_MNEMONIC_MOV);
    address_list writes = {0};
    EACH(address, moves) {
        instruction move;
        scan_instruction_over(kernel, *address, &move);
        if (move.operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            move.operands[0].reg == ZYDIS_REGISTER_CR4)
            list_include(pool, &writes, *address);
    }
    return writes;
}

/* False unless the run gets to `sought`, and ends. */
static bool run_from(search *all, uint64_t start, uint64_t sought, boot_log *log)
{
    g_hash_table_add(all->options.needed, GSIZE_TO_POINTER(start));
    references_lead_to(all->index, sought, all->options.needed);
    for (unsigned count = 0; count < RUN_LIMIT; count++) {
        *log = (boot_log){0};
        boot_data_drop_terms(all->data);
        boot_run(boot_state_new(all->data), start, &all->options, log);
        if (!boot_distrust_reads(all->data, all->index, log, (boot_trust){.doubts_flags = true}))
            return !log->doubt && g_hash_table_contains(log->ran, GSIZE_TO_POINTER(sought)) &&
                   (log->effects & EFFECT_CR4 ||
                    !g_hash_table_contains(all->options.takers, GSIZE_TO_POINTER(sought)));
    }
    return false;
}

/* Runs the function that holds the address; or its callers, if they decide what is written. */
static void probe_around(search *all, uint64_t address, unsigned depth)
{
    if (!g_hash_table_add(all->probed, GSIZE_TO_POINTER(address)))
        return;
    uint64_t start = code_function_start(all->data->kernel, address);
    boot_log log;
    bool met = run_from(all, start, address, &log);
    if (!met) {
        start = code_block_start(all->data->kernel, address);
        met = run_from(all, start, address, &log);
    }
    all->tables->cr4_set |= log.cr4_set;
    const bool is_taken = references_to(all->index, (extent){start, 1}, REFERENCE_DATA).count;
    if (!met || !log.cr4_by_argument || is_taken || depth == CALLER_DEPTH) {
        all->tables->cr4_unknown |= met ? log.cr4_unknown : UINT64_MAX;
        all->any_settled = true;
        return;
    }
    const address_list callers = references_before(all->index, start),
                       takers = references_takers(all->index, start);
    /* What inlining leaves of a wrapper has no callers, and does nothing. */
    if (!callers.count && !takers.count)
        all->uncalled |= log.cr4_unknown;
    EACH(caller, callers)
        probe_around(all, *caller, depth + 1);
    EACH(taker, takers)
        g_hash_table_add(all->options.takers, GSIZE_TO_POINTER(*taker));
    EACH(taker, takers)
        probe_around(all, *taker, depth + 1);
}

/* The code that starts another CPU begins in real mode. There a 32-bit constant has a prefix, and is misread
 * as a 16-bit one and another instruction. */
static bool writes_16_bit_constant(check_target *target, uint64_t write)
{
    enum { MOVE_SIZE = 6, OPERAND_PREFIX = 0x66, MOVE_CONSTANT = 0xb8, ESCAPE = 0x0f };
    size_t available = 0;
    const uint8_t *bytes = image_bytes(target->kernel, write - MOVE_SIZE, &available);
    if (!bytes || available < MOVE_SIZE + 3 || bytes[0] != OPERAND_PREFIX || bytes[MOVE_SIZE] != ESCAPE ||
        bytes[1] != MOVE_CONSTANT + (bytes[MOVE_SIZE + 2] & 7))
        return false;
    uint32_t value;
    memcpy(&value, bytes + 2, sizeof value);
    target->tables.cr4_set |= value;
    return true;
}

static void append_bits(GString *text, const char *verb, uint64_t bits)
{
    static const struct {
        unsigned bit;
        const char *name;
    } NAMES[] = {{CR4_FSGSBASE, "FSGSBASE"}, {CR4_PCIDE, "PCIDE"}, {CR4_SMAP, "SMAP"}, {CR4_FRED, "FRED"}};
    const char *separator = text->len ? "; " : "";
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        if (!(bits >> NAMES[i].bit & 1))
            continue;
        g_string_append_printf(text, "%s%s %s", separator, verb, NAMES[i].name);
        separator = ",";
        verb = "";
    }
}

static void describe(check_target *target)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_bits(text, "sets", target->tables.cr4_set);
    append_bits(text, "may set", target->tables.cr4_unknown & ~target->tables.cr4_set);
    list_add(target->pool, &target->inferred,
             {"cr4", arena_printf(target->pool, "%s",
                                  text->len ? text->str : "sets none of FSGSBASE, PCIDE, SMAP and FRED")});
}

void tables_read_cr4(check_target *target, arena *pool, const references *index, code *text,
                     address_list writes)
{
    search all = {.tables = &target->tables,
                  .data = boot_data_new(pool, target->kernel),
                  .index = index,
                  .options = {.text = text,
                              .needed = arena_table(pool, NULL, NULL),
                              .takers = arena_table(pool, NULL, NULL),
                              .ends_early = true,
                              .budget = RUN_BUDGET},
                  .probed = arena_table(pool, NULL, NULL)};
    EACH(write, writes) {
        if (writes_16_bit_constant(target, *write))
            continue;
        /* The set-up's long loops seldom bear on CR4, so they are cut short unless that leaves a bit open. */
        const uint64_t unknown = target->tables.cr4_unknown;
        all.options.is_quick = all.options.is_lean = true;
        probe_around(&all, *write, 0);
        if (target->tables.cr4_unknown == unknown)
            continue;
        target->tables.cr4_unknown = unknown;
        all.options.is_quick = all.options.is_lean = false;
        g_hash_table_remove_all(all.probed);
        boot_data_trust_again(all.data);
        probe_around(&all, *write, 0);
    }
    if (!all.any_settled)
        target->tables.cr4_unknown |= all.uncalled;
    describe(target);
}
