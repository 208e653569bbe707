/* The reader's list is held against the image: code that names the table, or calls what writes it, and that
 * no step ran, is a doubt. */
#include "check/infer/tables_steps.h"

#include "check/infer/boot_run.h"
#include "check/infer/code_start.h"
#include "check/infer/operand_scan.h"
#include "exec/flow/scan.h"

/* What the kernel keeps at the top of its stack lies above this distance. */
enum { STACK_MARGIN = 0x808 };

typedef struct {
    found_tables *found;
    boot_data *data;
    boot_options options;
    loaded_table idt;
    uint64_t tss;
    LIST(GHashTable *) ran;
    address_list steps, writers;
} script;

static boot_state *run_step(script *all, boot_state *state, uint64_t start)
{
    arena *pool = all->data->pool;
    boot_log log = {0};
    boot_state *after = boot_run(state, start, &all->options, &log);
    if (log.doubt)
        found_doubt(all->found, "%s", log.doubt);
    if (!after)
        found_doubt(all->found, "the set-up code at %s never ends", boot_locate(all->data, start));
    list_add(pool, &all->ran, log.ran);
    EACH(writer, log.writers)
        list_include(pool, &all->writers, *writer);
    all->tss = all->tss ? all->tss : log.tss;
    return after;
}

/* Set-up code is called from its own section, which the kernel frees after boot. */
static address_list callers_of(const script *all, uint64_t function)
{
    const image *kernel = all->data->kernel;
    return operand_scan(all->data->pool, kernel, image_section_at(kernel, function), (extent){function, 1});
}

/* A kernel that runs on no hypervisor keeps the function that installs their gates, and never calls it. */
static bool is_unused(const script *all, uint64_t function)
{
    size_t count;
    const image_section *sections = image_sections(all->data->kernel, &count);
    for (size_t i = 0; i < count; i++) {
        if (sections[i].executable &&
            operand_scan(all->data->pool, all->data->kernel, &sections[i], (extent){function, 1}).count)
            return false;
    }
    return true;
}

/* No later step overwrites these gates, and a machine that does without them has what those steps give. */
static void run_each_call(script *all, boot_state *state, uint64_t function)
{
    const address_list calls = callers_of(all, function);
    if (!calls.count && is_unused(all, function))
        g_hash_table_add(all->options.skipped, GSIZE_TO_POINTER(function));
    EACH(call, calls) {
        all->options.last = *call;
        boot_state *after = run_step(all, boot_state_copy(state), code_block_start(all->data->kernel, *call));
        if (after)
            found_new_gates(all->found, state, after, all->idt.bytes.start);
    }
    all->options.last = 0;
}

static uint64_t function_of(const script *all, const image_boot_step *each)
{
    const image_symbol *function = image_symbol_named(all->data->kernel, each->function);
    return function && !function->is_data ? function->address : 0;
}

static boot_state *run_steps(script *all, boot_state *state, const image_boot_step *steps)
{
    for (const image_boot_step *each = steps; each->function && state; each++) {
        const uint64_t function = function_of(all, each);
        if (!function)
            continue;
        list_include(all->data->pool, &all->steps, function);
        if (each->at_each_call)
            run_each_call(all, state, function);
        else
            state = run_step(all, state, function);
    }
    return state;
}

static void doubt_unrun(const script *all, address_list places, const char *what)
{
    EACH(address, places) {
        const uint64_t function = code_function_start(all->data->kernel, *address);
        bool is_settled = g_hash_table_contains(all->options.skipped, GSIZE_TO_POINTER(function));
        EACH(ran, all->ran)
            is_settled = is_settled || g_hash_table_contains(*ran, GSIZE_TO_POINTER(*address));
        if (!is_settled)
            found_doubt(all->found, "%s %s, and was not run", boot_locate(all->data, *address), what);
    }
}

static void doubt_other_code(const script *all)
{
    const image *kernel = all->data->kernel;
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    for (size_t i = 0; i < count; i++) {
        if (sections[i].executable)
            doubt_unrun(all, operand_scan(all->data->pool, kernel, &sections[i], all->idt.bytes),
                        "refers to the IDT");
    }
    EACH(writer, all->writers) {
        if (!list_has(all->steps, *writer) &&
            image_section_at(kernel, *writer) == image_section_at(kernel, all->steps.at[0]))
            doubt_unrun(all, callers_of(all, *writer), "calls a function that writes the IDT");
    }
}

static void prepare(script *all, const image_boot *boot)
{
    const image *kernel = all->data->kernel;
    const image_symbol *named = boot->stack ? image_symbol_named(kernel, boot->stack) : NULL;
    if (named)
        all->options.stack = named->address + extent_of_object(kernel, named->address).size - STACK_MARGIN;
    for (const char *const *name = boot->bystanders; *name; name++) {
        const symbol_list functions = target_symbols(all->found->target, *name);
        EACH(each, functions)
            g_hash_table_add(all->options.skipped, GSIZE_TO_POINTER((*each)->address));
    }
}

/* The table is the first that a step loads: Linux goes on to load another mapping of the same. */
static bool find_idt(script *all, const image_boot_step *steps)
{
    boot_options options = all->options;
    options.is_quick = true;
    boot_state *state = boot_state_new(all->data);
    for (const image_boot_step *each = steps; each->function && state && !all->idt.is_idt; each++) {
        boot_log log = {0};
        if (function_of(all, each) && !each->at_each_call)
            state = boot_run(state, function_of(all, each), &options, &log);
        EACH(table, log.tables)
            all->idt = table->is_idt && !all->idt.is_idt ? *table : all->idt;
    }
    boot_data_trust_again(all->data);
    return all->idt.is_idt && boot_data_watch(all->data, all->idt.bytes, true);
}

/* With the file's data, but for the truth value at `flipped` if that is not NULL. */
static void read_boot(script *all, const image_boot_step *steps, const image_symbol *flipped)
{
    boot_state *state = boot_state_new(all->data);
    if (flipped) {
        term address = term_constant(all->data->store, 64, flipped->address);
        boot_state_store(state, address, term_from_truth(term_is(boot_state_load(state, address, 1), 0), 8));
    }
    state = run_steps(all, state, steps);
    if (state)
        found_gates(all->found, state, state->path, all->idt);
    if (state && all->tss)
        found_stacks(all->found, state, all->tss);
}

void tables_run_steps(found_tables *found, arena *pool, const image_boot *boot, code *text)
{
    const image *kernel = found->target->kernel;
    script all = {.found = found,
                  .data = boot_data_new(pool, kernel),
                  .options = {.text = text, .skipped = arena_table(pool, NULL, NULL)}};
    prepare(&all, boot);
    if (!find_idt(&all, boot->steps)) {
        doubt_unrun(&all, scan_instructions(pool, kernel, "\x0f\x01", ZYDIS_MNEMONIC_LIDT), "loads an IDT");
        return;
    }
    read_boot(&all, boot->steps, NULL);
    for (const char *const *name = boot->settings; name && *name; name++) {
        if (image_symbol_named(kernel, *name))
            read_boot(&all, boot->steps, image_symbol_named(kernel, *name));
    }
    doubt_other_code(&all);
}
