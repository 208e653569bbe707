#include "check/proof/sites.h"

#include "check/proof/run.h"
#include "exec/flow/scan.h"
#include "exec/flow/short_returns.h"
#include "exec/memory/memory.h"

enum { LOOK_BACK = 16 };

typedef struct {
    arena *pool;
    const image *kernel;
    site_list found;
    bool seeks_eretu;
    sweep_cursor swept;
} site_search;

static void add_exit(site_search *count, uint64_t address, exit_instruction exit, const char *doubt)
{
    list_add(count->pool, &count->found.exits, {address, exit, NULL, doubt, count->seeks_eretu});
}

static void add_match(site_search *count, uint64_t address, exit_instruction exit, const char *kind,
                      const instruction *holder)
{
    list_add(count->pool, &count->found.matches, {address, exit, kind, *holder});
}

/* Replacements are decoded from their own starts, and run at the addresses of the sites that take them. */
static void in_replacement(site_search *count, uint64_t address, exit_instruction exit)
{
    const patch_site_list sites = patch_sites_from(count->pool, count->kernel, address);
    bool is_exit = false;
    for (unsigned i = 0; i < sites.count; i++) {
        const patch_site *site = sites.at[i];
        if (site->unsupported)
            add_exit(count, site->address, exit, site->unsupported);
        for (unsigned j = 0; j < site->variant_count && !site->unsupported; j++) {
            instruction each;
            for (unsigned at = 0; instruction_decode(&each, site->variants[j].bytes + at, site->length - at,
                                                     site->address + at);
                 at += each.length) {
                is_exit = is_exit || each.flow == FLOW_EXIT;
                if (each.flow == FLOW_EXIT)
                    add_exit(count, each.address, each.exit, NULL);
            }
        }
    }
    if (!is_exit)
        add_match(count, address, exit, "replacement", &(instruction){0});
}

static void classify(site_search *count, uint64_t address, exit_instruction exit)
{
    if (image_section_at(count->kernel, address)->replacement) {
        in_replacement(count, address, exit);
        return;
    }
    instruction holder;
    const sweep_result sweep = scan_on_to(count->kernel, &count->swept, address + 1, &holder);
    if (holder.length && holder.flow == FLOW_EXIT && holder.address <= address)
        add_exit(count, holder.address, holder.exit, NULL);
    else if (sweep == SWEEP_DOUBTFUL)
        add_exit(count, address, exit, "these bytes spell a return, and the bytes around them do not decode");
    else
        add_match(count, address, exit, sweep == SWEEP_DATA ? "data" : "interior", &holder);
}

static void at_sysret(void *context, uint64_t address)
{
    classify(context, address, EXIT_SYSRETL);
}

static void at_sysexit(void *context, uint64_t address)
{
    classify(context, address, EXIT_SYSEXITL);
}

/* Only with REX.W is it IRETQ. */
static void at_iret(void *context, uint64_t address)
{
    const site_search *count = context;
    size_t available = 0;
    const uint8_t *prefix = image_bytes(count->kernel, address - 1, &available);
    if (prefix && available >= 2 && (*prefix & 0xf8) == 0x48)
        classify(context, address - 1, EXIT_IRETQ);
}

static void at_eretu(void *context, uint64_t address)
{
    ((site_search *)context)->found.spells_eretu = true;
    classify(context, address, EXIT_IRETQ);
}

static const char *unmodelled_name(const instruction *decoded)
{
    const unsigned width = decoded->operand_width;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_IRET || decoded->mnemonic == ZYDIS_MNEMONIC_IRETD)
        return width == 16 ? "iretw" : "iretl";
    if (decoded->mnemonic != ZYDIS_MNEMONIC_RET || !decoded->is_far)
        return NULL;
    return width == 64 ? "lretq" : width == 32 ? "lretl" : "lretw";
}

/* Under a symbol of data it counts only if something jumps there. */
static bool is_run(const site_search *count, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(count->kernel, address);
    if (!symbol || !symbol->is_data)
        return true;
    GHashTable *before = arena_table(count->pool, NULL, NULL);
    for (uint64_t each = symbol->address; each <= address; each++)
        g_hash_table_add(before, GSIZE_TO_POINTER(each));
    const jump_list jumps = scan_jumps_to(count->pool, count->kernel, before);
    EACH(jump, jumps) {
        if (image_symbol_before(count->kernel, jump->from) != symbol)
            return true;
    }
    return false;
}

static void at_short_return(void *context, const instruction *decoded)
{
    site_search *count = context;
    if (unmodelled_name(decoded) && is_run(count, decoded->address))
        list_add(count->pool, &count->found.exits,
                 {decoded->address, EXIT_IRETQ, .unmodelled = unmodelled_name(decoded)});
}

/* As many bytes as an instruction may have, from whichever sections of code hold them. */
static size_t read_code(const image *kernel, uint64_t from, uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH])
{
    size_t count = 0;
    for (const image_section *section;
         count < ZYDIS_MAX_INSTRUCTION_LENGTH && (section = image_section_at(kernel, from + count)) &&
         section->executable && section->bytes;
         count++)
        bytes[count] = section->bytes[from + count - section->address];
    return count;
}

/* Every search keeps to one section, but the CPU does not. A return that begins in one and ends in the next
 * cannot be explored. */
static void look_across(site_search *count, const image_section *section)
{
    const uint64_t end = section->address + section->size;
    for (uint64_t from = end - 1; end - from <= MIN(section->size, ZYDIS_MAX_INSTRUCTION_LENGTH); from--) {
        uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
        instruction split, holder;
        if (!instruction_decode(&split, bytes, read_code(count->kernel, from, bytes), from) ||
            instruction_end(&split) <= end || (split.flow != FLOW_EXIT && !unmodelled_name(&split)))
            continue;
        const exit_instruction exit = split.flow == FLOW_EXIT ? split.exit : EXIT_IRETQ;
        const sweep_result sweep = scan_instruction_over(count->kernel, from, &holder);
        if (sweep == SWEEP_DOUBTFUL)
            add_exit(count, from, exit, "these bytes spell a return that runs on into the next section");
        else
            add_match(count, from, exit, sweep == SWEEP_DATA ? "data" : "interior", &holder);
        return;
    }
}

static void add_gs_writes(site_search *count, const char *opcode, ZydisMnemonic name)
{
    const address_list found = scan_instructions(count->pool, count->kernel, opcode, name);
    EACH(each, found)
        list_add(count->pool, &count->found.gs_writes, *each);
}

site_list sites_find(arena *pool, const image *kernel)
{
    site_search count = {.pool = pool, .kernel = kernel};
    scan_bytes(kernel, "\x0f\x07", at_sysret, &count);
    scan_bytes(kernel, "\x0f\x35", at_sysexit, &count);
    scan_bytes(kernel, "\xcf", at_iret, &count);
    short_returns_find(kernel, at_short_return, &count);
    size_t total;
    const image_section *sections = image_sections(kernel, &total);
    for (const image_section *each = sections; each < sections + total; each++)
        look_across(&count, each);
    count.seeks_eretu = true;
    scan_bytes(kernel, "\xf3\x0f\x01\xca", at_eretu, &count);
    add_gs_writes(&count, "\x0f\x01\xf8", ZYDIS_MNEMONIC_SWAPGS);
    add_gs_writes(&count, "\xf3\x48\x0f\xae", ZYDIS_MNEMONIC_WRGSBASE);
    add_gs_writes(&count, "\xf3\x49\x0f\xae", ZYDIS_MNEMONIC_WRGSBASE);
    return count.found;
}

/* A register that was set before the run began may point at the words that it pushes. A string copy is left
 * to `regions`: start-up code copies itself between its pushes and its far return. */
static bool stores_blindly(segment *seg, const event *store)
{
    if (store->at->decoded->attributes & ZYDIS_ATTRIB_HAS_REP &&
        store->at->decoded->category == ZYDIS_CATEGORY_STRINGOP)
        return false;
    const term_list roots = space_roots(seg->space, store->value[0]);
    for (field each = 0; each < FIELD_RIP; each++) {
        if (each != FIELD_RSP && list_has(roots, seg->initial->word[each]))
            return true;
    }
    return false;
}

/* Every kind of return has CS as its second word. */
static bool pushes_kernel_cs(const check_target *target, check_worker *worker, uint64_t start, uint64_t exit)
{
    const entry_point entry = {.name = "", .address = start, .rule.via = VIA_RESUME, .from_kernel = true};
    g_autoptr(segment) seg = segment_run(target, worker, &entry, SEGMENT_ANY_FRAME, (advisor){0});
    bool pushes = false;
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_STORE && stores_blindly(seg, each))
            return false;
        if (each->kind != EVENT_END)
            continue;
        if (each->at->address != exit || !each->snapshot)
            return false;
        term slot = term_with(OP_ADD, each->snapshot->word[FIELD_RSP], each->at->decoded->operand_width / 8);
        term ring = term_resize(memory_load(seg->space, each->snapshot, slot, 2), 2);
        pushes = segment_decide(seg, term_not(term_is(ring, 0))) == ANSWER_UNSATISFIABLE;
        if (!pushes)
            return false;
    }
    return pushes && !seg->error;
}

uint64_t sites_returns_to_kernel(const check_target *target, check_worker *worker, uint64_t address)
{
    instruction previous = {.address = address};
    for (unsigned i = 0; i < LOOK_BACK; i++) {
        if (!scan_instruction_before(target->kernel, previous.address, &previous) ||
            previous.flow != FLOW_NEXT)
            return 0;
        if (pushes_kernel_cs(target, worker, previous.address, address))
            return previous.address;
    }
    return 0;
}
