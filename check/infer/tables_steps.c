/* The reader's list is held against the image: code that names the table, or calls what writes it, and that
 * no step ran, is a doubt. */
#include "check/infer/tables_steps.h"

#include "base/task.h"
#include "check/infer/boot_run.h"
#include "check/infer/code_start.h"
#include "check/infer/operand_scan.h"
#include "exec/flow/scan.h"

/* What the kernel keeps at the top of its stack lies above this distance. */
enum { STACK_MARGIN = 0x808 };

/* The states before and after a step that runs at each call. */
typedef struct {
    const boot_state *before, *after;
} side_step;

/* One run of the steps. It shares nothing that changes, so each can have a thread. */
typedef struct {
    boot_data *data;
    const image_boot_step *list;
    const image_symbol *flipped; /* a truth value that is not as the file has it; or NULL */
    boot_options options;
    loaded_table idt;
    task *running;

    const char *doubt;
    uint64_t tss;
    LIST(GHashTable *) ran;
    address_list steps, writers;
    LIST(side_step) side_steps;
    const boot_state *end;
} script;
typedef LIST(script *) script_list;

static boot_state *run_step(script *all, boot_state *state, uint64_t start)
{
    arena *pool = all->data->pool;
    boot_log log = {0};
    boot_state *after = boot_run(state, start, &all->options, &log);
    all->doubt = all->doubt ? all->doubt : log.doubt;
    if (!after && !all->doubt)
        all->doubt = arena_printf(pool, "the set-up code at %s never ends", boot_locate(all->data, start));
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

static address_list references_to(const script *all, extent bytes)
{
    const image *kernel = all->data->kernel;
    size_t count;
    const image_section *sections = image_sections(kernel, &count);
    address_list found = {0};
    for (const image_section *each = sections; each < sections + count; each++) {
        if (!each->executable)
            continue;
        const address_list more = operand_scan(all->data->pool, kernel, each, bytes);
        EACH(address, more)
            list_add(all->data->pool, &found, *address);
    }
    return found;
}

/* No later step overwrites these gates, and a machine that does without them has what those steps give. */
static void run_each_call(script *all, boot_state *state, uint64_t function)
{
    const address_list calls = callers_of(all, function);
    /* A kernel that runs on no hypervisor keeps the function that installs their gates, and never calls it.
     */
    if (!calls.count && !references_to(all, (extent){function, 1}).count)
        g_hash_table_add(all->options.skipped, GSIZE_TO_POINTER(function));
    EACH(call, calls) {
        all->options.last = *call;
        boot_state *after = run_step(all, boot_state_copy(state), code_block_start(all->data->kernel, *call));
        if (after)
            list_add(all->data->pool, &all->side_steps, {boot_state_copy(state), after});
    }
    all->options.last = 0;
}

static uint64_t function_of(const script *all, const image_boot_step *each)
{
    const image_symbol *function = image_symbol_named(all->data->kernel, each->function);
    return function && !function->is_data ? function->address : 0;
}

static void run_steps(void *context)
{
    script *all = context;
    boot_state *state = boot_state_new(all->data);
    if (all->flipped) {
        term address = term_constant(all->data->store, 64, all->flipped->address);
        boot_state_store(state, address, term_from_truth(term_is(boot_state_load(state, address, 1), 0), 8));
    }
    for (const image_boot_step *each = all->list; each->function && state; each++) {
        const uint64_t function = function_of(all, each);
        if (!function)
            continue;
        list_include(all->data->pool, &all->steps, function);
        if (each->at_each_call)
            run_each_call(all, state, function);
        else
            state = run_step(all, state, function);
    }
    all->end = state;
}

static bool has_settled(const script *all, uint64_t address)
{
    const uint64_t function = code_function_start(all->data->kernel, address);
    bool is_settled = g_hash_table_contains(all->options.skipped, GSIZE_TO_POINTER(function));
    EACH(ran, all->ran)
        is_settled = is_settled || g_hash_table_contains(*ran, GSIZE_TO_POINTER(address));
    return is_settled;
}

static void doubt_unrun(found_tables *found, script_list boots, address_list places, const char *what)
{
    EACH(address, places) {
        bool is_settled = false;
        EACH(each, boots)
            is_settled = is_settled || has_settled(*each, *address);
        if (!is_settled)
            found_doubt(found, "%s %s, and was not run", boot_locate(boots.at[0]->data, *address), what);
    }
}

static void doubt_other_callers(found_tables *found, script_list boots, const script *all)
{
    const image *kernel = all->data->kernel;
    EACH(writer, all->writers) {
        if (!list_has(all->steps, *writer) &&
            image_section_at(kernel, *writer) == image_section_at(kernel, all->steps.at[0]))
            doubt_unrun(found, boots, callers_of(all, *writer), "calls a function that writes the IDT");
    }
}

static script *first_script(arena *pool, const check_target *target, const image_boot *boot, code *text)
{
    script *all = ARENA_NEW(pool, script, 1);
    *all = (script){boot_data_new(pool, target->kernel), boot->steps,
                    .options = {.text = text, .skipped = arena_table(pool, NULL, NULL)}};
    const image_symbol *named = boot->stack ? image_symbol_named(target->kernel, boot->stack) : NULL;
    if (named)
        all->options.stack =
            named->address + extent_of_object(target->kernel, named->address).size - STACK_MARGIN;
    for (const char *const *name = boot->bystanders; *name; name++) {
        const symbol_list functions = target_symbols(target, *name);
        EACH(each, functions)
            g_hash_table_add(all->options.skipped, GSIZE_TO_POINTER((*each)->address));
    }
    return all;
}

/* The table is the first that a step loads: Linux goes on to load another mapping of the same. */
static bool find_idt(script *all)
{
    boot_options options = all->options;
    options.is_quick = true;
    boot_state *state = boot_state_new(all->data);
    for (const image_boot_step *each = all->list; each->function && state && !all->idt.is_idt; each++) {
        boot_log log = {0};
        if (function_of(all, each) && !each->at_each_call)
            state = boot_run(state, function_of(all, each), &options, &log);
        EACH(table, log.tables)
            all->idt = table->is_idt && !all->idt.is_idt ? *table : all->idt;
    }
    boot_data_trust_again(all->data);
    return all->idt.is_idt && boot_data_watch(all->data, all->idt.bytes, true);
}

/* `first` has not begun. */
static script *start_flipped(arena *pool, const script *first, const image_symbol *flipped)
{
    const image *kernel = first->data->kernel;
    arena *own = arena_adopt(pool, arena_new(), (GDestroyNotify)arena_free);
    script *all = ARENA_NEW(own, script, 1);
    *all = (script){boot_data_new(own, kernel), first->list, flipped, first->options, .idt = first->idt};
    all->options.text = arena_adopt(own, code_new(kernel), (GDestroyNotify)code_free);
    all->options.skipped = arena_table(own, NULL, NULL);
    table_add_all(all->options.skipped, first->options.skipped);
    boot_data_watch(all->data, all->idt.bytes, true);
    all->running = task_start(pool, "boot", run_steps, all);
    return all;
}

static void read_boot(found_tables *found, const script *all)
{
    task_wait(all->running);
    if (all->doubt)
        found_doubt(found, "%s", all->doubt);
    EACH(each, all->side_steps)
        found_new_gates(found, each->before, each->after, all->idt.bytes.start);
    if (all->end)
        found_gates(found, all->end, all->end->path, all->idt);
    if (all->end && all->tss)
        found_stacks(found, all->end, all->tss);
}

void tables_run_steps(found_tables *found, arena *pool, const image_boot *boot, code *text)
{
    const image *kernel = found->target->kernel;
    script_list boots = {0};
    script *first = *list_add(pool, &boots, first_script(pool, found->target, boot, text));
    if (!find_idt(first)) {
        doubt_unrun(found, boots, scan_instructions(pool, kernel, "\x0f\x01", ZYDIS_MNEMONIC_LIDT),
                    "loads an IDT");
        return;
    }
    for (const char *const *name = boot->settings; name && *name; name++) {
        if (image_symbol_named(kernel, *name))
            list_add(pool, &boots, start_flipped(pool, first, image_symbol_named(kernel, *name)));
    }
    run_steps(first);
    const address_list naming = references_to(first, first->idt.bytes);
    EACH(each, boots)
        read_boot(found, *each);
    doubt_unrun(found, boots, naming, "refers to the IDT");
    EACH(each, boots)
        doubt_other_callers(found, boots, *each);
}
