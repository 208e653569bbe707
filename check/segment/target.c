#include "check/segment/target.h"

#include "check/infer/setup.h"
#include "check/segment/formula.h"
#include "exec/abstract/callee_effects.h"
#include "image/details/details.h"

#include <string.h>

enum { ENTRY_BUDGET = 64 };

check_worker *worker_new(const check_target *target)
{
    arena *pool = arena_new();
    check_worker *worker = ARENA_NEW(pool, check_worker, 1);
    worker->pool = pool;
    worker->text = arena_adopt(pool, code_new(target->kernel), (GDestroyNotify)code_free);
    worker->prover = arena_adopt(pool, solver_new(&target->options->solving), (GDestroyNotify)solver_free);
    worker->callees = arena_table(pool, NULL, NULL);
    worker->refuted = arena_table(pool, NULL, NULL);
    return worker;
}

void worker_free(check_worker *worker)
{
    if (worker)
        arena_free(worker->pool);
}

bool entry_is_call(const entry_point *entry)
{
    return entry->rule.result ? entry->rule.result == CHOICE_YES : entry->rule.via != VIA_INTERRUPT;
}

const char *via_name(choice via)
{
    static const char *const names[] = {NULL, "syscall", "syscall32", "sysenter", "interrupt", "resume"};
    return names[via];
}

const char *target_symbol(const check_target *target, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(target->kernel, address);
    return symbol ? symbol->name : NULL;
}

const char *target_locate(const check_target *target, arena *pool, uint64_t address)
{
    return arena_adopt(pool, image_locate(target->kernel, address), g_free);
}

void target_place(const check_target *target, node *element, uint64_t address, bool with_source)
{
    g_autofree char *location = image_locate(target->kernel, address);
    g_autofree char *file = NULL;
    unsigned line;
    node_set_hex(element, "address", address);
    node_set(element, "location", location);
    if (with_source && image_source_line(target->kernel, address, &file, &line)) {
        node_set(element, "file", file);
        node_set_count(element, "line", line);
    }
}

GPtrArray *target_symbols(const check_target *target, const char *pattern)
{
    GPtrArray *found = g_ptr_array_new();
    const size_t fixed = strcspn(pattern, "*?[");
    const image_symbol *named = pattern[fixed] ? NULL : image_symbol_named(target->kernel, pattern);
    if (named)
        g_ptr_array_add(found, (void *)named);
    size_t count = 0;
    const image_symbol *all = pattern[fixed] ? image_symbols(target->kernel, &count) : NULL;
    const char *const patterns[] = {pattern, NULL};
    for (size_t i = 0; i < count; i++) {
        if (strncmp(all[i].name, pattern, fixed) == 0 && !all[i].is_data &&
            profile_matches(patterns, all[i].name))
            g_ptr_array_add(found, (void *)&all[i]);
    }
    return found;
}

static void mark(const check_target *target, GHashTable *marks, word_list labels, const void *section)
{
    for (word_list pattern = labels; pattern && *pattern; pattern++) {
        g_autoptr(GPtrArray) symbols = target_symbols(target, *pattern);
        for (guint i = 0; i < symbols->len; i++) {
            const image_symbol *symbol = symbols->pdata[i];
            g_hash_table_insert(marks, GSIZE_TO_POINTER(symbol->address), (void *)section);
        }
    }
}

static void mark_labels(const check_target *target)
{
    for (guint i = 0; i < target->rules->waivers->len; i++) {
        const waiver *stated = target->rules->waivers->pdata[i];
        mark(target, target->marks, stated->through, stated);
    }
    for (guint i = 0; i < target->rules->edits->len; i++) {
        const edit_rule *stated = target->rules->edits->pdata[i];
        mark(target, target->edit_ends, stated->until, stated);
    }
}

static bool drop_other_images_sections(const check_target *target, GError **error)
{
    const profile *rules = target->rules;
    GPtrArray *const lists[] = {rules->entries, rules->calls,       rules->frames,
                                rules->edits,   rules->assumptions, rules->stables,
                                rules->aliases, rules->waivers,     rules->outsides};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (guint j = lists[i]->len; j-- > 0;) {
            const heading *head = lists[i]->pdata[j];
            uint64_t applies = true;
            if (head->when && !formula_number(target, head->when, &applies, error))
                return false;
            if (!applies)
                g_ptr_array_remove_index(lists[i], j);
        }
    }
    return true;
}

check_target *target_new(arena *pool, const image *kernel, const check_options *options, GError **error)
{
    const profile *rules = profile_load(pool, image_family(kernel), options->profile_path, error);
    if (!rules)
        return NULL;
    check_target *target = ARENA_NEW(pool, check_target, 1);
    *target = (check_target){
        .pool = pool,
        .kernel = kernel,
        .rules = rules,
        .options = options,
        .facts = rules->facts,
        .entries = arena_array(pool, sizeof(entry_point)),
        .marks = arena_table(pool, NULL, NULL),
        .edit_ends = arena_table(pool, NULL, NULL),
        .feature_names = arena_table(pool, NULL, NULL),
    };
    if (!drop_other_images_sections(target, error))
        return NULL;
    mark_labels(target);
    for (guint i = 0; i < rules->features->len; i++) {
        const named_value *line = rules->features->pdata[i];
        uint64_t number;
        if (!formula_number(target, line->value, &number, error))
            return NULL;
        g_hash_table_insert(target->feature_names, GSIZE_TO_POINTER(number), (void *)line->head.id);
    }
    return target;
}

/* Only the descriptors that STAR names: the kernel rewrites others, such as those for thread-local storage.
 */
static bool read_gdt(check_target *target, const formula *address, node *report, GError **error)
{
    const bool is_second = address == target->rules->machine.second_gdt;
    uint64_t base;
    if (!formula_number(target, address, &base, error))
        return false;
    const uint64_t user = target->facts.star >> 48 & 0xfff8;
    g_autoptr(GString) text = g_string_new(NULL);
    target->facts.gdt_count = 3;
    for (unsigned i = 0; i < target->facts.gdt_count; i++) {
        const uint64_t selector = user + i * UINT64_C(8);
        size_t available = 0;
        const uint8_t *bytes = image_bytes(target->kernel, base + selector, &available);
        if (!bytes || available < 8)
            return ini_fail(address->setting, error, "the image holds no descriptor 0x%" PRIx64 " there",
                            selector);
        uint64_t descriptor;
        memcpy(&descriptor, bytes, sizeof descriptor);
        target->facts.gdt[i].selector = (uint16_t)selector;
        *(is_second ? &target->facts.gdt[i].second : &target->facts.gdt[i].descriptor) = descriptor;
        g_string_append_printf(text, "%s0x%" PRIx64 ": 0x%016" PRIx64, text->len ? ", " : "", selector,
                               descriptor);
    }
    node_set(node_add_text(report, "inferred", "%s", text->str), "name", is_second ? "second-gdt" : "gdt");
    return true;
}

static bool read_gdts(check_target *target, node *report, GError **error)
{
    const formula *first = target->rules->gdt, *second = target->rules->machine.second_gdt;
    const formula *when = target->rules->machine.second_gdt_when;
    if ((second || when) && !(first && second && when))
        return ini_fail((second ? second : when)->setting, error,
                        "a second GDT needs all of `gdt`, `second-gdt` and `second-gdt-when`");
    return (!first || read_gdt(target, first, report, error)) &&
           (!second || read_gdt(target, second, report, error));
}

static bool any_entry_swaps_gs(const check_target *target, check_worker *worker)
{
    for (guint i = 0; i < target->entries->len; i++) {
        if (callee_effects_of(worker->text, g_array_index(target->entries, entry_point, i).address,
                              ENTRY_BUDGET)
                .swaps_gs)
            return true;
    }
    return false;
}

bool target_complete(check_target *target, check_worker *worker, node *report, GError **error)
{
    const GArray *writes = setup_find_writes(target, worker);
    if (!setup_choose_entries(target, writes, report, error))
        return false;
    const choice stated = target->rules->machine.swaps_gs;
    target->swaps_gs = stated ? stated == CHOICE_YES : any_entry_swaps_gs(target, worker);
    return setup_settle_msrs(target, writes, report, error) && read_gdts(target, report, error);
}
